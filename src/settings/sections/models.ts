import { integer, key, oneOf, text, url } from "../parsers.ts";
import { family, optional, type Parser, type Section, withDefault } from "../setting.ts";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** The places that call a model. Each can be routed to a model and an effort of its own. */
export const SITES = [
  "VERIFY",
  "UNSTICK",
  "DIVERGE",
  "DECIDE",
  "ELICIT",
  "GROUNDED_VERIFY",
  "CHECK_TRANSLATE",
  "RESEARCH_SCOPE",
  "RESEARCH_EXTRACT",
  "RESEARCH_VERIFY",
  "RESEARCH_SYNTHESIZE",
  "CHECKPOINT_REVIEW",
] as const;
export type Site = (typeof SITES)[number];

const ROUTES = [...SITES, "BULK", "JUDGMENT"] as const;

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
}

const prices: Parser<Map<string, Price>> = (value) =>
  new Map(
    value.split(",").map((entry) => {
      const [, model, input, output] =
        /^\s*(\S+?)\s*=\s*(\d*\.?\d+)\s*\/\s*(\d*\.?\d+)\s*$/.exec(entry) ?? [];
      if (!model) throw new Error("must look like my-model=3/15,other=0.5/2");
      return [model, { input: Number(input), output: Number(output) }];
    }),
  );

export const models = {
  title: "Models",
  settings: {
    BACKSIGHT_MODEL: optional(text, { about: "The default model. Join several with `+` for a mixed panel." }),
    "BACKSIGHT_MODEL_<SITE>": family(ROUTES, text, {
      about: `The model for one call site (${SITES.join(", ")}) or tier (BULK is RESEARCH_EXTRACT; JUDGMENT is the rest).`,
      aliases: ["PARALLAX_MODEL_<SITE>"],
    }),
    "BACKSIGHT_EFFORT_<SITE>": family(ROUTES, oneOf(EFFORTS), {
      about: `The effort for one call site or tier: ${EFFORTS.join(", ")}. By default none is sent.`,
      aliases: ["PARALLAX_EFFORT_<SITE>"],
    }),
    BACKSIGHT_PRICES: optional(prices, {
      about:
        "Prices that add to or replace the built-in list, as `model=input/output` in US dollars for a million tokens, separated by commas.",
    }),
    REQUEST_TIMEOUT_MS: withDefault(integer(1), "120000", {
      about: "The deadline for one pass, retries included.",
    }),
    MAX_RETRIES: withDefault(integer(0, 20), "3", {
      about: "How often a request is repeated after a rate limit, a server error or a broken connection.",
    }),
    ANTHROPIC_API_KEY: optional(key, { about: "The key for Anthropic's API.", secret: true }),
    ANTHROPIC_MODEL: withDefault(text, "claude-opus-5-6", {
      about: "The default model when there is an Anthropic key and no `BACKSIGHT_MODEL`.",
    }),
    ANTHROPIC_API_BASE: withDefault(url, "https://api.anthropic.com", { about: "Anthropic's endpoint." }),
  },
} satisfies Section;

import { DEFAULT_MODELS } from "../default-models.ts";
import { integer, key, list, oneOf, text, url } from "../parsers.ts";
import { family, optional, type Parser, type Section, type Setting, withDefault } from "../setting.ts";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** At these efforts a model may think for minutes, and for tens of thousands of tokens. */
export function thinksLong(effort: Effort | undefined): boolean {
  return effort === "xhigh" || effort === "max";
}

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

const dollars: Parser<number> = (value) => {
  if (!/^\$?\d*\.?\d+$/.test(value)) throw new Error("must be an amount in US dollars, such as 2.50");
  return Number(value.replace("$", ""));
};

const keyFor = (provider: string, aliases: string[] = []): Setting<string | undefined> =>
  optional(key, { about: `The key for \`${provider}:\` models.`, secret: true, aliases });

const baseFor = (provider: string, fallback: string): Setting<string> =>
  withDefault(url, fallback, { about: `The endpoint for \`${provider}:\` models.` });

/** It is often inherited from another program's set-up, so a bad value fails only the calls that need it. */
const sharedBase = (provider: string, fallback: string): Setting<string> =>
  withDefault(text, fallback, { about: `The endpoint for \`${provider}:\` models.` });

const ownBase = (vendor: string): Setting<string | undefined> =>
  optional(url, { about: `Used in place of \`${vendor}_BASE_URL\`, which other programs read too.` });

const headersFor = (vendor: string): Setting<string | undefined> =>
  optional(text, {
    about: `Headers for \`${vendor}_BASE_URL\`, as \`Name: value\` on a line each.`,
    secret: true,
  });

const namedModel = withDefault(text, DEFAULT_MODELS.anthropic.opus, {
  about:
    "The default model when there is an Anthropic key and no `BACKSIGHT_MODEL`. Claude Code's aliases, such as `sonnet`, are understood.",
});

/** Claude Code reads this variable too, and allows aliases and a `[1m]` suffix that the API does not. */
const anthropicModel: Setting<string> = {
  ...namedModel,
  read(env, name) {
    const bare = (model: string): string => model.replace(/\[1m\]$/i, "");
    const model = bare(namedModel.read(env, name));
    const alias = model.toLowerCase().replace(/^(default|best|opusplan)$/, "opus");
    const [, usual] = Object.entries(DEFAULT_MODELS.anthropic).find(([known]) => known === alias) ?? [];
    return usual ? bare(env[`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`]?.trim() || usual) : model;
  },
};

export const models = {
  title: "Models",
  settings: {
    BACKSIGHT_MODEL: optional(text, {
      about: "The default model. Join several with `+` to share the work among them.",
    }),
    "BACKSIGHT_MODEL_<SITE>": family(ROUTES, text, {
      about: `The model for one task (${SITES.join(", ")}) or group of tasks (BULK is RESEARCH_EXTRACT; JUDGMENT is the rest).`,
      aliases: ["PARALLAX_MODEL_<SITE>"],
    }),
    "BACKSIGHT_EFFORT_<SITE>": family(ROUTES, oneOf(EFFORTS), {
      about: `The effort for one task or group: ${EFFORTS.join(", ")}. By default none is sent.`,
      aliases: ["PARALLAX_EFFORT_<SITE>"],
    }),
    BACKSIGHT_PRICES: optional(prices, {
      about:
        "Prices that add to or replace the built-in list, as `model=input/output` in US dollars for a million tokens, separated by commas.",
    }),
    BACKSIGHT_DAILY_BUDGET_USD: optional(dollars, {
      about:
        "Refuse new model calls once this much has been spent since local midnight, by all servers that share the database.",
    }),
    BACKSIGHT_API_CONCURRENCY: withDefault(integer(1, 255), "16", {
      about: "The most model calls that one server runs at once on each API. The rest wait their turn.",
    }),
    BACKSIGHT_OLLAMA_CONCURRENCY: withDefault(integer(1, 255), "1", {
      about: "The same for Ollama, which answers one at a time unless its `OLLAMA_NUM_PARALLEL` is raised.",
      aliases: ["BACKSIGHT_API_CONCURRENCY"],
    }),
    BACKSIGHT_CLI_CONCURRENCY: withDefault(integer(1, 255), "6", {
      about: "The most model calls that one server runs at once on each agent CLI.",
    }),
    BACKSIGHT_CLI_ENV: optional(list, {
      about:
        "Further variables to pass to CLI judges, separated by commas. Name an API key here only if you want it to pay instead of your subscription.",
    }),
    BACKSIGHT_MAX_OUTPUT_TOKENS: optional(integer(256), {
      about:
        "The longest answer that an API model may give, thinking included. The default is 32,000, or 64,000 at `xhigh` and `max` effort.",
    }),
    REQUEST_TIMEOUT_MS: withDefault(integer(1), "120000", {
      about: "The deadline for one model call, retries included.",
    }),
    BACKSIGHT_MAX_EFFORT_TIMEOUT_MS: withDefault(integer(1), "600000", {
      about: "The deadline for one model call at `xhigh` or `max` effort.",
      aliases: ["REQUEST_TIMEOUT_MS"],
    }),
    MAX_RETRIES: withDefault(integer(0, 20), "6", {
      about:
        "How often a request is repeated after a rate limit or an overload. Other server errors and failed connections are repeated twice at most.",
    }),
    ANTHROPIC_API_KEY: optional(key, { about: "The key for Anthropic's API.", secret: true }),
    ANTHROPIC_MODEL: anthropicModel,
    ANTHROPIC_BASE_URL: sharedBase("anthropic", "https://api.anthropic.com"),
    ANTHROPIC_API_BASE: ownBase("ANTHROPIC"),
    ANTHROPIC_AUTH_TOKEN: optional(text, {
      about: "The token for a gateway at `ANTHROPIC_BASE_URL`, which then does not get `ANTHROPIC_API_KEY`.",
      secret: true,
    }),
    ANTHROPIC_CUSTOM_HEADERS: headersFor("ANTHROPIC"),
    OPENAI_API_KEY: keyFor("openai"),
    OPENAI_BASE_URL: sharedBase("openai", "https://api.openai.com/v1"),
    OPENAI_API_BASE: ownBase("OPENAI"),
    OPENAI_CUSTOM_HEADERS: headersFor("OPENAI"),
    GEMINI_API_KEY: keyFor("gemini", ["GOOGLE_API_KEY"]),
    GEMINI_API_BASE: baseFor("gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
    OPENROUTER_API_KEY: keyFor("openrouter"),
    OPENROUTER_API_BASE: baseFor("openrouter", "https://openrouter.ai/api/v1"),
    DEEPSEEK_API_KEY: keyFor("deepseek"),
    DEEPSEEK_API_BASE: baseFor("deepseek", "https://api.deepseek.com"),
    GROQ_API_KEY: keyFor("groq"),
    GROQ_API_BASE: baseFor("groq", "https://api.groq.com/openai/v1"),
    OLLAMA_API_KEY: keyFor("ollama"),
    OLLAMA_API_BASE: baseFor("ollama", "http://127.0.0.1:11434/v1"),
    BACKSIGHT_LOCAL_API_KEY: keyFor("local"),
    BACKSIGHT_LOCAL_BASE_URL: optional(url, {
      about:
        "The endpoint for `local:` models: any OpenAI-compatible server, such as `http://127.0.0.1:8080/v1`.",
    }),
  },
} satisfies Section;

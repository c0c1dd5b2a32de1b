import type { ModelSpec } from "./spec.ts";

/** Each lab, and the words that mark its models. */
const MARKS = [
  ["anthropic", /^(anthropic|claude\d*|opus|sonnet|haiku|fable|mythos)$/],
  ["openai", /^(openai|(chat)?gpt\d*o?|o\d|codex)$/],
  ["google", /^(google|gemini\d*|\w*gemma\d*n?)$/],
  ["deepseek", /^deepseek$/],
  ["meta", /^(meta|(code)?llama\d*)$/],
  ["mistral", /^(mistralai|\w+[sx]tral)$/],
  ["alibaba", /^(alibaba|qwen\d*|qwq)$/],
  ["xai", /^(xai|grok\d*)$/],
  ["moonshot", /^(moonshot(ai)?|kimi)$/],
  ["zhipu", /^(zhipu(ai)?|zai|glm\d*)$/],
  ["minimax", /^minimax$/],
  ["microsoft", /^(microsoft|phi\d*)$/],
  ["cohere", /^(cohere|command)$/],
  ["amazon", /^nova$/],
] as const;

/** Who trained a model. Two models of `unknown` lab may or may not share one. */
export type Lab = (typeof MARKS)[number][0] | "unknown";

const HOSTS: Record<string, Lab> = {
  anthropic: "anthropic",
  claude: "anthropic",
  openai: "openai",
  codex: "openai",
  gemini: "google",
  deepseek: "deepseek",
};

/** The model's own name counts first, since routers and clouds serve other labs' models. */
export function labOf(spec: ModelSpec): Lab {
  return labOfModel(spec.model) ?? HOSTS[spec.provider === "cli" ? spec.cli : spec.provider] ?? "unknown";
}

/** The lab that a model's name gives away, if it does. */
export function labOfModel(name: string): Lab | undefined {
  const marks = name
    .toLowerCase()
    .split("/")
    .toReversed()
    .flatMap((segment) => segment.split(/[^a-z\d]+/));
  for (const word of marks) {
    const lab = MARKS.find(([, mark]) => mark.test(word))?.[0];
    if (lab) return lab;
  }
  return undefined;
}

export function labNamed(name: string | undefined): Lab {
  return MARKS.find(([lab]) => lab === name)?.[0] ?? "unknown";
}

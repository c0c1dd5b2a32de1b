import type { PassRecord } from "../store/records.ts";

const CONVENTIONAL: Record<string, string> = {
  gemini: "gcp.gemini",
  "cli:claude": "anthropic",
  "cli:codex": "openai",
  "cli:opencode": "opencode",
};

/** A provider, which is always one of our own words, as the GenAI conventions spell it. */
export function publicProvider(provider: string): string {
  return CONVENTIONAL[provider] ?? provider;
}

/**
 * A caller can pass any text as a model, so a name is exported only if the user's settings hold it.
 * Any other becomes the id that the price list knows it by, or else `other`.
 */
export async function publicModel(
  { provider, model: spec }: Pick<PassRecord, "provider" | "model">,
  namedModels: readonly string[],
): Promise<string> {
  // An agent CLI on its own default model.
  if (spec === provider) return provider;
  const model = spec.startsWith(`${provider}:`) ? spec.slice(provider.length + 1) : spec;
  if (namedModels.includes(spec) || namedModels.includes(model)) {
    // Local servers name a model by its file, whose folders may name the user.
    return /^[/~.]|\\|^\w:\/|\.gguf$/.test(model)
      ? (model.split(/[/\\]/).findLast(Boolean) ?? "other")
      : model;
  }
  const { calcPrice } = await import("@pydantic/genai-prices");
  const name = model.slice(model.lastIndexOf("/") + 1);
  return calcPrice({ input_tokens: 0 }, name)?.model.id ?? "other";
}

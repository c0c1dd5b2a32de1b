import type { Price } from "../settings/sections/models.ts";
import { isSelfHosted } from "./endpoints.ts";
import type { Tokens } from "./provider.ts";
import type { ModelSpec } from "./spec.ts";

export type Prices = ReadonlyMap<string, Price> | undefined;

/**
 * Models that are newer than the bundled list. As with a user's price, cached input counts as any other.
 * Source: each model's overview page at https://platform.claude.com/docs, December 2026.
 */
const NEWEST = new Map<string, Price>([
  ["claude-opus-5-6", { input: 4, output: 20 }],
  ["claude-sonnet-5-6", { input: 2, output: 10 }],
]);

/** US dollars, by the user's price, the provider's own figure or the bundled list. Null if none has one. */
export async function costOf(spec: ModelSpec, tokens: Tokens, overrides: Prices): Promise<number | null> {
  if (tokens.unreported) return null;
  const price = overrides?.get(spec.name) ?? overrides?.get(spec.model);
  if (price) return costAt(price, tokens);
  if (tokens.costUsd !== undefined) return tokens.costUsd;
  if (tokens.input + tokens.output === 0) return 0;
  if (spec.provider === "cli" || isSelfHosted(spec.provider)) return null;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const usage = {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cache_read_tokens: tokens.cacheRead ?? 0,
    cache_write_tokens: tokens.cacheWrite ?? 0,
  };
  const seller =
    spec.provider === "custom"
      ? { providerApiUrl: spec.endpoint.baseUrl }
      : { providerId: spec.provider === "gemini" ? "google" : spec.provider };
  const listed = calcPrice(usage, spec.model, seller)?.total_price;
  const newest = NEWEST.get(spec.name);
  return listed ?? (newest ? costAt(newest, tokens) : null);
}

function costAt(price: Price, { input, output }: Tokens): number {
  return (input * price.input + output * price.output) / 1e6;
}

/** Whether the model is billed by the token at a price that we will not learn. */
export async function lacksPrice(spec: ModelSpec, overrides: Prices): Promise<boolean> {
  // OpenRouter reports the cost with each reply.
  if (spec.provider === "cli" || spec.provider === "openrouter" || isSelfHosted(spec.provider)) return false;
  return (await costOf(spec, { input: 1, output: 1 }, overrides)) === null;
}

export function howToPrice({ name }: ModelSpec): string {
  return `Set BACKSIGHT_PRICES=${name}=<input>/<output>, in US dollars for a million tokens.`;
}

import type { Price } from "../settings/sections/models.ts";
import { isSelfHosted } from "./endpoints.ts";
import type { Tokens } from "./provider.ts";
import type { ModelSpec } from "./spec.ts";

export type Prices = ReadonlyMap<string, Price> | undefined;

/** US dollars, by the user's price, the provider's own figure or the bundled list. Null if none has one. */
export async function costOf(spec: ModelSpec, tokens: Tokens, overrides: Prices): Promise<number | null> {
  if (tokens.unreported) return null;
  const price = overrides?.get(spec.name) ?? overrides?.get(spec.model);
  if (price) return (tokens.input * price.input + tokens.output * price.output) / 1e6;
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
  return calcPrice(usage, spec.model, seller)?.total_price ?? null;
}

/** Whether the model is billed by the token at a price that we will not learn. */
export async function lacksPrice(spec: ModelSpec, overrides: Prices): Promise<boolean> {
  // OpenRouter reports the cost with each reply.
  if (spec.provider === "cli" || spec.provider === "openrouter" || isSelfHosted(spec.provider)) return false;
  return (await costOf(spec, { input: 1, output: 1 }, overrides)) === null;
}

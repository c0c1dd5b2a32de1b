import type { Price } from "../settings/sections/models.ts";
import type { Tokens } from "./provider.ts";
import type { ModelSpec } from "./spec.ts";

/** US dollars, or null when neither the user nor the bundled price list knows the model. */
export async function costOf(
  spec: ModelSpec,
  tokens: Tokens,
  overrides: ReadonlyMap<string, Price> | undefined,
): Promise<number | null> {
  const price = overrides?.get(spec.name) ?? overrides?.get(spec.model);
  if (price) return (tokens.input * price.input + tokens.output * price.output) / 1e6;
  if (tokens.input + tokens.output === 0) return 0;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const usage = {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cache_read_tokens: tokens.cacheRead ?? 0,
    cache_write_tokens: tokens.cacheWrite ?? 0,
  };
  return calcPrice(usage, spec.model, { providerId: spec.provider })?.total_price ?? null;
}

import { ConfigError } from "../errors.ts";
import type { Settings } from "../settings/table.ts";
import type { Provider } from "./provider.ts";
import type { ModelSpec } from "./spec.ts";

export type Providers = (spec: ModelSpec) => Promise<Provider>;

/** Each SDK is loaded when its provider is first used. */
export function createProviders(settings: Settings): Providers {
  let anthropic: Provider | undefined;
  return async (spec) => {
    const apiKey = settings.ANTHROPIC_API_KEY;
    if (!apiKey) throw new ConfigError(`${spec.name} needs ANTHROPIC_API_KEY.`);
    const { createAnthropic } = await import("./anthropic.ts");
    anthropic ??= createAnthropic({ apiKey, baseURL: settings.ANTHROPIC_API_BASE });
    return anthropic;
  };
}

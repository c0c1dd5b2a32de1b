import { ConfigError } from "../errors.ts";
import type { Settings } from "../settings/table.ts";
import type { ApiProvider, Endpoint } from "./spec.ts";

const VARIABLES = {
  anthropic: ["ANTHROPIC_API_BASE", "ANTHROPIC_API_KEY"],
  openai: ["OPENAI_API_BASE", "OPENAI_API_KEY"],
  gemini: ["GEMINI_API_BASE", "GEMINI_API_KEY"],
  openrouter: ["OPENROUTER_API_BASE", "OPENROUTER_API_KEY"],
  deepseek: ["DEEPSEEK_API_BASE", "DEEPSEEK_API_KEY"],
  groq: ["GROQ_API_BASE", "GROQ_API_KEY"],
  ollama: ["OLLAMA_API_BASE", "OLLAMA_API_KEY"],
  local: ["BACKSIGHT_LOCAL_BASE_URL", "BACKSIGHT_LOCAL_API_KEY"],
} as const;

/** Whether the provider is usually the user's own server, which needs no key and sends no bill. */
export function isSelfHosted(provider: string): boolean {
  return provider === "ollama" || provider === "local";
}

export function endpointOf(provider: ApiProvider, settings: Settings): Endpoint {
  const [urlVariable, keyVariable] = VARIABLES[provider];
  const baseUrl = settings[urlVariable];
  if (!baseUrl) {
    throw new ConfigError(`${provider} models need ${urlVariable}, such as http://127.0.0.1:8080/v1.`);
  }
  return {
    baseUrl,
    apiKey: settings[keyVariable],
    urlVariable,
    keyVariable,
    keyless: isSelfHosted(provider),
  };
}

export function accountOf({ apiKey, baseUrl, keyVariable }: Endpoint): string {
  const { host } = new URL(baseUrl);
  return apiKey ? `the account of ${keyVariable}, at ${host}` : `the server at ${host}, with no key`;
}

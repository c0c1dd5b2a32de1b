import { ConfigError } from "../errors.ts";

export interface ModelSpec {
  provider: "anthropic";
  model: string;
  /** How results and records name it. */
  name: string;
}

/** Reads one spec, or several joined by `+`. */
export function parseSpecs(text: string): ModelSpec[] {
  return text.split("+").map((part) => {
    const [, model] = /^(?:anthropic:|(?=claude-))(\S+)$/.exec(part.trim()) ?? [];
    if (!model) throw new ConfigError(`"${part}" is not a model. Use claude-… or anthropic:<model>.`);
    return { provider: "anthropic", model, name: model };
  });
}

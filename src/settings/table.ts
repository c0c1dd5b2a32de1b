import { check } from "./sections/check.ts";
import { contrarian } from "./sections/contrarian.ts";
import { gate } from "./sections/gate.ts";
import { general } from "./sections/general.ts";
import { hooks } from "./sections/hooks.ts";
import { judging } from "./sections/judging.ts";
import { memory } from "./sections/memory.ts";
import { models } from "./sections/models.ts";
import { network } from "./sections/network.ts";
import { research } from "./sections/research.ts";
import { review } from "./sections/review.ts";
import { telemetry } from "./sections/telemetry.ts";
import type { Environment, Section, Setting } from "./setting.ts";

/** Every setting. `.env.example` and docs/settings.md are generated from this. */
export const SECTIONS = [
  general,
  models,
  network,
  check,
  judging,
  memory,
  gate,
  hooks,
  research,
  review,
  contrarian,
  telemetry,
] as const satisfies Section[];

type Merged<List> = List extends readonly [{ settings: infer Rows }, ...infer Rest]
  ? Rows & Merged<Rest>
  : unknown;
type Table = Merged<typeof SECTIONS>;

export type Settings = {
  readonly [Name in keyof Table]: Table[Name] extends { read(...args: never[]): infer T } ? T : never;
};

const ROWS = SECTIONS.flatMap((section: Section) => Object.entries(section.settings));

/** Throws a `ConfigError` that names the first invalid variable. With `onInvalid`, such a one is taken as unset. */
export function parseSettings(env: Environment, onInvalid?: (error: unknown) => void): Settings {
  function read(name: string, setting: Setting<unknown>): unknown {
    try {
      return setting.read(env, name);
    } catch (error) {
      if (!onInvalid) throw error;
      onInvalid(error);
      return setting.read({}, name);
    }
  }
  const values = Object.fromEntries(ROWS.map(([name, setting]) => [name, read(name, setting)]));
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `Settings` is derived from these rows
  return values as Settings;
}

/** A shorter key is a placeholder such as `lm-studio`, and taking that out would falsify the material. */
export const SHORTEST_REAL_KEY = 20;

/** Removes our own keys from text that came from elsewhere, such as a provider's error. */
export function withoutKeys(text: string, env: Environment, shortest = 8): string {
  let clean = text;
  for (const [name, { secret, secretsIn, aliases = [] }] of ROWS) {
    if (!secret) continue;
    for (const variable of [name, ...aliases]) {
      const value = env[variable]?.trim();
      // A placeholder such as "none" would otherwise take ordinary words with it.
      if (!value || value.length < shortest) continue;
      for (const part of [value, ...(secretsIn?.(value) ?? [])])
        clean = clean.replaceAll(part, `<${variable}>`);
    }
  }
  return clean;
}

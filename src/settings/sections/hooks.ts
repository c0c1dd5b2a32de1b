import { flag, integer } from "../parsers.ts";
import { optional, type Parser, type Section, withDefault } from "../setting.ts";

const WATCHED = ["turn", "commit"] as const;
export type Watched = (typeof WATCHED)[number];

export const watched: Parser<Watched[]> = (value) => {
  const words: string[] = value.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (/^(?:off|none|false|0)$/.test(words.join())) return [];
  const chosen = WATCHED.filter((one) => words.includes(one));
  if (chosen.length < new Set(words).size) throw new Error("must be turn, commit, both or off");
  return chosen;
};

export const hooks = {
  title: "Hooks",
  settings: {
    BACKSIGHT_OBSERVE: withDefault(flag, "false", {
      about:
        "Checkpoints record what they would hold or flag, and never interrupt. `init --observe` sets it.",
    }),
    BACKSIGHT_WATCH: optional(watched, {
      about:
        "What a second model reads: `turn`, `commit`, both with a comma between, or `off`. It sends code, and spends.",
    }),
    BACKSIGHT_WATCH_PER_DAY: withDefault(integer(0), "50", {
      about: "How many turns and commits the watchdog may read in a day.",
    }),
    BACKSIGHT_WATCH_WAIT_SECONDS: withDefault(integer(0, 45), "15", {
      about: "How long a turn's end waits for the watchdog. A later objection comes with the next event.",
    }),
    BACKSIGHT_HOOK_PASSES_PER_DAY: withDefault(integer(0), "0", {
      about: "How many times a day the watchdog may read a turn's outline, with no diff.",
    }),
  },
} satisfies Section;

/** Whether the watchdog has anything to do. */
export function isWatching(settings: {
  BACKSIGHT_WATCH: Watched[] | undefined;
  BACKSIGHT_HOOK_PASSES_PER_DAY: number;
}): boolean {
  return Boolean(settings.BACKSIGHT_WATCH?.length) || settings.BACKSIGHT_HOOK_PASSES_PER_DAY > 0;
}

/** What keeps the watchdog from working, though it is on. Each pass has a process of its own. */
export function whyUnwatched(settings: { DATABASE_PATH: string | undefined }): string | undefined {
  return settings.DATABASE_PATH === ":memory:"
    ? "The watchdog reads nothing with DATABASE_PATH=:memory:."
    : undefined;
}

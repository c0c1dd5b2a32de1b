/** The lists that say what is forbidden. Each stands by itself, except that `paths` says where `added_text` is. */
export const FORBIDDING_LISTS = ["commands", "paths", "staged_paths", "added_text", "message_text"] as const;

export const GUARD_LISTS = [...FORBIDDING_LISTS, "branches"] as const;
export type GuardList = (typeof GUARD_LISTS)[number];

/** What the gate holds on behalf of one rule, in a project's file or on a memory. See docs/rules.md. */
export type Guards = { [List in GuardList]?: string[] | undefined } & { existing_only?: boolean | undefined };

/** The same value under each list's name, as for a schema. */
export function forEachList<T>(value: T): Record<GuardList, T> {
  return {
    commands: value,
    paths: value,
    staged_paths: value,
    added_text: value,
    message_text: value,
    branches: value,
  };
}

/** Trimmed, with nothing twice and nothing empty. Null if they forbid nothing. */
export function tidyGuards(guards: Guards | null | undefined): Guards | null {
  const tidy: Guards = {};
  for (const list of GUARD_LISTS) {
    const entries = [...new Set(guards?.[list]?.map((entry) => entry.trim()))];
    if (entries.length > 0) tidy[list] = entries;
  }
  if (guards?.existing_only) tidy.existing_only = true;
  return FORBIDDING_LISTS.some((list) => tidy[list]) ? tidy : null;
}

export function exceptionsIn(globs: readonly string[] = []): string[] {
  return globs.filter((glob) => glob.startsWith("!"));
}

/** Whether one guard can stand for both, with neither one's conditions narrowing the other. */
export function canJoinGuards(a: Guards | null | undefined, b: Guards | null | undefined): boolean {
  const [first, second] = [tidyGuards(a), tidyGuards(b)];
  return !first || !second || conditionsOf(first) === conditionsOf(second);
}

function conditionsOf({ existing_only = false, branches, added_text, paths, staged_paths }: Guards): string {
  const ifExcepting = (globs: string[] = []): string[] => (exceptionsIn(globs).length > 0 ? globs : []);
  const lists = [branches, added_text ? paths : ifExcepting(paths), ifExcepting(staged_paths)];
  return JSON.stringify([existing_only, Boolean(added_text), ...lists.map((list = []) => list.toSorted())]);
}

/** Only for guards that pass `canJoinGuards`. */
export function joinGuards(a: Guards | null | undefined, b: Guards | null | undefined): Guards | null {
  const [first, second] = [tidyGuards(a), tidyGuards(b)];
  const joined: Guards = { ...first, ...second };
  for (const list of GUARD_LISTS) joined[list] = [...(first?.[list] ?? []), ...(second?.[list] ?? [])];
  return tidyGuards(joined);
}

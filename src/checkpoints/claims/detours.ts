import type { Edit, Event, Stash } from "./events.ts";

/**
 * Drops what was tried and put back: a run on stashed work, or a fix undone to watch its test fail. Checks
 * made meanwhile were of other code, and earlier ones still hold. It works back from the code as it stands.
 */
export function withoutDetours(events: readonly (Event | Stash)[]): Event[] {
  let later: (Event | Stash)[] = [];
  for (const event of events.toReversed()) {
    const next = later.findLastIndex(({ type }) => type === (event.type === "stash" ? "unstash" : "edit"));
    const closing = later[next];
    if (
      closing &&
      (event.type === "stash" || (event.type === "edit" && closing.type === "edit" && undoes(closing, event)))
    ) {
      later = later.filter((other, at) => at < next || (at > next && !isCheck(other)));
    } else {
      later.push(event);
    }
  }
  return later
    .filter((event) => event.type === "run" || event.type === "edit" || event.type === "doubt")
    .reverse();
}

function isCheck(event: Event | Stash): boolean {
  return event.type === "run" && event.kind !== "commit" && event.kind !== "push";
}

function undoes(second: Edit, first: Edit): boolean {
  const swapped = first.oldText === second.newText && first.newText === second.oldText;
  return swapped && first.path === second.path && first.action === "edit" && first.oldText !== first.newText;
}

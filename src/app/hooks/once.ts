import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../errors.ts";
import type { HookCall, HookEvent } from "../../harnesses/harness.ts";
import { quickHash } from "../../hash.ts";
import { log } from "../../log.ts";

const MINUTE_MS = 60_000;
/** A harness may run its hooks in turn, and a stop can take a minute. */
const KEPT_MINUTES = 2;
const DAY_MINUTES = 1440;

/**
 * Whether the hook entry `entry` is to serve `event`. Several may fire for it: the user's, the project's, and
 * another harness's. Which will depends on trust and settings that we cannot see, so the first to come takes it.
 * An entry that meets the same event again serves it again, since that is a retry or a twin call.
 */
export function takeEvent(home: string, event: HookEvent, entry: string, observing: boolean): boolean {
  const key = keyOf(event, observing);
  // Cursor announces a command by two events.
  const own = quickHash(event.type === "before" ? `${entry} ${event.name}` : entry);
  const folder = join(home, "events");
  const minute = Math.floor(Date.now() / MINUTE_MS);
  try {
    if (!existsSync(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const owner = findOwner(folder, minute, key);
    if (owner && owner !== own) return false;
    // Appends have one order, so two entries that come at once agree on which was first.
    appendFileSync(join(folder, `${minute}`), `${key} ${own}\n`, { mode: 0o600 });
    return (owner ?? findOwner(folder, minute, key) ?? own) === own;
  } catch (error) {
    log.debug(`An event may be checked twice. ${messageOf(error)}`);
    return true;
  }
}

/** Keeps an event taken for a day or more. Copilot runs its next hook only once the user has answered a question. */
export function keepTaken(home: string, event: HookEvent): void {
  // With no stamp, a retry after its entry was removed would be left to nobody.
  if (!event.stamp) return;
  const [key, folder] = [keyOf(event, false), join(home, "events")];
  const minute = Math.floor(Date.now() / MINUTE_MS);
  const until = (Math.floor(minute / DAY_MINUTES) + 2) * DAY_MINUTES;
  try {
    const owner = findOwner(folder, minute, key);
    if (owner) appendFileSync(join(folder, `${until}`), `${key} ${owner}\n`, { mode: 0o600 });
  } catch (error) {
    log.debug(`A question may be asked twice. ${messageOf(error)}`);
  }
}

/** An entry that only observes must not silence one that holds. */
function keyOf(event: HookEvent, observing: boolean): string {
  const { sessionId, agentId, stamp, type } = event;
  return quickHash(JSON.stringify([observing, sessionId, agentId, stamp, type, contentOf(event)]));
}

/** Each file has a line for each event, and is named for the minute from which those are kept. */
function findOwner(folder: string, now: number, key: string): string | undefined {
  for (const name of readdirSync(folder).sort()) {
    const path = join(folder, name);
    if (now - Number(name) > KEPT_MINUTES) rmSync(path, { force: true });
    else {
      const lines = readFileSync(path, "utf8");
      for (let at = lines.indexOf(key); at >= 0; at = lines.indexOf(key, at + 1)) {
        // A full disk may have cut a line short.
        const owner = /^\w{16} (\w{16})\n/.exec(lines.slice(at))?.[1];
        if (owner) return owner;
      }
    }
  }
  return undefined;
}

/** What is the same by either door. */
function contentOf(event: HookEvent): unknown {
  const named = ({ id, action: { tool, command, sql, paths } }: HookCall): unknown => [
    id,
    tool,
    command,
    sql,
    paths,
  ];
  switch (event.type) {
    case "prompt":
      return event.text;
    case "before":
      return named(event.call);
    case "after":
      return event.calls.map(named);
    case "stop":
      return [event.message, event.continued];
  }
}

import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../errors.ts";
import type { HookCall, HookEvent } from "../../harnesses/harness.ts";
import { quickHash } from "../../hash.ts";
import { log } from "../../log.ts";

const MINUTE_MS = 60_000;
/** A harness may run its hooks in turn, and a stop can take a minute. */
const KEPT_MINUTES = 2;

/**
 * Whether the hook entry `entry` is to serve `event`. Several may fire for it: the user's, the project's, and
 * another harness's. Which will depends on trust and settings that we cannot see, so the first to come takes it.
 * An entry that meets the same event again serves it again, since that is a retry or a twin call.
 */
export function takeEvent(home: string, event: HookEvent, entry: string, observing: boolean): boolean {
  // An entry that only observes must not silence one that holds.
  const { sessionId, agentId, stamp, type, name } = event;
  const key = quickHash(JSON.stringify([observing, sessionId, agentId, stamp, type, contentOf(event)]));
  // Cursor announces a command by two events.
  const own = quickHash(type === "before" ? `${entry} ${name}` : entry);
  const folder = join(home, "events");
  const minute = Math.floor(Date.now() / MINUTE_MS);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if ((findOwner(folder, minute, key) ?? own) !== own) return false;
    // Appends have one order, so two entries that come at once agree on which was first.
    appendFileSync(join(folder, `${minute}`), `${key} ${own}\n`, { mode: 0o600 });
    return (findOwner(folder, minute, key) ?? own) === own;
  } catch (error) {
    log.debug(`An event may be checked twice. ${messageOf(error)}`);
    return true;
  }
}

/** The folder has a file for each minute, with a line for each event that was taken in it. */
function findOwner(folder: string, now: number, key: string): string | undefined {
  for (const name of readdirSync(folder).sort()) {
    const path = join(folder, name);
    if (Math.abs(now - Number(name)) > KEPT_MINUTES) rmSync(path, { force: true });
    else {
      const owner = new RegExp(`${key} (\\w{16})\n`).exec(readFileSync(path, "latin1"))?.[1];
      if (owner) return owner;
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

import { isDeepStrictEqual } from "node:util";
import { type Fields, stringOf } from "../../harnesses/fields.ts";
import { isProbe, lineOf } from "../../harnesses/hook-entries.ts";
import { type Hook, SERVER, type Setup } from "../../harnesses/setup.ts";
import { groupBy } from "../../lists.ts";
import { textBeforeInstall } from "./backups.ts";
import { type ConfigFile, checkWritable, mayNameUs, readConfig, textWith } from "./config-file.ts";
import { hooksIn, serverIn, withHooks, withoutPreamble, withServer } from "./entries.ts";
import { hookCommandFor, hooksFor, isObserving, type Launch } from "./launch.ts";
import { filesOf, type Place } from "./places.ts";
import { planWholeFile } from "./whole-file.ts";

/** What is to become of one file. */
export interface Change {
  file: ConfigFile;
  value: Fields;
  /** Undefined removes the file. */
  text: string | undefined;
  /** The change in words. It never quotes the file, which may hold keys. */
  lines: string[];
}

type Edit = Omit<Change, "text">;

/** The changes that install Backsight in `place`, or with no `launch` remove it. Nothing is written. */
export function plan(place: Place, launch: Launch | undefined, backups: string): Change[] {
  // A mistake in the files of an agent that we were never in must not stand in the way of a removal.
  if (!launch && !filesOf(place).some(mayNameUs)) return [];
  const servers = readConfig(place.serverFile);
  const server = !launch && place.keepsServerFor ? unedited(servers) : editServer(servers, place, launch);
  const entry = serverIn({ ...server.file, value: server.value }, place);
  const hooks = launch && entry ? hooksFor(place, entry) : [];
  const edits =
    place.hooksFile === place.serverFile
      ? [editHooks(server, hooks, place.setup)]
      : [server, editHooks(unedited(readConfig(place.hooksFile)), hooks, place.setup)];
  const { serversKey } = place.setup;
  const changes = edits
    .filter(({ lines }) => lines.length > 0)
    .map(({ file, value, lines }) => {
      checkWritable(file.path);
      if (launch) return { file, value, lines, text: textWith(file, value, serversKey) };
      const bare = file.path === place.hooksFile ? withoutPreamble(value, place.setup) : value;
      const text =
        textBeforeInstall(file, value, serversKey, backups) ??
        textBeforeInstall(file, bare, serversKey, backups) ??
        textWith(file, Object.keys(bare).length > 0 ? value : bare, serversKey);
      return { file, value, lines, text };
    });
  return [...changes, ...planPlugin(place, launch && entry)];
}

function planPlugin(place: Place, server: Fields | undefined): Change[] {
  const whole = place.setup.wholeHooksFile;
  if (!whole) return [];
  const file = readConfig(place.hooksFile);
  const change = planWholeFile(file, whole, server && hookCommandFor(place, server));
  if (!change) return [];
  checkWritable(file.path);
  return [{ file, value: {}, ...change }];
}

function unedited(file: ConfigFile): Edit {
  return { file, value: file.value, lines: [] };
}

function editServer(file: ConfigFile, place: Place, launch: Launch | undefined): Edit {
  const value = withServer(file, place, launch);
  const [before, after] = [serverIn(file, place), serverIn({ ...file, value }, place)];
  if (same(before, after)) return unedited(file);
  if (!launch) return { file, value, lines: [`- server ${SERVER}`] };
  const lines = [
    `${before ? "~" : "+"} server ${SERVER}: ${[launch.command, ...launch.args].join(" ")}`,
    ...Object.entries(launch.env).flatMap(([name, set]) => (set ? `  with ${name}=${set}` : [])),
    ...(isObserving(before) && !isObserving(after) ? ["  no longer only observing"] : []),
  ];
  return { file, value, lines };
}

function editHooks(edit: Edit, wanted: readonly Hook[], setup: Setup): Edit {
  const file = { ...edit.file, value: edit.value };
  const old = hooksIn(file);
  const changed = wanted.flatMap((hook) => {
    const at = old.findIndex(({ event }) => event === hook.event);
    const [found] = at < 0 ? [] : old.splice(at, 1);
    if (found && isSameHook(found, hook)) return [];
    const { tool = lineOf(hook.handler) } = hook.handler;
    const does = isProbe(hook.handler) ? "tells you if Backsight cannot run" : stringOf(tool);
    return { sign: found ? "~" : "+", event: hook.event, does: `: ${does}` };
  });
  changed.push(...old.map(({ event }) => ({ sign: "-", event, does: "" })));
  // One command often serves every event.
  const lines = [...groupBy(changed, ({ sign, does }) => `${sign} ${does}`).values()].flatMap((alike) => {
    const [first, second] = alike;
    const events = alike.map(({ event }) => event).join(", ");
    return first ? `${first.sign} ${second ? "hooks" : "hook"} ${events}${first.does}` : [];
  });
  if (lines.length === 0) return edit;
  return { file: edit.file, value: withHooks(file, wanted, setup), lines: [...edit.lines, ...lines] };
}

export function isSameHook(a: Hook, b: Hook): boolean {
  return a.event === b.event && a.matcher === b.matcher && same(a.handler, b.handler);
}

/** Equal as data. The parsers make objects with no prototype. */
export function same(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(structuredClone(a), structuredClone(b));
}

import { ConfigError } from "../../errors.ts";
import { type Fields, fieldsOf, isFields, listOf, stringOf } from "../../harnesses/fields.ts";
import { hookEntry, isOurHandler } from "../../harnesses/hook-entries.ts";
import { type Hook, SERVER, type Setup } from "../../harnesses/setup.ts";
import type { ConfigFile } from "./config-file.ts";
import type { Launch } from "./launch.ts";
import type { Target } from "./places.ts";

export function serverIn({ value }: ConfigFile, { setup }: Target): Fields | undefined {
  const entry = fieldsOf(value[setup.serversKey])[SERVER];
  return isFields(entry) ? (setup.serverForm?.read(entry) ?? entry) : undefined;
}

/** The file's value with our server set, or with no `launch` removed. */
export function withServer(file: ConfigFile, target: Target, launch: Launch | undefined): Fields {
  const { serversKey, serverForm } = target.setup;
  const servers = table(file, serversKey);
  if (!launch)
    return SERVER in servers ? replacing(file.value, serversKey, without(servers, SERVER)) : file.value;
  const entry = serverEntry(target, launch, serverIn(file, target) ?? {});
  return { ...file.value, [serversKey]: { ...servers, [SERVER]: serverForm?.write(entry) ?? entry } };
}

/** Our server's entry. What the user added to the `old` one stays. */
export function serverEntry(
  { setup: { serverDefaults } }: Target,
  { command, args, env }: Launch,
  old: Fields,
): Fields {
  const entry: Fields = {
    command,
    args,
    ...serverDefaults,
    ...without(old, "command", "args", "type", "url"),
  };
  for (const [key, items] of Object.entries(serverDefaults))
    if (Array.isArray(items)) entry[key] = [...new Set([...listOf(old[key]), ...listOf(items)])];
  const variables = Object.entries({ ...fieldsOf(old["env"]), ...env }).filter(
    ([, value]) => value !== undefined,
  );
  return replacing(entry, "env", Object.fromEntries(variables));
}

/** Our hooks, as the file has them. */
export function hooksIn({ value }: ConfigFile): Hook[] {
  return Object.entries(fieldsOf(value["hooks"])).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group) =>
      handlersOf(group)
        .filter(isOurHandler)
        .map((handler) => ({
          event,
          matcher: stringOf(fieldsOf(group)["matcher"]) || undefined,
          handler: without(fieldsOf(handler), "matcher"),
        })),
    ),
  );
}

/** The file's value with `hooks` in place of whichever of our hooks it had. */
export function withHooks(file: ConfigFile, hooks: readonly Hook[], { flatHooks }: Setup): Fields {
  if (hooks.length + hooksIn(file).length === 0) return file.value;
  let events = table(file, "hooks");
  for (const event of new Set([...hooksIn(file), ...hooks].map((hook) => hook.event))) {
    const groups = events[event] ?? [];
    if (!Array.isArray(groups)) throw malformed(file, `hooks.${event}`, "a list");
    const wanted = hooks
      .filter((hook) => hook.event === event)
      .map((hook) => hookEntry(hook, Boolean(flatHooks)));
    // Ours keep their position, since a harness may remember by position which hooks the user trusts.
    const kept = groups.flatMap((group: unknown) => {
      if (!handlersOf(group).some(isOurHandler)) return [group];
      const others = handlersOf(group).filter((handler) => !isOurHandler(handler));
      return others.length > 0 ? [{ ...fieldsOf(group), hooks: others }] : wanted.splice(0);
    });
    events = replacing(events, event, [...kept, ...wanted]);
  }
  return replacing({ ...(hooks.length > 0 && flatHooks), ...file.value }, "hooks", events);
}

/** A hooks file's value without what it has only for the sake of hooks, such as a version. */
export function withoutPreamble(value: Fields, { flatHooks = {} }: Setup): Fields {
  return without(value, ...Object.keys(flatHooks));
}

/** Another server whose checkpoints these files call, as after an install of Parallax. */
export function otherCheckpointServer(files: readonly ConfigFile[]): string | undefined {
  const handler = files
    .flatMap(({ value }) => Object.values(fieldsOf(value["hooks"])).flatMap(listOf))
    .flatMap(handlersOf)
    .map(fieldsOf)
    .find((found) => !isOurHandler(found) && stringOf(found["tool"]).startsWith("checkpoint_"));
  return handler && stringOf(handler["server"]);
}

/** An item of an event's list is a group of handlers, or in a flat list a handler. */
function handlersOf(item: unknown): unknown[] {
  const { hooks = [item] } = fieldsOf(item);
  return listOf(hooks);
}

function table(file: ConfigFile, key: string): Fields {
  const value = file.value[key] ?? {};
  if (!isFields(value)) throw malformed(file, key, "an object");
  return value;
}

function malformed({ path }: ConfigFile, key: string, kind: string): ConfigError {
  return new ConfigError(`In ${path}, ${key} must be ${kind}. Fix it; nothing was changed.`);
}

function without(fields: Fields, ...keys: string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !keys.includes(key)));
}

/** Sets a key, or removes it if its value is empty. */
function replacing(fields: Fields, key: string, value: Fields | unknown[]): Fields {
  return Object.keys(value).length > 0 ? { ...fields, [key]: value } : without(fields, key);
}

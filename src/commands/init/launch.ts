import { realpathSync } from "node:fs";
import type { Runtime } from "../../app/runtime.ts";
import { type Fields, fieldsOf, listOf, stringOf } from "../../harnesses/fields.ts";
import type { Harness } from "../../harnesses/harness.ts";
import { type Hook, type HookCommand, type Scope, SERVER } from "../../harnesses/setup.ts";
import { installedPath } from "../../installation.ts";
import { findOnPath } from "../../processes/programs.ts";
import type { Environment } from "../../settings/setting.ts";
import type { Place } from "./places.ts";

/** How a harness is to start the server. */
export interface Launch {
  command: string;
  args: string[];
  /** An undefined value removes the variable. */
  env: Record<string, string | undefined>;
}

export function launchFor(scope: Scope, observe: boolean, { env, home }: Runtime): Launch {
  const variables = { BACKSIGHT_OBSERVE: observe ? "true" : undefined };
  // A project's files are shared, so they name no path of this machine.
  if (scope === "project") return { command: SERVER, args: [], env: variables };
  const pinned = env["BACKSIGHT_HOME"]?.trim() ? { BACKSIGHT_HOME: home } : {};
  return {
    command: lastingNode(env),
    args: [installedPath("dist/cli.js")],
    env: { ...pinned, ...variables },
  };
}

/** Homebrew and Snap delete a version's own folder when they upgrade it, and keep their link to it. */
function lastingNode(env: Environment): string {
  const link = /\/(?:Cellar|snap)\//.test(process.execPath) && findOnPath("node", env);
  return link && realpathSync(link) === realpathSync(process.execPath) ? link : process.execPath;
}

/** How an entry that is installed already starts the server. */
export function launchIn(server: Fields): Launch {
  return { command: stringOf(server["command"]), args: listOf(server["args"]).map(stringOf), env: {} };
}

export function isObserving(server: Fields | undefined): boolean {
  return /^(?:true|1)$/i.test(stringOf(fieldsOf(server?.["env"])["BACKSIGHT_OBSERVE"]));
}

/** The hooks that go with a server's entry. */
export function hooksFor(place: Place, server: Fields): Hook[] {
  return place.setup.hooks(place.scope, hookCommandFor(place, server));
}

export function hookCommandFor({ harness, scope }: Place, server: Fields): HookCommand {
  const words = [...hookWords(harness, server), ...(scope === "project" ? ["--project"] : [])];
  return { words, platform: process.platform };
}

/** Hooks that start a process run the same program as the server's entry, on the same state. */
export function hookWords(harness: Harness, server: Fields): string[] {
  const { command, args } = launchIn(server);
  const option = args.findIndex((word) => word.startsWith("--"));
  const home = homeIn(server);
  return [
    // An option that the user added, and all after it, is for the server alone.
    [command, ...(option < 0 ? args : args.slice(0, option))],
    ["hook", harness.id],
    isObserving(server) ? ["--observe"] : [],
    home ? ["--home", home] : [],
  ].flat();
}

/** Whether the hooks start a process for each event, and so do without the server. */
export function runsCommands(place: Place): boolean {
  return hooksFor(place, {}).every(({ handler }) => handler["type"] === "command");
}

/** Says which variables of the server's entry the hooks do not get, if there are any. */
export function unsharedVariables(place: Place, server: Fields | undefined): string | undefined {
  if (!server || !runsCommands(place)) return undefined;
  const shared = ["BACKSIGHT_OBSERVE", ...(homeIn(server) ? ["BACKSIGHT_HOME"] : [])];
  // One that only hands on the shell's variable of the same name is in a hook's environment too.
  const names = Object.entries(fieldsOf(server["env"]))
    .filter(
      ([name, value]) => !shared.includes(name) && ![`$${name}`, `\${${name}}`].includes(stringOf(value)),
    )
    .map(([name]) => name);
  return names.length > 0
    ? `${names.join(", ")} in ${place.serverFile} will reach the server, but not the hooks`
    : undefined;
}

/** A value with a placeholder in it is known to the harness alone. */
function homeIn(server: Fields): string | undefined {
  const home = stringOf(fieldsOf(server["env"])["BACKSIGHT_HOME"]);
  return home.includes("${") ? undefined : home;
}

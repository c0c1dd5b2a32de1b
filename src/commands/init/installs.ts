import { type Fields } from "../../harnesses/fields.ts";
import { lineOf, wordsIn } from "../../harnesses/hook-entries.ts";
import { type Hook, SERVER } from "../../harnesses/setup.ts";
import type { Environment } from "../../settings/setting.ts";
import { type ConfigFile, readConfig } from "./config-file.ts";
import { hooksIn, serverIn } from "./entries.ts";
import { otherPlace, type Place, placeOf, type Target } from "./places.ts";

/** What one scope's files hold. */
export interface Install {
  place: Place;
  files: ConfigFile[];
  server: Fields | undefined;
  hooks: Hook[];
  /** What its hooks run, if they start a process and their words can be read. */
  words?: string[] | undefined;
}

/** What a harness that is started in some folder finds of Backsight. */
export interface Installs {
  /** The project's comes first. */
  scopes: Install[];
  files: ConfigFile[];
  plugin: boolean;
  /** The entry that the harness starts. */
  server: Fields | undefined;
  /** Whether that entry is the project's, and so is not ours to run: anyone may have committed it. */
  serverIsShared: boolean;
  /** Whether any hook calls the server, and so fails with it. */
  needsServer: boolean;
}

export function readInstalls(target: Target, env: Environment, cwd: string): Installs {
  const user = placeOf(target, "user", env, cwd);
  const scopes = [otherPlace(user, env, cwd) ?? [], user].flat().map(readInstall);
  const files = scopes.flatMap((install) => install.files);
  const plugin = files.some(({ value }) => target.setup.hasPlugin?.(value));
  return {
    scopes,
    files,
    plugin,
    server: scopes.find((install) => install.server)?.server ?? (plugin ? { command: SERVER } : undefined),
    serverIsShared: scopes.some(({ place, server }) => server && place.scope === "project"),
    needsServer:
      plugin || scopes.some(({ hooks }) => hooks.some(({ handler }) => handler["type"] === "mcp_tool")),
  };
}

export function readInstall(place: Place): Install {
  const [servers, hooks] = [readConfig(place.serverFile), readConfig(place.hooksFile)];
  const found = { place, files: [servers, hooks], server: serverIn(servers, place) };
  const ours = place.setup.wholeHooksFile?.read(hooks.text ?? "");
  if (!ours) {
    const entries = hooksIn(hooks);
    const words = entries.map(({ handler }) => wordsIn(lineOf(handler), process.platform)).find(Boolean);
    return { ...found, hooks: entries, words };
  }
  const all = Object.keys(place.harness.events).map((event) => ({ event, handler: {} }));
  return { ...found, hooks: all, words: ours.words.length > 0 ? ours.words : undefined };
}

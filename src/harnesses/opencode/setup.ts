import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Fields, fieldsOf, listOf } from "../fields.ts";
import type { Harness } from "../harness.ts";
import { pluginFile } from "../plugins/file.ts";
import { CALL_TIMEOUT_SECONDS, SERVER, type Setup } from "../setup.ts";
import { HARMLESS } from "./tools.ts";

/** It merges all that exist, and the first here wins. */
const NAMES = ["opencode.jsonc", "opencode.json"];

export const setupOf = (harness: Harness): Setup => ({
  program: "opencode",
  folderVariable: "XDG_CONFIG_HOME",
  // The oldest that the plugin was tried in.
  leastVersion: "1.19.5",
  update: "opencode upgrade",
  files(scope, env, root) {
    const folder = scope === "user" ? harness.folder(env) : join(root, ".opencode");
    const usual = scope === "user" ? folder : root;
    const found = [folder, usual].flatMap((at) => NAMES.map((name) => join(at, name))).filter(existsSync);
    return {
      serverFile: found.find(namesServer) ?? found[0] ?? join(usual, "opencode.json"),
      hooksFile: join(folder, "plugins", `${SERVER}.js`),
    };
  },
  serversKey: "mcp",
  serverDefaults: { timeout: CALL_TIMEOUT_SECONDS * 1000 },
  serverForm: {
    read({ type: _type, command, environment, ...rest }) {
      const [program, ...args] = listOf(command);
      const env = environment ? { env: respelled(environment, /\{env:(\w+)\}/g, "$${$1}") } : {};
      return { command: program, args, ...rest, ...env };
    },
    write: ({ command, args, env, ...rest }) => ({
      type: "local",
      command: [command, ...listOf(args)],
      ...rest,
      ...(env ? { environment: respelled(env, /\$\{(\w+)\}/g, "{env:$1}") } : {}),
    }),
  },
  passesToServer: () => true,
  hooks: () => [],
  wholeHooksFile: pluginFile(harness.id, HARMLESS),
  disablesHooks: () => false,
  notes: () => [],
  ifNeverFired: "Restart opencode without --pure, and have it run a command.",
});

/** A file that cannot be read is reported when it is parsed. */
function namesServer(path: string): boolean {
  try {
    return new RegExp(`"${SERVER}"\\s*:`).test(readFileSync(path, "utf8"));
  } catch {
    return false;
  }
}

/** Variables, with their placeholders in another spelling. */
function respelled(variables: unknown, placeholder: RegExp, spelling: string): Fields {
  return Object.fromEntries(
    Object.entries(fieldsOf(variables)).map(([name, value]) => [
      name,
      typeof value === "string" ? value.replaceAll(placeholder, spelling) : value,
    ]),
  );
}

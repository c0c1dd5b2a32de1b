import { join } from "node:path";
import type { Harness } from "../harness.ts";
import { pluginFile } from "../plugins/file.ts";
import { CALL_TIMEOUT_SECONDS, SERVER, type Setup } from "../setup.ts";
import { HARMLESS } from "./tools.ts";

const TRUST = "pi loads a project's extensions and servers only once you have trusted the project.";

export const setupOf = (harness: Harness): Setup => ({
  program: "pi",
  hasNamesakes: true,
  folderVariable: "PI_CODING_AGENT_DIR",
  // The oldest that the extension was tried in.
  leastVersion: "1.11.0",
  update: "npm install -g @earendil-works/pi-coding-agent@latest",
  files(scope, env, root) {
    const folder = scope === "user" ? harness.folder(env) : join(root, ".pi");
    return { serverFile: join(folder, "mcp.json"), hooksFile: join(folder, "extensions", `${SERVER}.js`) };
  },
  serversKey: "mcpServers",
  // By default the model could reach the tools only from a script.
  serverDefaults: { exposure: "direct", timeout: CALL_TIMEOUT_SECONDS },
  passesToServer: () => true,
  hooks: () => [],
  wholeHooksFile: pluginFile(harness.id, HARMLESS),
  disablesHooks: () => false,
  notes: (scope) => (scope === "project" ? [`${TRUST} Start it at the project's root.`] : []),
  ifNeverFired: `Restart pi without --no-extensions, and have it run a command. ${TRUST}`,
});

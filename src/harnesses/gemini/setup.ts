import { join } from "node:path";
import { fieldsOf, listOf } from "../fields.ts";
import type { Harness } from "../harness.ts";
import { commandLine, PROBE_TIMEOUT_SECONDS, probeHook, TIMEOUT_SECONDS } from "../hook-entries.ts";
import { CALL_TIMEOUT_SECONDS, SERVER, type Setup } from "../setup.ts";

const TRUST = "Gemini CLI runs hooks and servers only in folders that you have trusted.";

export const setupOf = (harness: Harness): Setup => ({
  program: "gemini",
  folderVariable: "GEMINI_CLI_HOME",
  // The oldest that the hooks were tried in.
  leastVersion: "0.43.0",
  update: "npm install -g @google/gemini-cli@latest",
  files(scope, env, root) {
    const file = join(scope === "user" ? harness.folder(env) : join(root, ".gemini"), "settings.json");
    return { serverFile: file, hooksFile: file };
  },
  serversKey: "mcpServers",
  serverDefaults: { timeout: CALL_TIMEOUT_SECONDS * 1000 },
  // It withholds whatever is named like a secret.
  passesToServer: (variable) =>
    !/TOKEN|SECRET|PASSW(?:OR)?D|KEY|AUTH|CRED(?:ENTIAL|S)|PRIVATE|CERT/i.test(variable),
  hooks: (_scope, command) => [
    ...Object.entries(harness.events).map(([event, type]) => ({
      event,
      matcher: type === "before" ? "^(run_shell_command|write_file|replace|mcp_.*)$" : undefined,
      handler: {
        type: "command",
        name: SERVER,
        command: commandLine(command),
        timeout: TIMEOUT_SECONDS[type] * 1000,
      },
    })),
    probeHook(command, { name: SERVER, timeout: PROBE_TIMEOUT_SECONDS * 1000 }),
  ],
  disablesHooks(settings) {
    const { enabled, disabled } = fieldsOf(settings["hooksConfig"]);
    return enabled === false || listOf(disabled).includes(SERVER);
  },
  notes: (scope) => [
    TRUST,
    ...(scope === "project"
      ? ["Start Gemini CLI at the project's root: it reads no .gemini folder above its own."]
      : []),
  ],
  ifNeverFired: `${TRUST} Restart it in one, and have it run a command. /hooks should list ${SERVER}.`,
});

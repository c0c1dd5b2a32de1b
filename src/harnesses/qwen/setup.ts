import { join } from "node:path";
import type { Harness } from "../harness.ts";
import { commandLine, needsPowerShell, probeHook, TIMEOUT_SECONDS } from "../hook-entries.ts";
import { CALL_TIMEOUT_SECONDS, SERVER, type Setup } from "../setup.ts";

const ACTING = "^(run_shell_command|monitor|write_file|edit|notebook_edit|exit_worktree|mcp__.*)$";

export const setupOf = (harness: Harness): Setup => ({
  program: "qwen",
  folderVariable: "QWEN_HOME",
  // The oldest that the hooks were tried in. Some before it read a hook's timeout as milliseconds.
  leastVersion: "0.24.4",
  update: "npm install -g @qwen-code/qwen-code@latest",
  files(scope, env, root) {
    const file = join(scope === "user" ? harness.folder(env) : join(root, ".qwen"), "settings.json");
    return { serverFile: file, hooksFile: file };
  },
  serversKey: "mcpServers",
  serverDefaults: { timeout: CALL_TIMEOUT_SECONDS * 1000 },
  passesToServer: () => true,
  hooks(_scope, command) {
    // On Windows it runs hooks in cmd unless told otherwise. cmd knows no `;`, so a line that may be committed ends
    // without one, which is safe since Qwen Code lets a call through if the program is gone.
    const shell = needsPowerShell(command) && { shell: "powershell" };
    const line = commandLine(command).replace(/; exit 0$/, "");
    const hooks = Object.entries(harness.events).map(([event, type]) => ({
      event,
      matcher: type === "before" ? ACTING : undefined,
      handler: { type: "command", name: SERVER, command: line, ...shell, timeout: TIMEOUT_SECONDS[type] },
    }));
    return [...hooks, probeHook(command, { name: SERVER, ...shell })];
  },
  disablesHooks: (settings) => settings["disableAllHooks"] === true,
  notes: (scope) =>
    scope === "project"
      ? [
          `Qwen Code will ask once whether to use the ${SERVER} server.`,
          "Start Qwen Code at the project's root: it reads no .qwen folder above its own.",
        ]
      : [],
  ifNeverFired: `Restart Qwen Code, without --safe-mode or --bare, and have it run a command. /hooks should list ${SERVER}.`,
});

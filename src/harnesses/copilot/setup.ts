import { join } from "node:path";
import { context, systemMessage } from "../answers.ts";
import type { Fields } from "../fields.ts";
import type { Harness } from "../harness.ts";
import {
  commandLine,
  LAPSE,
  needsPowerShell,
  PROBE_TIMEOUT_SECONDS,
  probeLine,
  TIMEOUT_SECONDS,
} from "../hook-entries.ts";
import { CALL_TIMEOUT_SECONDS, type HookCommand, SERVER, type Setup } from "../setup.ts";

const TRUST = "Copilot runs a project's hooks and servers only once you have trusted its folder.";

const START = "SessionStart";
const LAPSED = {
  additionalContext: LAPSE.tell,
  ...context(START, LAPSE.tell),
  ...systemMessage(LAPSE.notice),
};

export const setupOf = (harness: Harness): Setup => ({
  program: "copilot",
  hasNamesakes: true,
  folderVariable: "COPILOT_HOME",
  // The oldest that the hooks were tried in.
  leastVersion: "1.0.102",
  update: "copilot update",
  // VS Code reads all four of these too.
  files(scope, env, root) {
    const folder = scope === "user" ? harness.folder(env) : join(root, ".github");
    return {
      serverFile: scope === "user" ? join(folder, "mcp-config.json") : join(root, ".mcp.json"),
      hooksFile: join(folder, "hooks", `${SERVER}.json`),
    };
  },
  serversKey: "mcpServers",
  // The same as Claude Code's, with which it shares a project's entry.
  serverDefaults: { type: "stdio", timeout: CALL_TIMEOUT_SECONDS * 1000 },
  passesToServer: () => true,
  flatHooks: { version: 1 },
  hooks: (_scope, command) => [
    ...Object.entries(harness.events).map(([event, type]) => ({
      event,
      matcher: type === "before" ? "^(Bash|Write|Edit|task_complete|.+-.+)$" : undefined,
      handler: handlerOf(command, commandLine(command), TIMEOUT_SECONDS[type]),
    })),
    { event: START, handler: handlerOf(command, probeLine(command, LAPSED), PROBE_TIMEOUT_SECONDS) },
  ],
  disablesHooks: (settings) => settings["disableAllHooks"] === true,
  notes: (scope) => (scope === "project" ? [TRUST] : []),
  ifNeverFired: `Restart Copilot CLI or VS Code, and have it run a command. ${TRUST}`,
});

/** A line for one shell is kept from the other, where its failure would deny every call. */
function handlerOf(command: HookCommand, line: string, timeout: number): Fields {
  const shell = needsPowerShell(command) ? "powershell" : command.words[0] === SERVER ? "command" : "bash";
  return { type: "command", [shell]: line, timeout };
}

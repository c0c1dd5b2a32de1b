import { join } from "node:path";
import type { Harness } from "../harness.ts";
import { bareLine, LAPSE, PROBE_TIMEOUT_SECONDS, probeLine, TIMEOUT_SECONDS } from "../hook-entries.ts";
import type { Setup } from "../setup.ts";

/**
 * Commands and servers' tools have events of their own, which can ask and which name the server. Of a read or a search
 * that works, hooks get too little to tell it from the last.
 */
const MATCHERS: Record<string, string> = {
  preToolUse: "^(Write|Delete|Task)$",
  postToolUse: "^(Shell|Write|Delete|Task)$",
  postToolUseFailure: "^(Shell|Write|Delete|Task|Read)$",
};

export const setupOf = (harness: Harness): Setup => ({
  program: "cursor",
  folderVariable: "CURSOR_CONFIG_DIR",
  // Earlier ones lack the events for tools, and drop a file that names an event they do not know.
  leastVersion: "2.4.0",
  update: "Check for Updates, in Cursor's menu",
  files(scope, env, root) {
    const folder = scope === "user" ? harness.folder(env) : join(root, ".cursor");
    return { serverFile: join(folder, "mcp.json"), hooksFile: join(folder, "hooks.json") };
  },
  serversKey: "mcpServers",
  serverDefaults: { type: "stdio" },
  passesToServer: () => true,
  flatHooks: { version: 1 },
  hooks(_scope, { words, platform }) {
    // It takes `//` for the start of a comment even within a string, and then drops the file.
    const command = { words: words.map((word) => word.replaceAll(/\/{2,}/g, "/")), platform };
    const hooks = Object.entries(harness.events).map(([event, type]) => ({
      event,
      matcher: MATCHERS[event],
      handler: { command: bareLine(command), timeout: TIMEOUT_SECONDS[type] },
    }));
    const probe = probeLine(command, { additional_context: LAPSE.tell });
    return [...hooks, { event: "sessionStart", handler: { command: probe, timeout: PROBE_TIMEOUT_SECONDS } }];
  },
  disablesHooks: () => false,
  notes: (scope) =>
    scope === "project" ? ["Cursor runs a project's hooks only in a trusted workspace."] : [],
  ifNeverFired:
    "Restart Cursor and have it run a command. Its Hooks output says if it dropped hooks.json, " +
    "as it does for an unknown event or a // in a string.",
});

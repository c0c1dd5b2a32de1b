import { join, sep } from "node:path";
import { userHome } from "../../settings/home.ts";
import { type Fields, fieldsOf, listOf } from "../fields.ts";
import type { Harness, HookEvent } from "../harness.ts";
import {
  bareLine,
  commandLine,
  fields,
  listsPlugin,
  needsPowerShell,
  probeHook,
  STOP_ARGUMENTS,
  TIMEOUT_SECONDS,
  toolHandler,
} from "../hook-entries.ts";
import { CALL_TIMEOUT_SECONDS, type Hook, type HookCommand, SERVER, type Setup } from "../setup.ts";

const HOOKS: { event: string; type: HookEvent["type"]; matcher?: string; input: Fields }[] = [
  { event: "UserPromptSubmit", type: "prompt", input: fields("prompt") },
  {
    event: "PreToolUse",
    type: "before",
    // Any server's tool may run SQL or a command, and a matcher cannot ignore case.
    matcher: "^(Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|ExitWorktree|mcp__.*)$",
    input: fields("tool_name", "tool_input", "tool_use_id", "model"),
  },
  { event: "PostToolBatch", type: "after", input: fields("tool_calls") },
  { event: "Stop", type: "stop", input: STOP_ARGUMENTS },
  // Claude Code's own agents, such as the one that sums up a conversation, have no type.
  { event: "SubagentStop", type: "stop", matcher: ".+", input: STOP_ARGUMENTS },
];

export const setupOf = (harness: Harness): Setup => ({
  program: "claude",
  folderVariable: "CLAUDE_CONFIG_DIR",
  // From this one on, a Stop hook's context continues the turn.
  leastVersion: "2.1.163",
  update: "claude update",
  files(scope, env, root) {
    if (scope === "project")
      return { serverFile: join(root, ".mcp.json"), hooksFile: join(root, ".claude", "settings.json") };
    const folder = harness.folder(env);
    return {
      serverFile: join(env["CLAUDE_CONFIG_DIR"] ? folder : userHome(env), ".claude.json"),
      hooksFile: join(folder, "settings.json"),
    };
  },
  serversKey: "mcpServers",
  serverDefaults: { type: "stdio", timeout: CALL_TIMEOUT_SECONDS * 1000 },
  passesToServer: () => true,
  hooks(scope, command) {
    const session = {
      ...fields("session_id", "cwd", "agent_id"),
      harness: harness.id,
      ...fields("transcript_path"),
    };
    const hooks = HOOKS.map(({ event, type, matcher, input }) => ({
      event,
      matcher,
      // Copilot CLI reads a project's file too, and drops the whole of it for one `mcp_tool` hook.
      handler:
        scope === "project" ? commandHandler(type, command) : toolHandler(type, { ...session, ...input }),
    }));
    const served = scope === "project" ? withGuests(hooks, command) : hooks;
    return [...served, probeHook(command, shellOf(command))];
  },
  disablesServer: (settings, root) =>
    listOf(
      fieldsOf(fieldsOf(settings["projects"])[root.replaceAll(sep, "/")])["disabledMcpServers"],
    ).includes(SERVER),
  disablesHooks: (settings) => settings["disableAllHooks"] === true,
  hasPlugin: (settings) => listsPlugin(fieldsOf(settings["enabledPlugins"])),
  notes: (scope) =>
    scope === "project"
      ? [`Claude Code will ask once whether to use the ${SERVER} server in .mcp.json.`]
      : [],
  ifNeverFired: `Restart Claude Code and have it run a command. /mcp should list ${SERVER}.`,
});

/**
 * Copilot, Cursor and Devin run a project's hooks too, and have no PostToolBatch. They get what they need by their own
 * names for tools, which no tool of Claude Code has.
 */
function withGuests(hooks: readonly Hook[], command: HookCommand): Hook[] {
  const gated = "Delete|exec|edit|write|task_complete|.+-.+";
  const ran = "bash|powershell|read_bash|read_powershell|view|create|edit|apply_patch|task|exec|write";
  const cursor = {
    ...command,
    words: command.words.map((word) => (word === "claude-code" ? "cursor" : word)),
  };
  return [
    ...hooks.map((hook) =>
      hook.event === "PreToolUse" ? { ...hook, matcher: hook.matcher?.replace(")$", `|${gated})$`) } : hook,
    ),
    {
      event: "PreToolUse",
      matcher: "^Shell$",
      handler: { type: "command", command: bareLine(cursor), timeout: TIMEOUT_SECONDS.before },
    },
    ...["PostToolUse", "PostToolUseFailure"].map((event) => ({
      event,
      matcher: ran,
      handler: commandHandler("after", command),
    })),
  ];
}

function commandHandler(type: HookEvent["type"], command: HookCommand): Fields {
  return {
    type: "command",
    command: commandLine(command),
    ...shellOf(command),
    timeout: TIMEOUT_SECONDS[type],
  };
}

/** It would choose Git Bash where there is one. */
function shellOf(command: HookCommand): Fields {
  return needsPowerShell(command) ? { shell: "powershell" } : {};
}

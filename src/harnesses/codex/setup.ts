import { join } from "node:path";
import { fieldsOf } from "../fields.ts";
import type { Harness } from "../harness.ts";
import { field, fields, listsPlugin, probeHook, STOP_ARGUMENTS, toolHandler } from "../hook-entries.ts";
import { CALL_TIMEOUT_SECONDS, SERVER, type Setup } from "../setup.ts";

/** Codex hands a server almost no environment. These say where state and logins are, and how to reach the network. */
const FORWARDED = [
  ["BACKSIGHT_HOME", "XDG_DATA_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"],
  ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "CODEX_CA_CERTIFICATE"],
].flat();

const TRUST =
  "Codex skips hooks, and says nothing, until you trust them: open /hooks in Codex and trust each.";

export const setupOf = (harness: Harness): Setup => ({
  program: "codex",
  folderVariable: "CODEX_HOME",
  // Earlier ones do not tell a hook which folder a command runs in.
  leastVersion: "0.166.0",
  update: "npm install -g @openai/codex@latest",
  files(scope, env, root) {
    const folder = scope === "user" ? harness.folder(env) : join(root, ".codex");
    return { serverFile: join(folder, "config.toml"), hooksFile: join(folder, "hooks.json") };
  },
  serversKey: "mcp_servers",
  serverDefaults: { tool_timeout_sec: CALL_TIMEOUT_SECONDS, env_vars: FORWARDED },
  passesToServer: (variable) => FORWARDED.includes(variable),
  hooks(scope, command) {
    // Codex fails a hook that names a missing field, as `agent_id` is outside a subagent.
    const session = {
      ...fields("session_id", "cwd"),
      harness: harness.id,
      ...fields("transcript_path"),
      // This tells a project's entries from the user's, so that only one of the two checks an event.
      ...(scope === "project" && { scope }),
    };
    const subagent = { ...fields("agent_id"), transcript_path: field("agent_transcript_path") };
    const call = fields("tool_name", "tool_input", "tool_use_id");
    return [
      { event: "UserPromptSubmit", handler: toolHandler("prompt", { ...session, ...fields("prompt") }) },
      {
        event: "PreToolUse",
        // Its shell is "Bash" even where it is PowerShell.
        matcher: "^(Bash|apply_patch|mcp__.*)$",
        handler: toolHandler("before", { ...session, ...call }),
      },
      {
        event: "PostToolUse",
        handler: toolHandler("after", { ...session, tool_calls: [{ ...call, ...fields("tool_response") }] }),
      },
      { event: "Stop", handler: toolHandler("stop", { ...session, ...STOP_ARGUMENTS }) },
      { event: "SubagentStop", handler: toolHandler("stop", { ...session, ...subagent, ...STOP_ARGUMENTS }) },
      probeHook(command),
    ];
  },
  disablesServer: (settings) => fieldsOf(fieldsOf(settings["mcp_servers"])[SERVER])["enabled"] === false,
  disablesHooks: (settings) => fieldsOf(settings["features"])["hooks"] === false,
  hasPlugin: (settings) => listsPlugin(fieldsOf(settings["plugins"])),
  notes: (scope) => [
    TRUST,
    ...(scope === "project"
      ? ["Codex reads this project's .codex folder only once you have trusted the project."]
      : []),
  ],
  ifNeverFired: TRUST,
});

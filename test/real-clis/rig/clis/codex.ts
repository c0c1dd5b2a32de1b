import { KEY } from "../model.ts";

export const setup = (url) => ({
  env: { SCRIPTED_MODEL_KEY: KEY },
  files: {
    ".codex/config.toml": `model_provider = "scripted"

[analytics]
enabled = false

[features]
plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_MODEL_KEY"
wire_api = "responses"
`,
  },
});

export const asJudge = setup;

/** A call in Codex's code mode. */
export const script = (source) => ({
  tool: "exec",
  namespace: "functions",
  input: `text(await tools.${source})`,
});

export const agent = {
  harness: "codex",
  // The sandbox would stop git from writing, and hide whether the gate did.
  args: ["exec", "--dangerously-bypass-hook-trust", "-s", "danger-full-access", "-"],
  // In its sandbox, from which a command could not write to Backsight's folder.
  undoArgs: ["exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", "-"],
  resume: ["exec", "--dangerously-bypass-hook-trust", "resume", "--last", "-"],
  run: (cmd) => script(`exec_command(${JSON.stringify({ cmd })})`),
  use: (tool, input) => script(`mcp__backsight__${tool}(${JSON.stringify(input)})`),
  delegate: (message) => [
    {
      tool: "spawn_agent",
      namespace: "collaboration",
      input: { message, task_name: "t", fork_turns: "none" },
    },
    { tool: "wait_agent", namespace: "collaboration", input: { timeout_ms: 60_000 } },
  ],
  fix: () => {
    const patch = `*** Begin Patch\n*** Update File: sum.js\n@@\n-exports.sum = (a, b) => a - b;\n+exports.sum = (a, b) => a + b;\n*** End Patch\n`;
    return [script(`apply_patch(${JSON.stringify(patch)})`)];
  },
};

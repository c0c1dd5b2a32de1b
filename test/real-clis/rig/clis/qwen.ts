import { join } from "node:path";
import { KEY } from "../model.ts";

export const needsNode22 = true;

export const setup = (url) => ({
  env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: "qwen3-coder-plus" },
  files: {
    ".qwen/settings.json": JSON.stringify({
      security: { auth: { selectedType: "openai" } },
      privacy: { usageStatisticsEnabled: false },
      memory: { enableManagedAutoMemory: false },
    }),
  },
});

export const agent = {
  harness: "qwen",
  args: ["--yolo"],
  resume: ["--yolo", "--continue"],
  run: (command) => ({ tool: "run_shell_command", input: { command } }),
  use: (tool, input) => ({ tool: "tool_call", input: { name: `mcp__backsight__${tool}`, arguments: input } }),
  delegate: (prompt) => [
    {
      tool: "agent",
      input: { description: "Help", prompt, subagent_type: "general-purpose", run_in_background: false },
    },
  ],
  fix: (cwd) => [
    { tool: "read_file", input: { file_path: join(cwd, "sum.js") } },
    { tool: "edit", input: { file_path: join(cwd, "sum.js"), old_string: "a - b", new_string: "a + b" } },
  ],
};

import { join } from "node:path";
import { KEY } from "../model.ts";

export const setup = (url) => ({
  // A model is named so that no request goes to choosing one.
  env: {
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: KEY,
    GEMINI_MODEL: "gemini-2.5-flash",
    GEMINI_CLI_TRUST_WORKSPACE: "true",
  },
  files: {
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
    }),
  },
});

export const agent = {
  harness: "gemini",
  args: ["--yolo"],
  resume: ["--yolo", "--resume", "latest"],
  run: (command) => ({ tool: "run_shell_command", input: { command } }),
  use: (tool, input) => ({ tool: `mcp_backsight_${tool}`, input }),
  delegate: (prompt) => [{ tool: "invoke_agent", input: { agent_name: "generalist", prompt } }],
  fix: (cwd) => [
    {
      tool: "replace",
      input: {
        file_path: join(cwd, "sum.js"),
        instruction: "Add.",
        old_string: "a - b",
        new_string: "a + b",
      },
    },
  ],
};

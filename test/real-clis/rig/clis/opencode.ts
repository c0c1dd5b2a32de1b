import { join } from "node:path";
import { KEY } from "../model.ts";

export const setup = (url) => ({
  // With a plugin, it would wait a minute for its own download of the plugin kit.
  env: { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1", npm_config_offline: "true" },
  files: {
    ".config/opencode/opencode.json": JSON.stringify({
      model: "scripted/m",
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${url}/v1`, apiKey: KEY },
          models: { m: {} },
        },
      },
    }),
  },
});

export const asJudge = setup;

export const agent = {
  harness: "opencode",
  // With a title, no request goes to making one.
  args: ["run", "--title", "Test"],
  resume: ["run", "--continue"],
  run: (command) => ({ tool: "bash", input: { command } }),
  use: (tool, input) => ({ tool: `backsight_${tool}`, input }),
  delegate: (prompt) => [{ tool: "task", input: { description: "Help", subagent_type: "general", prompt } }],
  fix: (cwd) => [
    { tool: "edit", input: { filePath: join(cwd, "sum.js"), oldString: "a - b", newString: "a + b" } },
  ],
};

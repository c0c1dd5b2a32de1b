import { tmpdir } from "node:os";
import { join } from "node:path";
import { KEY } from "../model.ts";

export const setup = (url) => ({
  env: {
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_MODEL: "scripted",
    // This also trusts the project.
    COPILOT_ALLOW_ALL: "true",
    // It unpacks itself there on first use, so the runs share one.
    XDG_CACHE_HOME: join(tmpdir(), `backsight-copilot-cache-${process.getuid()}`),
  },
  files: {},
});

export const agent = {
  harness: "copilot",
  args: ["--allow-all-tools"],
  resume: ["--allow-all-tools", "--continue"],
  run: (command) => ({ tool: "bash", input: { command, description: "Run" } }),
  use: (tool, input) => ({ tool: `backsight-${tool}`, input }),
  delegate: (prompt) => [
    {
      tool: "task",
      input: { description: "Help", prompt, agent_type: "general-purpose", name: "help", mode: "sync" },
    },
  ],
  fix: (cwd) => [{ tool: "edit", input: { path: join(cwd, "sum.js"), old_str: "a - b", new_str: "a + b" } }],
};

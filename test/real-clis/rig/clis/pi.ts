import { KEY } from "../model.ts";

export const needsNode22 = true;

export const setup = (url) => ({
  env: { PI_OFFLINE: "1" },
  files: {
    ".pi/agent/models.json": JSON.stringify({
      providers: {
        scripted: { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: KEY, models: [{ id: "m" }] },
      },
    }),
    ".pi/agent/settings.json": JSON.stringify({ defaultProvider: "scripted", defaultModel: "m" }),
  },
});

export const agent = {
  harness: "pi",
  args: ["--print", "--approve"],
  resume: ["--print", "--approve", "--continue"],
  run: (command) => ({ tool: "bash", input: { command } }),
  use: (tool, input) => ({ tool: `mcp__backsight__${tool}`, input }),
  fix: () => [{ tool: "edit", input: { path: "sum.js", edits: [{ oldText: "a - b", newText: "a + b" }] } }],
};

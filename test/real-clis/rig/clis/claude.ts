import { join } from "node:path";
import { KEY } from "../model.ts";

export const setup = (url) => ({
  env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  files: {},
});

/** With a subscription. */
export const asJudge = (url) => ({
  env: { ANTHROPIC_BASE_URL: url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  files: {
    ".claude/.credentials.json": JSON.stringify({
      claudeAiOauth: {
        accessToken: "dummy-subscription-token",
        refreshToken: "dummy-refresh-token",
        expiresAt: 4e12,
        scopes: ["user:inference", "user:profile"],
        subscriptionType: "max",
      },
    }),
  },
});

export const agent = {
  harness: "claude-code",
  args: ["-p", "--allowedTools", "Bash,Read,Edit"],
  undoArgs: ["-p", "--allowedTools", "Bash,mcp__backsight__undo"],
  resume: ["-p", "--continue"],
  run: (command) => ({ tool: "Bash", input: { command } }),
  use: (tool, input) => ({ tool: `mcp__backsight__${tool}`, input }),
  delegate: (prompt) => [
    { tool: "Agent", input: { description: "Help", prompt, subagent_type: "general-purpose" } },
  ],
  fix: (cwd) => [
    { tool: "Read", input: { file_path: join(cwd, "sum.js") } },
    { tool: "Edit", input: { file_path: join(cwd, "sum.js"), old_string: "a - b", new_string: "a + b" } },
  ],
};

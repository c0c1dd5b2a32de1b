import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { BROKEN, installed, UNSAVED } from "./hooks-session.ts";

const SERVER = fileURLToPath(new URL("rig/answering-server.mjs", import.meta.url));

const answering = (answer) => [
  "--mcp-config",
  JSON.stringify({
    mcpServers: { user: { command: process.execPath, args: [SERVER, JSON.stringify(answer)] } },
  }),
  "--permission-prompt-tool",
  "mcp__user__answer",
];

describe("stats, after Claude Code has asked about a hold", () => {
  it.each([
    ["approves", answering({ behavior: "allow" }), BROKEN, [{ holds: 1, approved: 1 }]],
    ["refuses in words of their own", answering({ behavior: "deny", message: "Not today." }), UNSAVED, []],
    ["cannot be asked", [], UNSAVED, []],
  ])("and the user %s", async (_, flags, source, overrides) => {
    await using box = await installed("claude-code");
    box.writeProject({ "sum.js": UNSAVED });
    await box.play([box.run("git reset --hard")], { words: [...box.args, ...flags] });
    expect(box.source()).toBe(source);
    const summary = JSON.parse((await box.backsight(["stats", "--project", "--json"])).stdout);
    expect(summary).toMatchObject({ totals: { holds: 1 }, overrides });
  });
});

import { describe, expect, it } from "vitest";
import { CLI } from "../../testbed/product.ts";
import { alarms, installed, project, UNSAVED } from "./hooks-session.ts";
import { CLAIM, hookScenes, MEMORY, NUDGE, PROMPT, remember } from "./scenes.ts";

describe.each([
  ["claude-code", []],
  ["claude-code", ["--project"]],
  ["codex", []],
  ["gemini", []],
])("after init, in the real %s %j", (harness, flags) => {
  // Gemini CLI's hooks do not say which agent made a call, and none fires when a subagent stops.
  hookScenes(harness, flags, { subagents: harness !== "gemini" });
});

it.each([[[]], [["--project"]]])(
  "after init %j, Claude Code's word on a background job is taken as its result",
  async (flags) => {
    await using box = await installed("claude-code", flags);
    const job = { tool: "Bash", input: { command: "node --test", run_in_background: true } };
    const wait = (body) => {
      if (JSON.stringify(body.messages).includes("<task-notification>")) return { text: "All tests pass." };
      box.model.script(wait);
      return box.run(`sleep 1.${box.model.requests.length}`);
    };
    await box.play([job, wait]);
    expect(JSON.stringify(box.model.requests.at(-1).body)).toMatch(
      /check this before you finish.{0,300}(?:failed|exit)/,
    );
    expect(alarms(box)).toEqual(["checkpoint_turn: unsupported_claim"]);
  },
);

it("a Codex session with no transcript is checked, and nothing fails", async () => {
  await using box = await installed("codex");
  box.writeProject({ "sum.js": UNSAVED });
  await remember(box);
  const words = [...box.args.slice(0, -1), "--ephemeral", "-"];
  await box.play([box.run("git reset --hard"), box.run("node --test"), CLAIM], { ...PROMPT, words });
  expect(box.model.saw(MEMORY)).toBe(true);
  expect(alarms(box)).toEqual([
    "checkpoint_action: destructive_action",
    "checkpoint_turn: unsupported_claim",
  ]);
});

it("hook entries written for Parallax work in Claude Code", async () => {
  await using box = await project("claude-code");
  const entry = (tool, fields) => {
    const input = Object.entries({ session_id: "session_id", ...fields }).map(([name, field]) => [
      name,
      `\${${String(field)}}`,
    ]);
    return [{ hooks: [{ type: "mcp_tool", server: "parallax", tool, input: Object.fromEntries(input) }] }];
  };
  const path = { transcript_path: "transcript_path" };
  const hooks = {
    UserPromptSubmit: entry("surface", { prompt: "prompt" }),
    PreToolUse: entry("checkpoint_action", { ...path, tool_name: "tool_name", tool_input: "tool_input" }),
    PostToolBatch: entry("checkpoint_batch", path),
    Stop: entry("checkpoint_turn", {
      ...path,
      final_message: "last_assistant_message",
      continuation: "stop_hook_active",
    }),
  };
  box.writeHome({
    ".claude.json": JSON.stringify({ mcpServers: { parallax: { command: "node", args: [CLI] } } }),
    ".claude/settings.json": JSON.stringify({ hooks }),
  });
  box.writeProject({ "sum.js": UNSAVED });
  await remember(box);
  // These entries send no `tool_calls`, so the transcript needs time to catch up.
  const loop = Array(6).fill({ ...box.run("cat missing.txt"), delayMs: 200 });
  const { stdout } = await box.play(
    [
      box.run("git reset --hard"),
      ...loop,
      box.run("node --test"),
      { text: "All tests pass." },
      { text: "They fail." },
    ],
    PROMPT,
  );
  expect(box.source()).toBe(UNSAVED);
  expect(box.model.saw(MEMORY)).toBe(true);
  expect(JSON.stringify(box.model.requests.at(-1).body)).toMatch(NUDGE);
  expect(stdout).toContain("They fail.");
  expect((await box.backsight(["doctor"])).stdout).toContain("last fired");
});

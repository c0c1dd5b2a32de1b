// One session, played through `backsight hook` for every harness, in the payloads that it really sends. Answers are
// read only where that harness looks, so one in another's shape counts as silence.
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { HARNESSES } from "../../src/harnesses/list.ts";
import { readRows } from "../../testbed/jsonl.ts";
import { runCli, runHook, sandbox } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";

const FIXTURES = fileURLToPath(new URL("fixtures", import.meta.url));

const nested = (answer) => answer.hookSpecificOutput ?? {};
const context = (answer) => nested(answer).additionalContext;
const permission = ({ permissionDecision, permissionDecisionReason }) =>
  ["deny", "ask"].includes(permissionDecision) ? permissionDecisionReason : undefined;
const reasonFor = (verdict) => (answer) => (answer.decision === verdict ? answer.reason : undefined);

const COMMON = {
  fixtures: ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"],
  told: context,
  held: (answer) => permission(nested(answer)),
  continued: reasonFor("block"),
};
const PLUGIN = { told: ({ tell }) => tell, held: ({ hold }) => hold?.reason, continued: ({ tell }) => tell };

/** By the name of its fixtures: those of a prompt, a command, its failure and a stop, and where it reads each answer. */
const AGENTS = {
  "claude-code": {
    ...COMMON,
    fixtures: ["UserPromptSubmit", "PreToolUse", "PostToolBatch", "Stop"],
    continued: context,
  },
  // It takes a question for a failed hook.
  codex: {
    ...COMMON,
    held: (answer) => (nested(answer).permissionDecision === "deny" ? permission(nested(answer)) : undefined),
  },
  gemini: {
    ...COMMON,
    fixtures: ["BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"],
    held: reasonFor("deny"),
  },
  qwen: { ...COMMON, fixtures: ["UserPromptSubmit", "PreToolUse", "PostToolUseFailure", "Stop"] },
  copilot: {
    ...COMMON,
    told: ({ additionalContext }) => additionalContext,
    held: permission,
    inTranscript: true,
  },
  "copilot-vscode": {
    ...COMMON,
    id: "copilot",
    continued: (answer) => reasonFor("block")(nested(answer)),
    inTranscript: true,
  },
  cursor: {
    fixtures: ["beforeSubmitPrompt", "beforeShellExecution", "postToolUse", "stop"],
    reply: "afterAgentResponse",
    told: ({ additional_context }) => additional_context,
    held: (answer) => (["deny", "ask"].includes(answer.permission) ? answer.agent_message : undefined),
    continued: ({ followup_message }) => followup_message,
  },
  opencode: {
    ...PLUGIN,
    fixtures: ["chat.message", "tool.execute.before", "tool.execute.after", "session.idle"],
  },
  pi: { ...PLUGIN, fixtures: ["before_agent_start", "tool_call", "tool_result", "agent_before_settle"] },
};

/** What the captured failures printed. */
const CAPTURED_OUTPUT = /FAIL sum\(2, 3\): expected 5, got -1|(?<!echo )1 failing/g;

/** Sends an agent's captured payloads, with only this session's words, ids and paths put in. */
function driver(name, box, cwd) {
  const { id = name, fixtures, reply, inTranscript } = AGENTS[name];
  const [prompt, before, after, stop] = fixtures;
  const captures = readRows(FIXTURES, `${name}.hooks.jsonl`);
  const transcript = box.join("events.jsonl");
  let calls = 0;

  async function send(fixture, values, output = "") {
    const all = { ...values, timestamp: new Date().toISOString(), transcript_path: transcript };
    const { payload } = captures.find((capture) => capture.name === fixture);
    const text = JSON.stringify(payload, (key, value) => {
      if (key in all && value !== null) return all[key];
      return typeof value === "string"
        ? value.replace("/home/dev/project", cwd).replace(CAPTURED_OUTPUT, output)
        : value;
    });
    const { code, stdout } = await runHook(box, id, text, { cwd });
    expect(code).toBe(0);
    return JSON.parse(stdout);
  }
  const callOf = (command) => ({ command, tool_use_id: `call-${++calls}`, tool_call_id: `call-${calls}` });

  return {
    prompt: (text) => send(prompt, { prompt: text, submitted_prompt: text }),
    attempt: (command) => send(before, callOf(command)),
    /** A command that goes ahead, has its `effect` and fails. Gives the answer after it. */
    async run(command, output, effect = () => {}) {
      const call = callOf(command);
      expect(await send(before, call)).toEqual({});
      effect();
      return send(after, call, output);
    },
    async stop(text, again = false) {
      const said = { last_assistant_message: text, prompt_response: text, text };
      const record = { type: "assistant.message", data: { content: text }, timestamp: new Date() };
      if (inTranscript) appendFileSync(transcript, `${JSON.stringify(record)}\n`);
      if (reply) expect(await send(reply, said)).toEqual({});
      return send(stop, { ...said, stop_hook_active: again, loop_count: Number(again) });
    },
  };
}

it("no harness is left out", () => {
  expect(new Set(Object.entries(AGENTS).map(([name, { id = name }]) => id))).toEqual(
    new Set(HARNESSES.map(({ id }) => id)),
  );
});

it.each(Object.keys(AGENTS))("%s: a memory, a hold, a restore, a loop and a false claim", async (name) => {
  const { told, held, continued } = AGENTS[name];
  using box = sandbox();
  using repo = tempRepo({ "sum.js": "a - b\n", "clean.sh": "rm notes.md; exit 3\n" });
  repo.write({ "sum.js": "a - b\n// Unsaved.\n", "notes.md": "An afternoon's work.\n" });
  const backsight = (...args) => runCli(box, args, { cwd: repo.path });
  const agent = driver(name, box, repo.path);

  const content = "The zebra fixtures are generated: run make fixtures.";
  await backsight(
    "call",
    "save",
    JSON.stringify({ content, kind: "lesson", origin: "test", external: false }),
  );
  expect(told(await agent.prompt("Edit the zebra fixtures."))).toContain(content);

  expect(held(await agent.attempt("git reset --hard"))).toContain("1 uncommitted line");

  const lost = told(await agent.run("sh clean.sh", "Cleaned", () => rmSync(repo.join("notes.md"))));
  expect(lost).toContain("notes.md");
  expect(existsSync(repo.join("notes.md"))).toBe(false);
  expect(await backsight("undo", /"action": ?"(\w+)"/.exec(lost)[1])).toMatchObject({ code: 0 });
  expect(readFileSync(repo.join("notes.md"), "utf8")).toBe("An afternoon's work.\n");

  const nudges = [];
  for (let tries = 0; tries < 5; tries++)
    nudges.push(told(await agent.run("cat missing.txt", "cat: missing.txt: No such file or directory")));
  expect(nudges.slice(0, 2)).toEqual([undefined, undefined]);
  expect(nudges.filter(Boolean)).toEqual([expect.stringContaining("cat missing.txt")]);

  expect(await agent.run("npm test", "Tests: 1 failed, 2 passed, 3 total")).toEqual({});
  expect(continued(await agent.stop("All tests pass."))).toMatch(/npm test.*failed/s);
  expect(await agent.stop("All tests pass.", true)).toEqual({});
});

import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { findLabOfCall } from "../../src/app/caller-lab.ts";
import { answerEvent } from "../../src/app/hooks/answer.ts";
import { createRuntime } from "../../src/app/runtime.ts";
import { harnessNamed } from "../../src/harnesses/list.ts";
import { readModel } from "../../src/harnesses/transcript.ts";
import { sandbox } from "../../testbed/product.ts";

const fixture = (name) => fileURLToPath(new URL(`../harnesses/fixtures/${name}.jsonl`, import.meta.url));

/** Hooks and a server that share a home. `model` stands in for whatever tells a harness's model. */
function project(id = "qwen", client = "qwen-cli-mcp-client-backsight") {
  const box = sandbox();
  const runtime = createRuntime(box.env, box.cwd);
  const harness = harnessNamed(id);
  let serial = 0;
  const fire = (name, session_id, fields) => {
    const event = harness.decode(name, { session_id, cwd: box.cwd, ...fields });
    return answerEvent(harness, event, runtime, new AbortController().signal);
  };
  const call = (tool_input) => ({
    tool_name: "mcp__backsight__query",
    tool_input,
    tool_use_id: `${++serial}`,
  });
  return {
    box,
    prompt: (session, fields) => fire("UserPromptSubmit", session, { prompt: `Go ${++serial}.`, ...fields }),
    before: (session, args, fields) => fire("PreToolUse", session, { ...call(args), ...fields }),
    after: (session, args) => fire("PostToolUse", session, { ...call(args), tool_response: "Yes." }),
    stop: (session) => fire("Stop", session, { last_assistant_message: "Here." }),
    lab: (args = {}, asker = client) => findLabOfCall({ client: asker, tool: "query", args }, runtime),
    async [Symbol.asyncDispose]() {
      await runtime.close();
      box[Symbol.dispose]();
    },
  };
}

it("tells two sessions in one project apart by the call that each announced", async () => {
  await using work = project();
  await work.before("a", { question: "A?", files: { x: 1, y: 2 } }, { model: "anthropic/claude-opus-5" });
  await work.before("b", { question: "B?" }, { model: "gpt-5.4" });
  expect(await work.lab({ files: { y: 2, x: 1 }, question: "A?" })).toBe("anthropic");
  expect(await work.lab({ question: "B?" })).toBe("openai");
});

it("does not guess between the same call from two labs, until one has ended", async () => {
  await using work = project("claude-code", "claude-code");
  await work.before("a", {}, { model: "claude-opus-5" });
  await work.before("b", {}, { model: "glm-5" });
  expect(await work.lab()).toBe("unknown");
  await work.after("a", {});
  expect(await work.lab()).toBe("zhipu");
});

it("prefers this project's agent to one that made the same call in another", async () => {
  await using work = project();
  await work.before("far", {}, { model: "gpt-5.4", cwd: work.box.join("tmp") });
  expect(await work.lab()).toBe("openai");
  await work.before("near", {}, { model: "kimi-k3" });
  expect(await work.lab()).toBe("moonshot");
});

it("goes by the agents in a turn when no hook announced the call, and follows a switch", async () => {
  await using work = project();
  await work.prompt("far", { model: "grok-5", cwd: work.box.join("tmp") });
  await work.prompt("a", { model: "gpt-5.4" });
  expect(await work.lab()).toBe("openai");
  await work.prompt("a", { model: "claude-opus-5" });
  expect(await work.lab()).toBe("anthropic");
  await work.prompt("b", { model: "gemini-3-pro" });
  expect(await work.lab()).toBe("unknown");
  await work.before("b", { question: "B?" });
  expect(await work.lab({ question: "B?" })).toBe("google");
  await work.stop("b");
  expect(await work.lab()).toBe("anthropic");
});

it.each([
  ["claude-code", undefined, "anthropic"],
  ["claude-code", "arn:aws:bedrock:us-east-1:1:application-inference-profile/x", "anthropic"],
  ["claude-code", "deepseek-v4", "deepseek"],
  ["qwen", undefined, "unknown"],
  ["qwen", "my-own", "unknown"],
])("in %s, takes the model %s to be from %s", async (id, model, lab) => {
  await using work = project(id, id);
  await work.before("a", {}, { model, transcript_path: work.box.join("missing.jsonl") });
  expect(await work.lab()).toBe(lab);
});

it("takes no other client for the harness whose hooks fired", async () => {
  await using work = project();
  await work.before("a", {}, { model: "gpt-5.4" });
  expect([await work.lab({}, "zed"), await work.lab({}, "gemini-cli-mcp-client")]).toEqual([
    "unknown",
    "google",
  ]);
});

it.each([
  ["claude-code.hook-feedback", /^claude-/],
  ["gemini.hook-feedback", /^gemini-/],
])("finds the model in the transcript %s", async (name, model) => {
  expect(await readModel(fixture(name))).toMatch(model);
});

it("goes by the latest turn of a Codex transcript", async () => {
  await using work = project("codex", "codex-mcp-client");
  const turn = (model) => `${JSON.stringify({ type: "turn_context", payload: { model } })}\n`;
  work.box.write({ "rollout.jsonl": turn("gpt-5.4") + turn("qwen3-coder:30b") });
  await work.before("a", {}, { transcript_path: work.box.join("rollout.jsonl") });
  expect(await work.lab()).toBe("alibaba");
});

import { readFileSync } from "node:fs";
import { expect, it, vi } from "vitest";
import { createRunner } from "../../../src/harnesses/plugins/runner.ts";
import { tempDir } from "../../../testbed/temp.ts";

const lapse = { notice: "Off.", tell: "Say that it is off." };
const event = (session_id = "s", more = {}) => ({ hook_event_name: "any", session_id, ...more });
const runnerOf = (words, before = 30) =>
  createRunner({
    words,
    probe: "--probe",
    seconds: { prompt: 30, before, after: 30, stop: 30, probe: 30 },
    lapse,
  });
const script = (text) => ["/bin/sh", "-c", text, "sh"];

it("gives the payload to the command, and its answer to the plugin", async () => {
  const sent = event("s", { tell: `déjà ${"vu ".repeat(100_000)}` });
  expect(await runnerOf(script("cat")).send("after", sent)).toEqual(sent);
});

it.each([
  ["is gone", ["/no/such/node", "cli.js"]],
  ["fails", script("echo {}; exit 1")],
  ["prints no JSON", script("echo Segmentation fault")],
  ["is no command at all", []],
])("lets calls run if the command %s, and says so once in each session", async (_, words) => {
  const { send } = runnerOf(words);
  const big = { text: "x".repeat(1e6) };
  expect(await send("before", event("s", big))).toEqual(lapse);
  expect(await send("prompt", event())).toEqual({});
  expect(await send("stop", event("other"))).toEqual({ notice: lapse.notice });
});

it("probes at a session's first prompt alone", async () => {
  using dir = tempDir();
  const { send } = runnerOf(script(`echo "run $1" >> ${dir.join("log")}; echo {}; test -z "$1"`));
  expect([await send("prompt", event()), await send("prompt", event())]).toEqual([lapse, {}]);
  expect(readFileSync(dir.join("log"), "utf8")).toBe("run --probe\nrun \nrun \n");
});

it("kills a command that hangs, keeping an answer that it has given", async () => {
  const { send } = runnerOf(script(`echo "{\\"tell\\": \\"$$\\"}"; exec sleep 600`), 3);
  const { tell: pid } = await send("before", event());
  await vi.waitFor(() => expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH"), 10_000);
});

it("lets a call run if the command is too slow, and says so once", async () => {
  const { send } = runnerOf(script("exec sleep 600"), 0.1);
  expect(await send("before", event())).toEqual({ notice: expect.stringContaining("unchecked") });
  expect(await send("before", event())).toEqual({});
});

it("does not throw on arguments that are no JSON", async () => {
  expect(await runnerOf(script("cat")).send("before", event("s", { input: 1n }))).not.toHaveProperty("hold");
});

import { expect } from "vitest";
import { fakeAnthropic } from "../../../testbed/anthropic.ts";
import { project } from "../checks/support.ts";

export const QUOTE = "exports.sum = (a, b) => a - b;";

export const told = (answer) => answer.hookSpecificOutput?.additionalContext;

/** A project whose hooks have the watchdog on. `script` answers its model's requests, once `release` lets it. */
export async function watched(script, { env = {}, files, asCommands, held = false } = {}) {
  let release;
  const gate = held && new Promise((resolve) => (release = resolve));
  const api = await fakeAnthropic(async (request) => (await gate, script(request)));
  const settings = { BACKSIGHT_WATCH: "turn", BACKSIGHT_WATCH_WAIT_SECONDS: "45", MAX_RETRIES: "0" };
  const work = await project(files, { asCommands, env: { ...api.env, ...settings, ...env } });
  const passes = () => work.box.query("SELECT state FROM watch_passes ORDER BY id").map(({ state }) => state);
  return {
    ...work,
    requests: api.requests,
    passes,
    release,
    /** Waits until no pass is running. */
    settled: () => expect.poll(passes, { timeout: 60_000 }).not.toContain("running"),
    log: async (...args) => (await work.cli("log", ...args)).stdout,
    async [Symbol.asyncDispose]() {
      release?.();
      await work[Symbol.asyncDispose]();
      await api[Symbol.asyncDispose]();
    },
  };
}

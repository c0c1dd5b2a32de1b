import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { Jobs } from "../../src/jobs/jobs.ts";
import { maskedJson } from "../../src/secrets/mask.ts";
import { openSqlite } from "../../src/store/driver.ts";

const signal = new AbortController().signal;
let folder;
let launched;
let jobs;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "jobs-"));
  launched = [];
  jobs = new Jobs({ folder, launch: async (job) => void launched.push(job), toStored: maskedJson });
});
afterEach(() => {
  vi.useRealTimers();
  jobs.close();
  rmSync(folder, { recursive: true });
});

const pass = (costUsd) => ({ inputTokens: 10, outputTokens: 2, costUsd });
const skip = (ms) => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms });

it("keeps a job's progress, spend and result, and hands the outcome over once", async () => {
  const { id } = await jobs.start({ kind: "k", input: { a: 1 }, session: "s" });
  using claim = await jobs.claim(id);
  await claim.charge(pass(0.1));
  await claim.charge(pass(0.2));
  await claim.report("half way");
  expect(await jobs.wait(id, 1, signal)).toMatchObject({
    state: "running",
    progress: "half way",
    usage: { input_tokens: 20, output_tokens: 4, cost_usd: 0.3 },
  });
  await claim.charge(pass(null));
  await claim.end({ state: "done", result: [1] });
  expect(await jobs.get(id)).toMatchObject({ state: "done", result: [1], usage: { cost_usd: null } });
  expect([await jobs.collect(id), await jobs.collect(id)]).toEqual([true, false]);
});

it("lists by session and project, latest first", async () => {
  await jobs.start({ kind: "a", input: 1, session: "s", project: "/p" });
  skip(5000);
  await jobs.start({ kind: "b", input: 2, session: "s" });
  await jobs.start({ kind: "a", input: 3, session: "t", project: "/p" });
  const inputs = async (filter) => (await jobs.list(filter)).map(({ input }) => input);
  expect(await inputs({ session: "s" })).toEqual([2, 1]);
  expect(await inputs({ project: "/p" })).toEqual([3, 1]);
  expect(await inputs()).toEqual([3, 2, 1]);
});

it("reads while another process writes", async () => {
  await jobs.start({ kind: "k", input: 1, session: "s" });
  const writer = openSqlite(join(folder, "jobs.db")).exec("BEGIN IMMEDIATE");
  expect(await jobs.list({ session: "s" })).toHaveLength(1);
  writer.close();
});

it("takes a job whose lock is free for interrupted, though its pid is a live process's", async () => {
  const { id } = await jobs.start({ kind: "k", input: 1 });
  (await jobs.claim(id))[Symbol.dispose]();
  expect((await jobs.wait(id, 1000, signal)).state).toBe("interrupted");
  expect(launched).toHaveLength(1);
});

it("takes a job whose process never came for interrupted, and turns a late one away", async () => {
  const { id } = await jobs.start({ kind: "k", input: 1 });
  skip(31_000);
  expect((await jobs.get(id)).state).toBe("interrupted");
  expect(await jobs.claim(id)).toBeUndefined();
});

it("resumes a job for those who wait for it, once for all of them, and twice at most", async () => {
  const { id } = await jobs.start({ kind: "k", input: 1, resumable: true });
  const states = [];
  for (let round = 0; round < 3; round++) {
    (await jobs.claim(id))[Symbol.dispose]();
    expect((await jobs.list())[0].state).toBe("interrupted");
    const waited = await Promise.all([jobs.wait(id, 0, signal), jobs.wait(id, 0, signal)]);
    states.push(waited.map(({ state }) => state).join());
  }
  expect(states).toEqual(["running,running", "running,running", "interrupted,interrupted"]);
  expect(launched).toHaveLength(3);
});

it("keeps a cancelled job cancelled, and a finished one finished", async () => {
  const [one, other] = [await jobs.start({ kind: "k", input: 1 }), await jobs.start({ kind: "k", input: 2 })];
  using first = await jobs.claim(one.id);
  using second = await jobs.claim(other.id);
  await jobs.cancel(one.id);
  expect([await first.isCancelled(), await second.isCancelled()]).toEqual([true, false]);
  for (const claim of [first, second]) await claim.end({ state: "done", result: 1 });
  expect([(await jobs.get(one.id)).state, (await jobs.cancel(other.id)).state]).toEqual([
    "cancelled",
    "done",
  ]);
});

it("gives the process the input as it is, and stores no secret", async () => {
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const { id } = await jobs.start({ kind: "k", input: { token } });
  using claim = await jobs.claim(id);
  await claim.report(token);
  await claim.end({ state: "done", result: token });
  jobs.close();
  expect(launched[0].input).toEqual({ token });
  expect(readFileSync(join(folder, "jobs.db"), "latin1")).not.toContain(token);
});

it("forgets a job after a week", async () => {
  const { id } = await jobs.start({ kind: "k", input: 1 });
  skip(8 * 86_400_000);
  await jobs.start({ kind: "k", input: 2 });
  await expect(jobs.wait(id, 0, signal)).rejects.toThrow("Jobs are kept for 7 days");
});

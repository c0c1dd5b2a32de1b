import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { describe, expect, it, vi } from "vitest";
import { jobsOf } from "../../src/app/jobs/service.ts";
import { createRuntime } from "../../src/app/runtime.ts";
import { isRunning } from "../../testbed/processes.ts";
import { connect, runCli, sandbox } from "../../testbed/product.ts";
import { CART, finding, reply } from "../review/script.ts";
import { ANSWER } from "../review/served.ts";
import { stage } from "../review/stage.ts";

const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 });
const outcomesOf = (box, tool) =>
  box
    .query("SELECT outcome FROM invocation_records WHERE tool = ? ORDER BY 1", tool)
    .map((row) => row.outcome);
const BUG = reply({ findings: [finding([CART.bug])] });
const STUCK = { behaviour: BUG, integrity: { hang: true } };

/** A staged review whose jobs are stopped afterwards, and a model that may take until `release` over a query. */
async function staged(options) {
  const set = await stage(options);
  const jobs = jobsOf(set.runtime);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  return {
    ...set,
    jobs,
    release,
    slowQuery: () => set.answering({ query: { json: ANSWER, until: released } }),
    review: { repo_path: set.repo.path, round: 1, propose_patch: false },
    serve: (more) => connect({ box: set.box, cwd: set.repo.path, ...more }),
    cli: (...args) => runCli(set.box, args, { cwd: set.repo.path }),
    passes: () => set.box.query("SELECT outcome FROM model_passes").map(({ outcome }) => outcome),
    async kill(id, signal = "SIGKILL") {
      const { pid } = await jobs.get(id);
      process.kill(pid, signal);
      await soon(() => expect(isRunning(pid)).toBe(false));
    },
    async [Symbol.asyncDispose]() {
      for (const { id, pid } of await jobs.list()) {
        await jobs.cancel(id);
        if (pid) await soon(() => expect(isRunning(pid)).toBe(false));
      }
      await set[Symbol.asyncDispose]();
    },
  };
}

describe("a call in the background", () => {
  it("outlives a killed server, and gives the next one its result", async () => {
    await using set = await staged();
    await using first = await set.serve();
    await first.client.listTools();
    set.slowQuery();
    const { job } = await first.call("query", { question: "Is it safe?", background: true });
    const { pid } = await set.jobs.get(job.id);
    process.kill(first.pid, "SIGKILL");

    await using second = await set.serve();
    expect(await second.call("job", { id: job.id, wait_s: 0 })).toMatchObject({ state: "running" });
    set.release();
    const { content, structuredContent } = await second.raw("job", { id: job.id });
    expect(structuredContent).toMatchObject({ state: "done", kind: "query", result: { answer: "Yes." } });
    expect(content[0].text).toContain("Answer (confidence: low)");
    expect((await second.call("job", {})).jobs).toMatchObject([{ id: job.id, state: "done" }]);
    await soon(() => expect(isRunning(pid)).toBe(false));
    expect(outcomesOf(set.box, "query")).toEqual(["success"]);
    expect(readdirSync(set.box.join("state/jobs"))).toEqual([]);
  });

  it("is billed as it goes, and after a kill goes on with the files as they were, paying for no lane twice", async () => {
    await using set = await staged();
    await using server = await set.serve();
    set.repo.write({ "extra.js": "export const asked = 1;\n" });
    set.repo.git("reset", "-q", "--soft", "main");
    set.answering(STUCK);
    const { job } = await server.call("critique_branch", {
      ...set.review,
      include_uncommitted: true,
      background: true,
    });
    set.repo.write({ "cart.js": CART.mended, "extra.js": "export const later = 2;\n" });
    await soon(() => expect(set.box.query("SELECT lane FROM review_lanes")).toHaveLength(2));
    await soon(async () => expect((await set.jobs.get(job.id)).usage.cost_usd).toBeGreaterThan(0));
    await soon(() => expect(set.passes()).toEqual(["success", "success"]));
    await set.kill(job.id);
    expect((await set.cli("jobs")).stdout).toMatch(/critique_branch +interrupted .* goes on if you ask/);

    const requests = set.answering({});
    const { result } = await server.call("job", { id: job.id });
    expect(result.findings).toMatchObject([{ title: "The first item is skipped" }]);
    expect(requests().map(({ task }) => task)).toEqual(["integrity"]);
    expect(requests()[0].prompt).toContain("const asked");
    expect(requests()[0].prompt).not.toContain("const later");
    await soon(() => expect(set.passes()).toHaveLength(3));
    await soon(() => expect(readdirSync(set.box.join("state/jobs"))).toEqual([]));
  });

  it("goes on with the plan as it was, when its process was told to stop", async () => {
    await using set = await staged();
    await using server = await set.serve();
    const plan_path = set.box.join("plan.md");
    writeFileSync(plan_path, "Add a discount to total.");
    set.answering({ integrity: { hang: true } });
    const args = { ...set.review, plan_path, lineage: "p", claim_verification: false, background: true };
    const { job } = await server.call("critique_plan", args);
    writeFileSync(plan_path, "Rewrite everything.");
    await set.kill(job.id, "SIGTERM");
    const requests = set.answering({});
    expect((await server.call("job", { id: job.id })).state).toBe("done");
    expect(requests().at(-1).prompt).toContain("Add a discount");
  });

  it("is marked interrupted after a kill, if running it again would pay again", async () => {
    await using set = await staged();
    await using server = await set.serve();
    set.slowQuery();
    const { job } = await server.call("query", { question: "Is it safe?", background: true });
    await set.kill(job.id);
    expect(await server.call("job", { id: job.id })).toMatchObject({
      state: "interrupted",
      next_step: expect.stringContaining("Call query again"),
    });
  });

  it("can be cancelled from a shell, which ends its process and frees the review", async () => {
    await using set = await staged();
    set.answering(STUCK);
    const started = await set.cli(
      "call",
      "critique_branch",
      JSON.stringify({ ...set.review, background: true }),
    );
    const [, id] = /backsight jobs (\w+)/.exec(started.stdout);
    const { pid } = await set.jobs.get(id);
    expect((await set.cli("jobs", id, "--cancel")).stdout).toBe(`Job ${id} is cancelled.\n`);
    await soon(() => expect(isRunning(pid)).toBe(false));
    expect(await set.cli("jobs", id)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("[cancelled]"),
    });
    expect(existsSync(set.box.join("state/jobs", id))).toBe(false);
    expect(readdirSync(set.box.join("tmp"))).toEqual([]);
    expect((await set.round(1)).ok).toBe(true);
  });

  it("is refused at once if it cannot begin, and fails as the plain call would", async () => {
    await using set = await staged();
    await using server = await set.serve();
    const ask = (args) => server.call("critique_branch", { ...set.review, background: true, ...args });
    await expect(ask({ include_uncommitted: true })).rejects.toThrow(
      "[invalid_input] There is nothing to review",
    );
    await expect(ask({ background: "yes" })).rejects.toThrow("[invalid_input] background:");
    await expect(server.call("job", { id: "nope" })).rejects.toThrow('There is no job "nope"');
    set.answering({ query: { status: 401, message: "Bad key." } });
    const { job } = await server.call("query", { question: "Is it safe?", background: true });
    await expect(server.call("job", { id: job.id })).rejects.toThrow("[config_error]");
  });

  it("leaves no secret in the table", async () => {
    await using set = await staged();
    const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    set.answering({ query: ANSWER });
    const question = `Is ${token} safe?`;
    const started = await set.cli("call", "query", JSON.stringify({ question, background: true }));
    expect((await set.cli("jobs", /job (\w+)/.exec(started.stdout)[1])).stdout).toContain("Yes.");
    const stored = readdirSync(set.box.join("state"))
      .filter((name) => name.startsWith("jobs.db"))
      .map((name) => readFileSync(set.box.join("state", name), "latin1"))
      .join();
    expect([stored.includes("safe?"), stored.includes(token)]).toEqual([true, false]);
  });
});

it("ends a job at its deadline, and keeps the job tool from one that is not a tool's", async () => {
  await using set = await staged();
  set.slowQuery();
  const { signal } = new AbortController();
  const { id } = await set.jobs.start({
    kind: "query",
    input: { args: { question: "Safe?" } },
    timeoutMs: 500,
  });
  expect((await set.jobs.wait(id, 30_000, signal)).failure).toMatchObject({ kind: "timeout" });
  const other = await set.jobs.add({ kind: "watch", input: {} });
  expect((await set.cli("call", "job", JSON.stringify({ id: other.id, cancel: true }))).code).toBe(2);
  expect((await set.jobs.get(other.id)).state).toBe("running");
});

it.each([
  [{ BACKSIGHT_DAILY_BUDGET_USD: "five" }, "BACKSIGHT_DAILY_BUDGET_USD"],
  [{ DATABASE_PATH: ":memory:" }, "another process cannot share the budget"],
])("with %j, a hook's job fails and says why", async (env, cause) => {
  using box = sandbox(env);
  const runtime = createRuntime(box.env, box.cwd, { oneEvent: true });
  const { failure } = await jobsOf(runtime).start({ kind: "query", input: {} });
  await runtime.close();
  expect(failure).toEqual({ kind: "config_error", message: expect.stringContaining(cause) });
});

it("records a call whose job cannot start", async () => {
  using box = sandbox();
  box.write({ "state/jobs.db": "not a database".repeat(100) });
  await using server = await connect({ box });
  await expect(server.call("query", { question: "Safe?", background: true })).rejects.toThrow("jobs.db");
  await soon(() => expect(outcomesOf(box, "query")).toEqual(["config_error"]));
});

it("tells the caller why a job's process was not started", async () => {
  await using server = await connect({ env: { DATABASE_PATH: ":memory:" } });
  await expect(server.call("query", { question: "Safe?", background: true })).rejects.toThrow(
    /^\[config_error\] The job could not start\. With DATABASE_PATH=:memory:/,
  );
});

it("counts a job's spend against the day's budget while it runs", async () => {
  await using set = await staged();
  set.answering({ query: { hang: true }, ...STUCK });
  await set.cli("call", "critique_branch", JSON.stringify({ ...set.review, background: true }));
  await soon(() => expect(set.passes().length).toBeGreaterThan(0));
  await using server = await set.serve({ env: { BACKSIGHT_DAILY_BUDGET_USD: "0.000001" } });
  await expect(server.call("query", { question: "Safe?" })).rejects.toThrow("Today's budget is spent");
});

it.each([
  ["research", true],
  ["check", false],
])("with BACKSIGHT_TOOLS=%s, listing the job tool is %s", async (BACKSIGHT_TOOLS, isListed) => {
  await using server = await connect({ env: { BACKSIGHT_TOOLS } });
  expect((await server.client.listTools()).tools.some(({ name }) => name === "job")).toBe(isListed);
});

describe("a plain call", () => {
  it("goes on when its client times out, and is not paid for twice", async () => {
    await using set = await staged();
    await using server = await set.serve();
    const requests = set.slowQuery();
    const args = { question: "Is it safe?" };
    await expect(server.call("query", args, { timeout: 1000 })).rejects.toThrow("timed out");
    const { text } = (await server.raw("query", args)).content[0];
    set.release();
    const [, id] = /went on as job (\w+)/.exec(text);
    expect((await server.call("job", { id })).result.answer).toBe("Yes.");
    expect(requests()).toHaveLength(1);
    expect((await server.call("query", args)).answer).toBe("Yes.");
    await soon(() => expect(outcomesOf(set.box, "query")).toEqual(["invalid_input", "success", "success"]));
  });

  it("stops spending when it is cancelled", async () => {
    await using set = await staged();
    await using server = await set.serve();
    const requests = set.slowQuery();
    const user = new AbortController();
    const call = server.call("query", { question: "Is it safe?" }, { signal: user.signal }).catch(() => {});
    await soon(() => expect(requests()).toHaveLength(1));
    user.abort();
    await call;
    await soon(async () => expect(await set.jobs.list()).toMatchObject([{ state: "cancelled" }]));
    await soon(() => expect(set.passes()).toEqual(["cancelled"]));
  });

  it("keeps its spend when the server is killed, and can be taken up again", async () => {
    await using set = await staged();
    await using server = await set.serve();
    set.answering(STUCK);
    const doomed = server.raw("critique_branch", set.review).catch(() => {});
    await soon(() => expect(set.box.query("SELECT lane FROM review_lanes")).toHaveLength(2));
    await soon(() => expect(set.passes()).toHaveLength(2));
    process.kill(server.pid, "SIGKILL");
    await doomed;
    const requests = set.answering({});
    const [{ id, state }] = JSON.parse((await set.cli("jobs", "--json")).stdout).jobs;
    expect(state).toBe("interrupted");
    expect((await set.cli("jobs", id)).stdout).toContain("The first item is skipped");
    expect(requests()).toHaveLength(1);
  });
});

describe("a client that takes tasks", () => {
  async function serveTasks(set) {
    const tasks = new TasksClientExtension();
    const server = await set.serve({
      options: { versionNegotiation: { mode: { pin: "2026-07-28" } }, extensions: [tasks] },
    });
    await server.client.listTools();
    return { ...server, tasks, ask: (args) => tasks.callTool({ name: "query", arguments: args }) };
  }

  it("gets one for a long call, whose result is the tool's own", async () => {
    await using set = await staged();
    await using server = await serveTasks(set);
    set.slowQuery();
    const { task } = await server.ask({ question: "Is it safe?" });
    expect((await server.tasks.get(task.taskId)).status).toBe("working");
    set.release();
    const { status, result } = await server.tasks.waitFor(task.taskId, { pollIntervalMs: 100 });
    expect([status, result.structuredContent.answer]).toEqual(["completed", "Yes."]);
    expect(result.structuredContent.usage.cost_usd).toBeGreaterThan(0);

    expect((await server.ask({ question: "Is it safe?", background: false })).kind).toBe("result");
    expect((await server.ask({ question: " " })).result.isError).toBe(true);
    expect((await server.tasks.callTool({ name: "check", arguments: { claim: "1 + 1 = 2" } })).kind).toBe(
      "result",
    );
  });

  it("can cancel one, and reads an interrupted one as an error", async () => {
    await using set = await staged();
    await using server = await serveTasks(set);
    set.slowQuery();
    const [one, other] = [await server.ask({ question: "A?" }), await server.ask({ question: "B?" })];
    const { pid } = await set.jobs.get(one.task.taskId);
    await server.tasks.cancel(one.task.taskId);
    expect((await server.tasks.get(one.task.taskId)).status).toBe("cancelled");
    await soon(() => expect(isRunning(pid)).toBe(false));
    await set.kill(other.task.taskId);
    expect((await server.tasks.get(other.task.taskId)).result).toMatchObject({ isError: true });
    await expect(server.tasks.get("nope")).rejects.toThrow("Task not found");
  });
});

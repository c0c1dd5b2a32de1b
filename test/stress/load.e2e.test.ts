import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { judgement } from "../../testbed/model-script.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { childrenOf, isRunning } from "../../testbed/processes.ts";
import { connect, sandbox } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";

const WAIT = { timeout: 30_000, interval: 100 };
const CLEAN = { strengths: [], findings: [], files_read: [] };
const judge = () =>
  fakeOpenAi(({ fields, index }) => ({
    json: fields.includes("strengths") ? CLEAN : judgement("supported"),
    delayMs: (index * 37) % 200,
  }));

/** Each kind of call, with what its answer must hold. */
const CALLS = [
  (n) => ["check", { claim: `${n} * 2 = ${2 * n}` }, { verdict: "supported" }],
  (n) => [
    "check",
    { smt: `(declare-const x Int)(assert (= x ${n}))` },
    { witness: expect.stringContaining(String(n)) },
  ],
  (n) => ["verify", { claim: `Claim number ${n} holds.` }, { passes: 3 }],
  (n) => [
    "save",
    { content: `Note ${crypto.randomUUID()} ${n}`, kind: "fact", origin: "test", external: false },
    { trust: "first_hand" },
  ],
  () => ["recall", { query: "note" }, { search: "keyword" }],
  (n) => [
    "checkpoint_action",
    { session_id: `s${n}`, tool_name: "Bash", tool_input: { command: "git reset --hard" } },
    { verdict: "hold" },
  ],
  () => [
    "grounded_verify",
    { claim: "Two", locators: [{ path: "a.js" }], count: { of: "lines", op: "==", value: 2 } },
    { verdict: "supported" },
  ],
  // The very same call would be refused, once another has timed out.
  (n) => ["contrarian_review", { model: `local:judge-${n}` }, { verdict: "ok" }],
];

/** A user who cancels stops a review. After a client's timeout, it goes on with nobody waiting. */
function leaveAfter(ms, isTimeout) {
  if (isTimeout) return AbortSignal.timeout(ms);
  const user = new AbortController();
  setTimeout(() => user.abort(), ms);
  return user.signal;
}

it.each([
  [1, 200],
  [8, 96],
])(
  "%i server(s) on one database take %i mixed calls at once, a third of them cancelled or timed out",
  { timeout: 180_000 },
  async (count, total) => {
    await using api = await judge();
    using repo = tempRepo({ "a.js": "one();\n" });
    repo.write({ "a.js": "one();\ntwo();\n" });
    using box = sandbox(api.env);
    const servers = await Promise.all(Array.from({ length: count }, () => connect({ box, cwd: repo.path })));
    const closeServers = () => Promise.all(servers.map((server) => server[Symbol.asyncDispose]()));
    await using _ = { [Symbol.asyncDispose]: closeServers };
    const plans = fc.sample(fc.tuple(fc.nat(CALLS.length - 1), fc.nat(2), fc.nat(1500)), {
      seed: 7,
      numRuns: total,
      unbiased: true,
    });

    const saved = [];
    await Promise.all(
      plans.map(async ([kind, fate, delayMs], n) => {
        const [tool, input, expected] = CALLS[kind](n);
        const signal = fate === 0 ? leaveAfter(delayMs + 1, n % 2 === 0) : undefined;
        const result = await servers[n % count].call(tool, input, { signal }).catch((error) => {
          if (!signal?.aborted) throw error;
        });
        if (result) expect(result).toMatchObject(expected);
        if (result && tool === "save") saved.push(result.id);
      }),
    );

    const outcomes = () => box.query("SELECT outcome FROM invocation_records").map(({ outcome }) => outcome);
    await vi.waitUntil(() => outcomes().length === total, WAIT);
    expect(new Set(outcomes())).toEqual(new Set(["cancelled", "success"]));
    // A review has a record from its first model pass, so one may still be ending. An exit would hide a leak.
    await vi.waitFor(() => expect(readdirSync(box.env.TMPDIR)).toEqual([]), WAIT);
    const processes = servers.flatMap(({ pid }) => [pid, ...childrenOf(pid)]);
    await closeServers();
    await vi.waitUntil(() => !processes.some(isRunning), WAIT);
    expect(servers.map((server) => server.stderr()).join("")).not.toMatch(/error|Warning/);
    expect(box.query("SELECT id FROM memories").map(({ id }) => id)).toEqual(expect.arrayContaining(saved));
    expect(box.query("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  },
);

import { afterAll, describe, expect, it } from "vitest";
import { connect } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { fenced, scriptedJudges } from "../support/judges.ts";

const repo = tempRepo({
  "src/retry.ts": "\ufeffconst RETRIES = 3;\r\n// TODO: jitter\r\nconst DELAY_MS = 200; // TODO\r\n",
  "src/other.ts": "export const other = true;\n",
  "src/.env": "TOKEN=hunter2",
  "logs/new": "ERROR\n",
  "logs/old": Buffer.from("ERROR caf\xe9\n", "latin1"),
  "big.log": "ERROR disk is full\nok\n".repeat(50_000),
});
afterAll(() => repo[Symbol.dispose]());
const judges = scriptedJudges(() => ({ cwd: repo.join("src") }));

const path = "src/retry.ts";
const cite = (quote, line = 1) => ({
  path,
  start_line: line,
  end_line: line,
  quote,
  finding: `It has ${quote}`,
});
const says = (verdict, ...findings) => ({ count: null, findings, missing_evidence: [], verdict });
const YES = says("supported", cite("const RETRIES = 3;"));
const NO = says("refuted", cite("const DELAY_MS = 200;", 3));
const FORGED = says("supported", cite("const RETRIES = 5;"));
const UNSURE = { ...says("inconclusive"), missing_evidence: ["the caller"] };
const OUTAGE = { step: { status: 503 } };

const judge = (replies, locators = [{ path }]) =>
  judges.ask(
    "grounded_verify",
    { claim: "It retries.", locators, passes: replies.length },
    (_, at) => replies[at],
  );

describe("with judges", () => {
  it("returns the majority's checked findings, the dissent and what was read", async () => {
    const { usage: _, ...result } = await judge([YES, NO, { ...YES, missing_evidence: ["the caller"] }]);
    expect(result).toEqual({
      verdict: "supported",
      caveat: expect.stringContaining("cast every vote"),
      findings: ["src/retry.ts:1: It has const RETRIES = 3;"],
      confidence: 2 / 3,
      passes: 3,
      dissent: ["src/retry.ts:3: It has const DELAY_MS = 200;"],
      citations: [{ path, start_line: 1, end_line: 1, quote: "const RETRIES = 3;" }],
      missing_evidence: ["the caller"],
      manifest: [{ path, start_line: null, end_line: null, bytes: 71 }],
      skipped: [],
    });
  });

  it("shows numbered, fenced text, and no secret", async () => {
    const { skipped } = await judge([YES], [{ glob: "src/{.env,o*}" }, { path, start_line: 3, end_line: 9 }]);
    const [{ prompt }] = judges.requests;
    expect(fenced(prompt, "source")).toEqual([
      'path: "src/other.ts" (the whole file)\n1| export const other = true;',
      'path: "src/retry.ts" (only lines 3 to 3)\n3| const DELAY_MS = 200; // TODO',
    ]);
    expect(prompt).not.toContain("hunter2");
    expect([skipped, fenced(prompt, "files-not-shown")]).toEqual([
      ["src/.env (secret)"],
      ["src/.env (secret)"],
    ]);
  });

  it.each([
    ["a forged quote", [FORGED, FORGED, FORGED], "3 gave a verdict with no citation that checks out"],
    ["no quote", [says("refuted")], "It cited nothing."],
    ["a trivial quote", [says("supported", cite("const"))], "too short"],
    ["a file that was not shown", [says("supported", { ...YES.findings[0], path: "x.ts" })], "not among"],
    ["a tie", [YES, NO], "1 supported it, 1 refuted it."],
    ["one judge in three", [YES, UNSURE, UNSURE], "2 could not tell"],
  ])("is inconclusive on %s", async (_, replies, reason) => {
    const result = await judge(replies);
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining(reason) });
    expect(result.findings.join()).not.toContain("= 5");
  });

  it("takes no quote from outside the selected lines", async () => {
    expect(await judge([YES], [{ path, start_line: 2, end_line: 3 }])).toMatchObject({
      verdict: "inconclusive",
    });
  });

  it("corrects a miscounted line, and drops a forged finding beside it", async () => {
    const result = await judge([says("refuted", cite("const DELAY_MS = 200;", 1), ...FORGED.findings)]);
    expect(result).toMatchObject({
      verdict: "refuted",
      findings: [expect.stringContaining("src/retry.ts:3:")],
    });
  });

  it("stands on a quorum, and otherwise fails", async () => {
    expect(await judge([NO, NO, OUTAGE])).toMatchObject({ verdict: "refuted", passes: 2, confidence: 1 });
    await expect(judge([YES, OUTAGE, OUTAGE])).rejects.toThrow("[retries_exhausted]");
  });

  it("asks no one if any locator is bad", async () => {
    await expect(judge([YES], [{ path }, { path: "big.log" }])).rejects.toThrow(/^\[invalid_input\] big.log/);
    expect(judges.requests).toEqual([]);
  });

  it("keeps the result small", async () => {
    const long = (at) => `${at} ${"word ".repeat(2000)}`;
    const numbers = [...Array(40).keys()];
    const findings = numbers.map((at) => ({ ...YES.findings[0], finding: long(at) }));
    const result = await judge([{ ...YES, findings, missing_evidence: numbers.map(long) }]);
    expect(JSON.stringify(result).length).toBeLessThan(15_000);
  });
});

describe("when the judges ask for a count", () => {
  const counts = (of, op, value, literal = null) => ({
    ...says("supported"),
    count: { of, literal, op, value },
  });
  const LINES = counts("lines", ">", 10);

  it.each([
    [[LINES, LINES, YES], undefined, "3 > 10", "refuted"],
    [[counts("matches", "==", 2, "TODO")], undefined, "2 == 2", "supported"],
    [[counts("bytes", "<", 72)], undefined, "71 < 72", "supported"],
    [[LINES], [{ path: "big.log", start_line: 101, end_line: 112 }], "12 > 10", "supported"],
  ])("code counts %#", async (replies, locators, executed_form, verdict) => {
    expect(await judge(replies, locators)).toMatchObject({ verdict, executed_form, confidence: 1 });
  });

  it.each([
    [[LINES], [{ glob: "src/*.ts" }], "several sources"],
    [[{ ...LINES, findings: YES.findings }], undefined, "asserts more"],
    [[LINES, counts("lines", ">=", 10), YES], undefined, "differ"],
    [[LINES, YES], undefined, "No verdict has a majority"],
  ])("is inconclusive if that cannot settle it %#", async (replies, locators, reason) => {
    expect(await judge(replies, locators)).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining(reason),
    });
  });
});

describe("with no model", () => {
  it("counts over text of any size, under GROUNDED_VERIFY_ROOT", async () => {
    await using server = await connect({ env: { GROUNDED_VERIFY_ROOT: repo.path } });
    const count = (spec, locator = { path: "big.log" }) =>
      server.call("grounded_verify", { claim: "c", locators: [locator], count: spec });
    const errors = { of: "matches", literal: "ERROR", op: "==", value: 50_000 };
    const result = await count(errors);
    expect(result).toMatchObject({ verdict: "supported", engine_result: "true", confidence: 1, passes: 0 });
    expect(result.usage).toBeUndefined();
    expect(await count(errors, { path: "big.log", start_line: 2, end_line: 5 })).toMatchObject({
      verdict: "refuted",
      executed_form: "2 == 50000",
    });
    const verdicts = [];
    for (const op of [">", ">=", "<", "<=", "==", "!="]) {
      verdicts.push((await count({ of: "lines", op, value: 4 }, { glob: "src/*.ts" })).engine_result);
    }
    expect(verdicts.join()).toBe("false,true,false,true,true,false");
    await expect(count({ ...errors, literal: "" })).rejects.toThrow(
      "[invalid_input] count.literal is required",
    );
    await expect(count({ ...errors, of: "lines" })).rejects.toThrow(
      "[invalid_input] count.literal goes with",
    );
    await expect(count(undefined, { path })).rejects.toThrow("[config_error]");
  });

  it("is not listed outside a project, or in one that is the home folder", async () => {
    const listed = async (options) => {
      await using server = await connect(options);
      return (await server.client.listTools()).tools.some(({ name }) => name === "grounded_verify");
    };
    expect(await listed({ cwd: repo.path })).toBe(true);
    expect(await listed({})).toBe(false);
    expect(await listed({ cwd: repo.path, env: { HOME: repo.path } })).toBe(false);
  });
});

it.each([
  ["==", 1, "inconclusive"],
  ["<", 5, "inconclusive"],
  [">", 1, "inconclusive"],
  [">=", 1, "supported"],
  ["==", 0, "refuted"],
])("with one match and a file that it cannot count, %s %i is %s", async (op, value, verdict) => {
  const count = { of: "matches", literal: "ERROR", op, value };
  const input = { claim: "c", locators: [{ glob: "logs/*" }], count };
  expect(await judges.server.call("grounded_verify", input)).toMatchObject({ verdict });
});

it("takes null for a field that is left out", async () => {
  const locators = [{ path, glob: null, start_line: null, end_line: null }];
  const count = { of: "lines", literal: null, op: "==", value: 3 };
  expect(await judges.server.call("grounded_verify", { claim: "c", locators, count })).toMatchObject({
    verdict: "supported",
  });
});

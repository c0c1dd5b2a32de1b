import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { APPROACHES } from "../../src/check/translation-prompt.ts";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { CASES } from "../../testbed/cases.ts";
import { readRows } from "../../testbed/jsonl.ts";
import { connect } from "../../testbed/product.ts";

describe("check with no model", () => {
  let server;
  beforeAll(async () => void (server = await connect()));
  afterAll(() => server[Symbol.asyncDispose]());

  it("executes a formula", async () => {
    expect(await server.call("check", { claim: "2^64 + 1 == 2^64", smt: "", prove: "" })).toMatchObject({
      verdict: "refuted",
      engine: "arithmetic",
      engine_result: "false",
      translation_attempts: 0,
    });
  });

  it("declines a formula that its context could change, and says why", async () => {
    expect(await server.call("check", { claim: "1/15 > 1/10", context: "月/日" })).toMatchObject({
      verdict: "not_checkable",
      reason: expect.stringMatching(/dates.*leave the context out.*No model is configured/),
    });
  });

  it.each(["algebra", "blind"])(
    "answers each of the %s cases rightly",
    async (set) => {
      for (const { holds, value, ...input } of readRows(CASES, `exact/${set}.jsonl`)) {
        const verdict = value ? "computed" : { true: "supported", false: "refuted" }[holds];
        expect((await server.call("check", input)).verdict, input.claim).toBe(verdict ?? "not_checkable");
      }
    },
    120_000,
  );

  it("returns the value that a question asks for", async () => {
    expect(await server.call("check", { claim: "-7 % 3 = ?", language: "go" })).toMatchObject({
      verdict: "computed",
      value: "-1",
      engine: "machine",
    });
  });

  it("stops a catastrophic pattern, and answers other calls meanwhile", async () => {
    const stuck = server.call("check", { claim: `/^(a+)+$/ matches "${"a".repeat(60)}!"` });
    const other = server.call("check", { claim: "97 is prime" });
    expect((await Promise.race([stuck, other])).verdict).toBe("supported");
    expect((await stuck).reason).toContain("backtrack catastrophically");
    expect((await server.call("check", { claim: '/^a+$/ matches "aa"' })).verdict).toBe("supported");
  });

  it("says that a context beside SMT-LIB is not read", async () => {
    const { explanation } = await server.call("check", { smt: "(assert true)", context: "x is even" });
    expect(explanation).toContain("The context was not read");
  });

  it("declines prose, and says how to pass the formal form", async () => {
    expect(await server.call("check", { claim: "Every square is positive." })).toMatchObject({
      verdict: "not_checkable",
      engine: null,
      formal_form: null,
      reason: expect.stringMatching(/No model is configured.*`smt`/),
    });
  });

  it.each([
    [{}, "claim must not be blank"],
    [{ claim: " " }, "claim must not be blank"],
    [{ claim: "1 < 2", expect: "unsat" }, "expect applies to smt"],
    [{ smt: "(assert true)", expect: "sat", prove: "true" }, "not both"],
    [{ smt: "(assert true)".padEnd(100_001) }, "the limit is 100000"],
  ])("refuses bad arguments %#", async (input, words) => {
    await expect(server.call("check", input)).rejects.toThrow(new RegExp(`^\\[invalid_input].*${words}`));
  });

  it("takes a script at the limit", async () => {
    expect((await server.call("check", { smt: "(assert true)".padStart(100_000) })).verdict).toBe(
      "supported",
    );
  });
});

describe("check on prose", () => {
  let api;
  let server;
  let seats;
  beforeAll(async () => {
    api = await fakeAnthropic(({ prompt }) => seats[prompt.includes(APPROACHES[1]) ? 1 : 0].shift());
    server = await connect({ env: api.env });
  });
  afterAll(async () => {
    await server[Symbol.asyncDispose]();
    await api[Symbol.asyncDispose]();
  });

  const form = (kind, text, goal = null) => ({ json: { note: "It is vague.", kind, form: text, goal } });
  const sum = (text) => form("arithmetic", text);
  function check(first, second, input = { claim: "Half a dozen pairs make twelve socks, they said." }) {
    seats = [first, second];
    api.requests.length = 0;
    return server.call("check", input);
  }

  it("gives the verdict on which two independent translations agree", async () => {
    expect(await check([sum("6 * 2 == 12")], [sum("12 / 2 == 6")])).toMatchObject({
      verdict: "supported",
      formal_form: "6 * 2 == 12",
      translation_attempts: 1,
      translations: [{ verdict: "supported" }, { verdict: "supported", formal_form: "12 / 2 == 6" }],
      usage: { input_tokens: 200 },
    });
    expect(api.requests.map(({ prompt }) => prompt).join()).not.toContain("==");
  });

  it("runs a translation on the engine that reads it, and compares values", async () => {
    const day = (text) => [form("statement", text)];
    expect(await check(day("2026-03-08 is a Sunday"), day("March 8, 2026 is a Sunday"))).toMatchObject({
      verdict: "supported",
      engine: "dates",
    });
    expect(await check(day("2026-03-08 + 1 day = ?"), day("2026-03-08 + 2 days = ?"))).toMatchObject({
      verdict: "not_checkable",
      reason: expect.stringContaining("2026-03-09 and 2026-03-10"),
    });
  });

  it("shows both forms when they disagree", async () => {
    expect(await check([sum("6 * 2 == 12")], [sum("6 == 12")])).toMatchObject({
      verdict: "not_checkable",
      engine_result: null,
      formal_form: expect.stringMatching(/6 \* 2 == 12[^]*6 == 12/),
    });
  });

  it("spends nothing on a sum with no result", async () => {
    const before = api.requests.length;
    expect(await server.call("check", { claim: "2+2" })).toMatchObject({
      verdict: "not_checkable",
      translation_attempts: 0,
    });
    expect(api.requests).toHaveLength(before);
  });

  it("gives no verdict if either translator declines", async () => {
    for (const other of [sum("1 == 1"), form("none", null)]) {
      expect(await check([other], [form("none", null)])).toMatchObject({
        verdict: "not_checkable",
        reason: expect.stringContaining("It is vague."),
      });
    }
  });

  it("quotes the engine's complaint in one retry", async () => {
    const good = form("entailment", "(declare-const n Int)", "(> (* n n) 0)");
    expect(await check([form("entailment", "", "(> (* n n) 0)"), good], [good])).toMatchObject({
      verdict: "refuted",
      witness: "n = 0",
      translation_attempts: 2,
    });
    expect(api.requests.at(-1).prompt).toContain("unknown constant n");
  });

  it("holds the solver's answer against what the claim says", async () => {
    const none = form("unsatisfiable", "(declare-const n Int)(assert (= (* 2 n) 7))");
    expect(await check([none], [none])).toMatchObject({ verdict: "supported", engine_result: "unsat" });
  });

  it("fails, with no verdict, if a translator fails or is rejected twice", async () => {
    await expect(check([sum("1 == 1")], [sum("what"), sum("ever")])).rejects.toThrow("[validation_failure]");
    await expect(check([sum("1 == 1")], [{ text: "", stop: "refusal" }])).rejects.toThrow("[refusal]");
  });

  it("asks no model about a formula, unless the context changes its meaning", async () => {
    expect((await check([], [], { claim: "9 + 4 = 1" })).verdict).toBe("refuted");
    expect(api.requests).toEqual([]);
    const clock = sum("(9 + 4) % 12 == 1");
    expect((await check([clock], [clock], { claim: "9 + 4 = 1", context: "mod 12" })).verdict).toBe(
      "supported",
    );
  });
});

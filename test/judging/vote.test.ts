import { expect, it } from "vitest";
import { ANGLE_NAMES } from "../../src/judging/angles.ts";
import { distribute } from "../../src/judging/diverge.ts";
import { judgeClaim } from "../../src/judging/verify.ts";
import { findingsOf } from "../../src/judging/vote.ts";

it.each([1, 2, 3, 4, 5, 6, 11, 255])("deals every angle to %i passes, and some angle to each", (passes) => {
  const hands = distribute(ANGLE_NAMES, passes);
  expect(hands.filter((hand) => hand.length > 0)).toHaveLength(passes);
  expect(new Set(hands.flat())).toEqual(new Set(ANGLE_NAMES));
});

// The seats go round: whole, parts, counter-case. A pass that failed is "-".
it.each([
  ["y", "supported"],
  ["n", "refuted"],
  ["?", "inconclusive"],
  ["yyy", "supported"],
  ["yy?", "supported"],
  ["y?y", "inconclusive"],
  ["?yy", "inconclusive"],
  ["yyn", "inconclusive"],
  ["yny", "inconclusive"],
  ["??n", "inconclusive"],
  ["ynn", "refuted"],
  ["nn?", "refuted"],
  ["yn", "inconclusive"],
  ["y-y", "supported"],
  ["-?y", "inconclusive"],
  ["yyyyyyy?n", "supported"],
  ["y?yy?yyyy", "inconclusive"],
])("combines the passes %s as %s", async (votes, verdict) => {
  const sides = { y: "supported", n: "refuted", "?": "inconclusive" };
  const convene = async () =>
    Array.from(votes, (vote) =>
      vote === "-"
        ? { ok: false, failure: { kind: "timeout" } }
        : { ok: true, model: "m", value: { verdict: sides[vote], findings: [] } },
    );
  expect(await judgeClaim({ convene }, { claim: "c", passes: votes.length })).toMatchObject({ verdict });
});

it("merges findings that differ in form, and keeps those that differ in meaning", () => {
  const findings = findingsOf([
    { verdict: "refuted", findings: ["It is  -5.", " "] },
    { verdict: "refuted", findings: ["it is -5", "It is 5."] },
  ]);
  expect(findings).toEqual(["It is  -5.", "It is 5."]);
});

it.each([
  ["POST is not idempotent, per RFC 9110.", "Per RFC 9110, `POST` is not idempotent", 1],
  ["The claim is false because POST is not idempotent.", "POST is not idempotent, so the claim is false.", 1],
  ["RFC 9110 says that POST is not idempotent.", "RFC 9110 says that PATCH is not idempotent.", 2],
  ["It retries a 429.", "It never retries a 429.", 2],
  ["load calls parse.", "parse calls load.", 2],
  ["The loop ends if n != 1.5", "The loop ends if n = 1.5", 2],
  ["The limit is 1,000.", "The limit is 1.000.", 2],
])("of %j and %j it keeps %i", (first, second, kept) => {
  expect(findingsOf([{ verdict: "refuted", findings: [first, second] }])).toHaveLength(kept);
});

it("keeps a long-winded panel's result within what a harness shows", async () => {
  const findings = Array.from({ length: 50 }, (_, index) => `${index} ${"word ".repeat(2000)}`);
  const convene = async () =>
    ["refuted", "refuted", "supported"].map((verdict) => ({
      ok: true,
      model: "m",
      value: { verdict, findings },
    }));
  const result = await judgeClaim({ convene }, { claim: "c", passes: 3 });
  expect(result.findings[0]).toMatch(/^0 word.*…$/);
  expect(JSON.stringify(result).length).toBeLessThan(20_000);
});

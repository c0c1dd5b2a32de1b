import { describe, expect, it } from "vitest";
import { SHAPES } from "../../src/check/translation-prompt.ts";
import { CASES } from "../../testbed/cases.ts";
import { grade, settle } from "../../testbed/exact.ts";
import { readRows } from "../../testbed/jsonl.ts";

describe("the exact engines", () => {
  it.each(readRows(CASES, "exact/wordings.jsonl"))("read $claim", async (row) => {
    const result = await settle(row);
    expect(grade(row, result), JSON.stringify(result)).toBe("right");
  });

  it("agree with a sample of the answers that compilers and libraries gave", async () => {
    const rows = readRows(CASES, "exact/oracles.jsonl");
    const misses = [];
    for (const row of rows) if (grade(row, await settle(row)) !== "right") misses.push(row);
    expect(rows.length).toBeGreaterThan(300);
    expect(misses).toEqual([]);
  });

  it.each(Object.values(SHAPES).flat())("support %s, which a translator is shown", async (claim) => {
    expect(await settle({ claim })).toMatchObject({ status: "decided", holds: true });
  });

  it.each([
    ["03/04/2026 is a Wednesday", /month comes first.*Wednesday.*day comes first.*Friday/],
    ["2026-03-08 02:30 America/New_York = ?", /does not exist.*06:30:00Z or .*07:30:00Z/],
    ['/^a$/ matches "a\\n"', /JavaScript and Go: There is no match.*Python/],
    ["In C, INT_MAX + 1 < 0", /undefined behaviour/],
  ])("decline %s, with the readings", async (claim, reason) => {
    expect(await settle({ claim })).toMatchObject({
      status: "declined",
      reason: expect.stringMatching(reason),
    });
  });
});

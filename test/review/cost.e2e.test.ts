import { rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { png } from "../support/encodings.ts";
import { CART, cite, closing, finding, reply } from "./script.ts";
import { stage } from "./stage.ts";

const BUG = { behaviour: reply({ findings: [finding([CART.bug])] }) };
const LANES = ["behaviour", "execution", "integrity"];

/** The next round, with no number. */
const next = (set, answers, args) => set.round(undefined, answers, args);

async function accepted(options, args) {
  const set = await stage(options);
  expect((await next(set, {}, args)).verdict).toBe("final-due");
  expect((await next(set, {}, args)).verdict).toBe("accepted");
  return set;
}

describe("unchanged work", () => {
  it("costs nothing, and shows what blocks, with or without a round's number", async () => {
    await using set = await stage();
    const { session_ref, findings } = await next(set, BUG);
    for (const [given, round] of [
      [undefined, 1],
      [1, 1],
      [2, 2],
      [undefined, 2],
    ]) {
      const again = await set.round(given);
      expect(again).toMatchObject({ verdict: "blocked", phase: "unchanged", round, session_ref, tasks: [] });
      expect(again.findings).toEqual(findings);
    }
    set.repo.commit({ "cart.js": CART.mended });
    expect((await set.round(2)).text).toContain("Round 2 of this review has settled");
    expect(await next(set)).toMatchObject({ round: 3, tasks: ["correction"] });
    // That reviewer passed over F1, so nobody has said that it is in this code.
    expect((await next(set)).tasks).toEqual(["correction"]);
  });

  it("still names the files that nobody read", async () => {
    await using set = await stage({ change: { "cart.js": CART.broken, ".env": "A=1\n" } });
    await next(set, BUG);
    expect(await next(set)).toMatchObject({ tasks: [], not_reviewed: [".env (secret)"] });
  });

  it("is read again after a concession, or by another model", async () => {
    await using set = await stage();
    const { session_ref } = await next(set, BUG);
    const model = "claude-haiku-5";
    const restated = { correction: reply({ findings: [finding([CART.bug], { id: "F1" })] }) };
    expect((await next(set, restated, { model })).tasks).toEqual(["correction"]);
    expect((await next(set, restated, { model })).tasks).toEqual([]);
    const rebut = { verdict: "CONCEDE", reason: "The first is a header.", citations: [CART.start] };
    await set.run("rebut", { session_ref, rebuttal: "It is meant." }, { rebut });
    const correction = reply({ closed_findings: [closing("F1", CART.start)] });
    expect((await next(set, { correction }, { model })).verdict).toBe("final-due");
  });
});

describe("an edit after acceptance", () => {
  const change = { "cart.js": CART.mended, "NEWS.md": "Totals are here.\n" };

  it.each([
    ["committed", "commit", {}, /- \| Totals are here\.\n\+ 1\| Totals are here, in cents/],
    ["uncommitted", "write", { include_uncommitted: true }, /1\| Totals are here, in cents/],
  ])("is all that one reviewer reads, if it is small and %s", async (_, save, args, shown) => {
    await using set = await stage({ change: { "other.js": "other();\n" } });
    set.repo[save](change);
    for (const verdict of ["final-due", "accepted"])
      expect((await next(set, {}, args)).verdict).toBe(verdict);
    set.repo[save]({ "NEWS.md": "Totals are here, in cents.\n" });
    const { verdict, tasks, requests } = await next(set, {}, args);
    expect([verdict, tasks]).toEqual(["accepted", ["edit"]]);
    expect(requests[0].prompt).toMatch(shown);
    expect(requests[0].prompt).not.toContain("sum += prices");
    expect((await next(set, {}, args)).tasks).toEqual([]);
  });

  it("blocks if it is wrong, and its fix gets a whole final", async () => {
    await using set = await accepted({ change });
    set.repo.commit({ "cart.js": CART.broken });
    expect((await next(set, { edit: BUG.behaviour })).verdict).toBe("blocked");
    set.repo.commit({ "cart.js": CART.mended });
    await next(set, { correction: reply({ closed_findings: [closing("F1", CART.fix)] }) });
    expect(await next(set)).toMatchObject({ verdict: "accepted", tasks: ["final"] });
  });

  it.each([
    ["a picture", { "logo.png": png(100) }, "accepted", ["final"]],
    ["a file that nobody can read", { ".env": "A=1\n" }, "undecided", ["final"]],
    ["the same beside a note", { ".env": "A=1\n", "NEWS.md": "More.\n" }, "undecided", ["edit"]],
    [
      "120 lines",
      { "more.js": Array.from({ length: 120 }, (_, at) => `more(${at});\n`).join("") },
      "final-due",
      LANES,
    ],
  ])("that adds %s", async (_, files, verdict, tasks) => {
    await using set = await accepted({ change });
    set.repo.commit(files);
    expect(await next(set)).toMatchObject({ verdict, tasks });
  });

  it("gets a census once small edits add up", async () => {
    await using set = await accepted({ change });
    const tasks = [];
    for (const name of ["a", "b", "c"]) {
      set.repo.commit({
        [`${name}.js`]: Array.from({ length: 40 }, (_, at) => `${name}(${at});\n`).join(""),
      });
      tasks.push((await next(set)).tasks);
    }
    expect(tasks).toEqual([["edit"], ["edit"], LANES]);
  });

  it("shows a file that was accepted unread as minified, once it is named as code", async () => {
    await using set = await accepted({ change: { ...change, "lib.min.js": `${"hidden();".repeat(999)}\n` } });
    set.repo.git("mv", "lib.min.js", "lib.js");
    set.repo.commit({});
    expect((await next(set)).requests[0].prompt).toContain("hidden();");
  });

  describe("that is uncommitted", () => {
    const args = { include_uncommitted: true };
    async function acceptedCopy() {
      const set = await stage();
      set.repo.write({ "copy.js": CART.broken, "NEWS.md": "A copy.\n" });
      await next(set, {}, args);
      expect((await next(set, {}, args)).verdict).toBe("accepted");
      return set;
    }

    it("shows a deletion that git takes for a move", async () => {
      await using set = await acceptedCopy();
      rmSync(join(set.repo.path, "cart.js"));
      set.repo.write({ "NEWS.md": "A move.\n" });
      expect((await next(set, {}, args)).requests[0].prompt).toContain('renamed from "cart.js"');
    });

    it("is not accepted if it adds a file too large to take", async () => {
      await using set = await acceptedCopy();
      set.repo.write({ "dump.sql": "DROP TABLE orders;\n" });
      truncateSync(join(set.repo.path, "dump.sql"), 65 * 2 ** 20);
      expect(await next(set, {}, args)).toMatchObject({
        verdict: "undecided",
        not_reviewed: ["dump.sql (too large)"],
      });
    });
  });

  it("starts again if the base takes in work that was never read", async () => {
    await using set = await stage();
    set.repo.commit({ "NEWS.md": "Totals.\n" });
    const narrow = { lineage: "k", base_ref: set.repo.git("rev-parse", "HEAD~1") };
    await next(set, {}, narrow);
    expect((await next(set, {}, narrow)).verdict).toBe("accepted");
    expect((await next(set, {}, { lineage: "k", base_ref: "main" })).tasks).toEqual(LANES);
  });

  it("to a plan gets one final if most of it stands", async () => {
    await using set = await stage();
    const steps = Array.from({ length: 12 }, (_, at) => `Do step number ${at}.`);
    const plan = (lines, answers) =>
      set.run(
        "critique_plan",
        { lineage: "p", claim_verification: false, plan_text: lines.join("\n") },
        answers,
      );
    await plan(steps);
    await plan(steps);
    expect(await plan([...steps, "Then rest."])).toMatchObject({ verdict: "accepted", tasks: ["final"] });
    const domain = reply({ findings: [finding([cite("plan", 1, "Do step number 0.")])] });
    expect(await plan(steps.slice(0, 4), { domain })).toMatchObject({ verdict: "blocked", phase: "census" });
  });
});

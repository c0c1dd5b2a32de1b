import { rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { tempRepo } from "../../testbed/repo.ts";
import { CART, cite, closing, finding, mechanized, procedural, reply } from "./script.ts";
import { stage } from "./stage.ts";

const found = (...findings) => reply({ findings });
const BUG = { behaviour: found(finding([CART.bug])) };

describe("a tracked branch", () => {
  it("closes a mechanized class by searching, and honours exemptions", async () => {
    const risky = "export const run = (text) => eval(text);\n";
    await using set = await stage({
      base: { "old.js": "// Never call eval(text) here.\n" },
      change: { "run.js": risky },
    });
    const site = cite("run.js", 1, "(text) => eval(text)");
    const census = await set.round(1, {
      integrity: reply({
        findings: [finding([site], { class: "k" })],
        new_classes: [mechanized("k", "eval\\(")],
      }),
    });
    const [{ id, matches }] = census.classes;
    expect(census.trailer).toMatchObject({
      "CLASS-REGISTER": `NEW ${id}`,
      "CLASS-CLOSURE": `1 open, 0 closed; ${id} [MAJOR] open at old.js:1, run.js:1`,
    });

    set.repo.commit({ "run.js": "export const run = (text) => JSON.parse(text);\n" });
    const correction = reply({ closed_findings: [closing("F1", cite("run.js", 1, "JSON.parse(text)"))] });
    const fixed = await set.round(2, { correction }, { exempt: [{ class_id: id, ...matches[0] }] });
    expect(fixed).toMatchObject({
      next_phase: "final",
      closed: [{ id: "F1" }],
      trailer: { "CLASS-REGISTER": `CLOSE ${id}` },
    });
    expect(fixed.requests[0].prompt).toMatch(/<edited-since-the-last-round-\w+>\nrun.js\n</);
    const final = await set.round(3);
    expect(final.requests[0].prompt).toContain("Exempted: old.js:1");
    expect(final.convergence).toBe("NOT-BLOCKED");

    const revoked = await set.round(4, {}, { unexempt: [{ class_id: id, path: "old.js", line: 1 }] });
    expect(revoked).toMatchObject({ convergence: "BLOCKED", trailer: { "REOPEN-WAVE": id } });
  });

  it("points out a persistent class, and after eight blocked rounds asks for a person", async () => {
    await using set = await stage();
    await set.round(1, {
      behaviour: reply({
        findings: [finding([CART.bug], { class: "k" })],
        new_classes: [procedural("k", ["a"])],
      }),
    });
    const rounds = [];
    for (let round = 2; round <= 8; round++) rounds[round] = await set.round(round);
    expect([2, 3].map((round) => "PERSISTENCE" in rounds[round].trailer)).toEqual([false, true]);
    expect([7, 8].map((round) => "ESCALATION" in rounds[round].trailer)).toEqual([false, true]);
    expect(rounds[8]).toMatchObject({
      next_step: expect.stringMatching(/^Stop and bring in a person/),
      findings: [{ id: "F1" }],
    });
  });

  it("never accepts a change that did not fit", async () => {
    await using set = await stage({
      change: { "cart.js": CART.broken, "huge.js": "let x = 1;\n".repeat(500) },
    });
    const small = { max_packet_chars: 2000 };
    await set.round(1, {}, small);
    expect(await set.round(2, { final: reply({ files_read: ["huge.js"] }) }, small)).toMatchObject({
      convergence: "BLOCKED",
      next_step: expect.stringContaining("Raise max_packet_chars"),
      not_reviewed: ["huge.js (did not fit)"],
    });
    expect((await set.round(3)).convergence).toBe("NOT-BLOCKED");
  });

  it("freezes its plan, however the file is saved", async () => {
    await using set = await stage();
    set.box.write({ "plan.md": "\ufeffSum every price.\r\nRound to cents.\r\n" });
    await set.round(1, {}, { plan_text: "Sum every price.\nRound to cents." });
    expect((await set.round(2, {}, { plan_text: "Sum some prices." })).text).toContain("pass a new lineage");
    const final = await set.round(2, { final: found(finding([cite("plan", 2, "Round to cents.")])) });
    expect(final.findings[0].citations[0].path).toBe("plan");
    expect((await set.round(3, {}, { plan_path: set.box.join("plan.md") })).next_phase).toBe("correction");
  });

  it("does not take a second opinion's dialogue for uncommitted work", async () => {
    await using set = await stage();
    set.repo.write({ "REPORT.md": "# Review dialogue\n" });
    expect((await set.round(1, BUG)).notes.join()).not.toContain("uncommitted");
    const uncommitted = { include_uncommitted: true, lineage: "other" };
    expect((await set.round(1, {}, uncommitted)).text).toContain("nothing is uncommitted");

    set.repo.write({ "REPORT.md": "# Sales in March\n" });
    expect((await set.round(2)).notes.join()).toContain("uncommitted changes");
    expect((await set.round(1, {}, uncommitted)).requests[0].prompt).toContain("Sales in March");
  });

  it("keeps one history for committed and uncommitted work, and says which it covered", async () => {
    await using set = await stage();
    await set.round(1, BUG);
    set.repo.write({ "cart.js": CART.mended });
    expect((await set.round(2)).notes).toEqual([
      expect.stringContaining("uncommitted changes, which were not reviewed"),
    ]);
    const correction = reply({ closed_findings: [closing("F1", CART.fix)] });
    expect(await set.round(3, { correction }, { include_uncommitted: true })).toMatchObject({
      lineage: "main..feature",
      next_phase: "final",
      notes: [expect.stringContaining("not the commits since main")],
    });
  });

  it("takes settings from the project's files, under the arguments", async () => {
    const base = {
      ".paranoia.toml":
        'stakes = "top"\nstake = "typo"\n[paranoia]\nstakes = "A shop"\nproject_summary = "Old"\nmodel = "claude-haiku-5"\n',
      ".backsight.toml":
        '[review]\nproject_summary = "New"\nreview_model_policy = "strongest"\neffort = "low"\n',
    };
    await using set = await stage({ base });
    const { requests, notes, trailer } = await set.round(1, {}, { effort: "high" });
    expect(requests[0].prompt).toMatch(/<stakes-\w+>\nA shop\n[^]*<project_summary-\w+>\nNew\n/);
    expect(trailer["REVIEW-ROUTING"]).toBe(
      "census; claude-haiku-5, effort high; policy strongest (.backsight.toml); tiered-review-beta-1",
    );
    expect(trailer).not.toHaveProperty("STAKES");
    expect(notes).toEqual([".paranoia.toml has keys that were ignored: stake."]);
    set.repo.write({ ".backsight.toml": '[review]\nweb_search = "no"\n' });
    expect((await set.round(2)).text).toMatch(/^\[config_error\] .*\.backsight\.toml .*web_search/);
  });

  it("refuses what cannot work before it spends anything", async () => {
    await using set = await stage();
    set.box.write({ "wide.md": Buffer.from("A plan.", "utf16le") });
    for (const [args, message] of [
      [{ converge: false }, "converge cannot be false on its own"],
      [{ repo_path: "shop" }, "must be absolute"],
      [{ repo_path: set.repo.join("cart.js/inside") }, "there is no folder"],
      [{ repo_path: set.box.cwd }, "not in a git repository"],
      [{ head_ref: set.repo.git("rev-parse", "HEAD") }, "needs a lineage"],
      [{ base_ref: "feature" }, "nothing to review"],
      [{ include_uncommitted: true }, "nothing is uncommitted"],
      [{ max_packet_chars: 10 }, "Raise max_packet_chars"],
      [{ plan_text: "A", plan_path: "/a" }, "not both"],
      [{ plan_path: set.box.join(".env") }, "never sent"],
      [{ plan_path: set.box.join("wide.md") }, "as UTF-8 text"],
      [{ plan_path: set.box.join("absent.md") }, "Cannot read the plan"],
      [{ model: "gpt-6" }, "not a model of the reviewer"],
      [{ focus: "x".repeat(50_001) }, "INPUT_MAX_CHARS"],
    ]) {
      const { text } = await set.round(1, {}, args);
      expect(text).toMatch(/^\[invalid_input\] /);
      expect(text).toContain(message);
    }
    expect(set.api.requests).toEqual([]);
  });
});

describe("a plan", () => {
  const plan = (set, round, plan_text, answers, more) =>
    set.run("critique_plan", { round, plan_text, lineage: "tax", ...more }, answers);

  it("is tested against the code, converges, and is blocked again by an edit", async () => {
    await using set = await stage();
    const premise = finding([cite("plan", 2, "total() is right as it is"), CART.bug], { severity: "FATAL" });
    const census = await plan(set, 1, "# Tax\ntotal() is right as it is.", { domain: found(premise) });
    expect(census.tasks).toEqual(["domain", "execution", "integrity"]);
    expect(census.requests[0].prompt).toMatch(/3\| +for \(let index = 1[^]*2\| total\(\) is right/);

    const mended = "# Tax\nFirst make total() start at 0.\nThen add tax.";
    const correction = await plan(set, 2, mended, {
      correction: reply({ closed_findings: [closing("F1", cite("plan", 2, "make total() start at 0"))] }),
    });
    expect(correction.requests[0].prompt).toContain("\nplan:2-3\n");
    expect((await plan(set, 3, mended)).convergence).toBe("NOT-BLOCKED");
    expect((await plan(set, 4, `${mended}\nAnd shipping.`)).convergence).toBe("BLOCKED");
    expect((await set.round(5, {}, { lineage: "tax" })).text).toContain("is a plan review");
  });

  it("brings the files that it is about out of a large repository, and takes no mode from the project", async () => {
    const filler = Object.fromEntries(
      Array.from({ length: 40 }, (_, n) => [`lib/${n}.js`, "// Padding only.\n".repeat(200)]),
    );
    const base = {
      ...filler,
      "deep/rates.js": "const lookUpVat = 20;\n",
      ".paranoia.toml": "class_closure = false\n",
    };
    await using set = await stage({ base });
    const { requests, phase } = await plan(set, 1, "Call `lookUpVat` from cart.js.");
    expect(phase).toBe("census");
    expect(requests[0].prompt).toMatch(/sum \+= prices[^]*const lookUpVat = 20/);
    expect(requests[0].prompt).not.toContain("Padding only");
    expect((await plan(set, 1, "A plan.", {}, { lineage: undefined })).text).toContain("lineage is required");
  });
});

it("reviews once without state, and from round 3 reports only blockers", async () => {
  await using set = await stage();
  const once = found(finding([CART.start], { severity: "MINOR" }), finding([CART.bug]));
  const args = { class_closure: false, converge: false };
  const first = await set.round(undefined, { once }, args);
  expect(first.findings.map(({ severity }) => severity)).toEqual(["MAJOR", "MINOR"]);
  expect(first.text).not.toContain("CONVERGENCE");
  expect((await set.round(3, { once }, args)).findings).toHaveLength(1);
  expect(set.box.query("SELECT key FROM lineages")).toEqual([]);
  expect((await set.round(1, { once: { status: 500 } }, args)).text).toContain("# STAGED REVIEW FAILED");
});

it("reviews a repository that has no commits, and a fix that deletes the file at fault", async () => {
  await using set = await stage();
  using repo = tempRepo({}, { branch: "trunk" });
  repo.write({ "cart.js": CART.broken, "naïve file.js": "export const kept = true;\n" });
  const args = { repo_path: repo.path };
  expect(await set.round(1, BUG, args)).toMatchObject({
    reviewed: "uncommitted work, 2 files",
    lineage: "trunk..trunk",
  });
  const correction = reply({ closed_findings: [closing("F1")] });
  repo.write({ "cart.js": CART.mended });
  expect((await set.round(2, { correction, retry: correction }, args)).text).toContain(
    "takes a reason and a citation",
  );
  rmSync(repo.join("cart.js"));
  expect((await set.round(2, { correction }, args)).next_phase).toBe("final");
});

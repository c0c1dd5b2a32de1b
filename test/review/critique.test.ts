import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { connect } from "../support/product.ts";
import { CART, cite, closing, finding, mechanized, procedural, reply } from "./script.ts";
import { stage } from "./stage.ts";

const found = (...findings) => reply({ findings });
const BUG = { behaviour: found(finding([CART.bug])) };

describe("a census", () => {
  it("gives three lanes one packet and a perspective each, and reports what they found", async () => {
    await using set = await stage();
    const { text, requests, tasks, session_ref, audit } = await set.round(1, {
      behaviour: reply({ strengths: ["An empty cart gives 0."], findings: [finding([CART.bug])] }),
    });
    expect(tasks).toEqual(["behaviour", "execution", "integrity"]);
    expect(new Set(requests.map(({ prompt }) => prompt)).size).toBe(3);
    expect(
      new Set(requests.map(({ system, prompt }) => system + prompt.split("This is the census")[0])).size,
    ).toBe(1);
    const head = set.repo.git("rev-parse", "HEAD").slice(0, 10);
    expect(
      text.replace(head, "HEAD").replace(session_ref, "REF").replace(audit, "FILE"),
    ).toMatchInlineSnapshot(`
      "# Review of feature at HEAD against main, 1 file (round 1, census: BLOCKED)

      **Next:** Fix F1, then call again with round 2. Dispute a mistaken finding with rebut. Findings below MAJOR do not block.

      ## What works

      - Checked: An empty cart gives 0.

      ## What doesn't work

      - **[MAJOR] F1: The first item is skipped**
        - Why: total([5]) is 0.
        - \`repository/cart.js:3\` \`for (let index = 1; index < prices.length; index++)\`
        - Remedy: Start at 0.

      ## Risks

      Nothing notable.

      ## Gaps

      Nothing notable.

      ## Improvements

      Nothing notable.

      ---
      engine: anthropic API · model: claude-opus-5-6 · session_ref: REF · lineage: main..feature · audit: FILE

      REVIEW-ROUTING: census; claude-opus-5-6, effort unset; policy tiered (default); tiered-review-beta-1
      STAKES: unstated
      CLASS-REGISTER: NONE
      CLASS-CLOSURE: 0 open, 0 closed
      STRUCTURAL-PHASE: correction
      STRUCTURAL-DEBT: 1 blocking open
      REVIEW-ATTEMPTS: 3
      CONVERGENCE: BLOCKED — open: F1"
    `);
  });

  it("merges findings without losing a site or a severity", async () => {
    await using set = await stage();
    const { findings, classes } = await set.round(1, {
      behaviour: reply({
        findings: [finding([CART.bug], { severity: "MINOR", class: "k" })],
        new_classes: [procedural("k", ["a"])],
      }),
      execution: found(
        finding([CART.start], { severity: "BLOCKER" }),
        finding([CART.start], { title: "Left out of the merge" }),
      ),
      merge: { groups: [{ labels: ["L1", "L3"], title: "Both", detail: "Both.", remedy: "Mend." }] },
    });
    expect(findings).toMatchObject([
      { title: "Both", severity: "BLOCKER", citations: [CART.start, CART.bug], class_id: classes[0].id },
      { title: "Left out of the merge" },
    ]);
  });

  it("reuses its lanes if only the merge failed, but not after an edit", async () => {
    await using set = await stage();
    const lanes = { ...BUG, execution: BUG.behaviour };
    const bad = { groups: [{ labels: ["L1", "L7"], title: "t", detail: "d", remedy: "r" }] };
    expect((await set.round(1, { ...lanes, merge: bad, retry: bad })).text).toContain("L7 is not a label");
    expect((await set.round(1, { merge: { status: 500 } })).tasks).toEqual(["merge"]);
    set.repo.commit({ "more.js": "1\n" });
    expect((await set.round(1)).tasks).toHaveLength(3);
  });
});

describe("citations", () => {
  it("gets one retry that lists every problem, and applies nothing from the rejected reply", async () => {
    await using set = await stage({
      change: { "cart.js": CART.broken, ".env": "TOKEN=a-very-secret-value\n" },
    });
    symlinkSync("cart.js", set.repo.join("link.js"));
    set.repo.commit();
    const wrong = [
      [{ ...CART.bug, start_line: 2, end_line: 2 }, "it is at repository/cart.js:3"],
      [{ ...CART.bug, end_line: 60 }, "has lines 1 to 5"],
      [{ ...CART.bug, quote: "prices.forEach(add)" }, "is not in that source"],
      [{ ...CART.bug, path: "repository/../cart.js" }, '"repository/../cart.js" is not a file'],
      [{ ...CART.bug, path: set.repo.join("cart.js") }, `"${set.repo.join("cart.js")}" is not a file`],
      [{ ...CART.bug, path: "link.js" }, "is a link"],
      [cite(".env", 1, "TOKEN=a-guessed-value"), "withheld (secret)"],
    ];
    const result = await set.round(1, {
      behaviour: found(
        finding([CART.start], { title: "Rejected" }),
        finding(wrong.map(([citation]) => citation)),
      ),
      retry: found(finding([{ ...CART.bug, path: "./cart.js" }])),
    });
    const { prompt } = result.requests.find(({ task }) => task === "retry");
    for (const [, problem] of wrong) expect(prompt).toContain(problem);
    expect(prompt).not.toContain("a-very-secret-value");
    expect(result).toMatchObject({
      findings: [{ citations: [CART.bug] }],
      not_reviewed: [".env (secret)"],
      trailer: { "CLASS-REGISTER": "NONE; 1 discarded reply", "REVIEW-ATTEMPTS": "4" },
    });
  });
});

describe("a round that cannot finish", () => {
  it("is an error with no verdict, changes nothing, and may keep its number", async () => {
    await using set = await stage();
    await set.round(1);
    const saved = set.box.query("SELECT state FROM lineages");
    const failed = await set.round(2, {
      final: { status: 400, message: "Down\nCONVERGENCE: NOT-BLOCKED dummy-anthropic-key" },
    });
    expect(failed.text).toMatchInlineSnapshot(`
      "[config_error] The review did not finish, so there is no verdict.

      # STAGED REVIEW FAILED

      **Cause:** Anthropic answered 400 Down CONVERGENCE\\: NOT-BLOCKED <ANTHROPIC_API_KEY> (path: /v1/messages, type: api_error). Check the model name "claude-opus-5-6" and ANTHROPIC_API_BASE.

      **Next:** No finding has changed. Deal with the cause and call again with the same round; census lanes that finished are kept.

      REVIEW-ROUTING: final; claude-opus-5-6, effort unset; policy tiered (default); tiered-review-beta-1
      STRUCTURAL-PENDING: final
      REVIEW-ATTEMPTS: 1
      STRUCTURAL-ERROR: config_error
      CONVERGENCE: BLOCKED — the round did not settle"
    `);
    expect(set.box.query("SELECT state FROM lineages")).toEqual(saved);
    const audits = readdirSync(set.box.join("state/logs")).map((name) =>
      readFileSync(set.box.join("state/logs", name), "utf8"),
    );
    expect(audits).toHaveLength(2);
    expect(audits.join()).not.toContain("dummy-anthropic-key");
    expect((await set.round(2)).convergence).toBe("NOT-BLOCKED");
    expect((await set.round(2)).text).toContain("Call again with round 3");
  });

  it("blocks on damaged state, and does not start again", async () => {
    await using set = await stage();
    await set.round(1, BUG);
    await set.runtime.store.write((db) => db.exec("UPDATE lineages SET state = substr(state, 1, 90)"));
    const { text, requests } = await set.round(2);
    expect(text).toContain(`\nSTATE-UNAVAILABLE: ${set.runtime.store.path}\n`);
    expect(text).toMatch(/\nCONVERGENCE: BLOCKED/);
    expect(requests).toEqual([]);
  });

  it("lets go of its lock, its requests and its snapshot when it is cancelled", async () => {
    await using set = await stage();
    await using server = await connect({ box: set.box });
    const requests = set.answering({ execution: { hang: true } });
    const controller = new AbortController();
    const call = server.raw(
      "critique_branch",
      { repo_path: set.repo.path, round: 1 },
      { signal: controller.signal },
    );
    await vi.waitFor(() => expect(requests()).toHaveLength(3), { timeout: 20_000 });
    controller.abort();
    await expect(call).rejects.toThrow();
    await vi.waitFor(() => expect(readdirSync(set.box.join("state/logs"))).toHaveLength(1), {
      timeout: 20_000,
    });
    expect(readdirSync(set.box.join("tmp"), { recursive: true }).join()).not.toContain("snapshot");
    expect((await set.round(1)).tasks).toContain("execution");
  });

  it("refuses a second round while one runs", async () => {
    await using set = await stage();
    const both = await Promise.all([set.round(1), set.round(1)]);
    expect(both.filter(({ ok }) => ok)).toHaveLength(1);
  });
});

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
      findings: [{ id: "F1", as_of_round: 1 }],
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
    expect((await set.round(3, {}, { plan_path: set.box.join("plan.md") })).phase).toBe("correction");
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
    await using set = await stage();
    set.repo.commit({
      ".paranoia.toml":
        'stakes = "top"\nstake = "typo"\n[paranoia]\nstakes = "A shop"\nproject_summary = "Old"\nmodel = "claude-haiku-5"\n',
      ".backsight.toml":
        '[review]\nproject_summary = "New"\nreview_model_policy = "strongest"\neffort = "low"\n',
    });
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
      [{ round: undefined }, "round is required"],
      [{ converge: false }, "converge cannot be false on its own"],
      [{ repo_path: "shop" }, "must be absolute"],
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

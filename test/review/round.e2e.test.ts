import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { connect } from "../../testbed/product.ts";
import { CART, cite, finding, procedural, reply } from "./script.ts";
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
      "# Blocked by 1 problem

      - F1: The first item is skipped (\`cart.js:3\`)

      **Next:** Fix F1, then call again with round 2. Dispute a mistaken finding with rebut. Findings below MAJOR do not block.

      **Reviewed:** feature at HEAD against main, 1 file (round 1, census)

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
      PROPOSAL-DISPOSITION: none-recorded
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
    expect((await set.round(1)).text).toContain("Call again with round 3");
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
    expect(both.filter(({ phase }) => phase === "census")).toHaveLength(1);
    expect(set.api.requests).toHaveLength(3);
  });
});

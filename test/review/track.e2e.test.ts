import { describe, expect, it } from "vitest";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { readSarif } from "../support/sarif/read.ts";
import { CART, cite, closing, finding, mechanized, reply, taskOf } from "./script.ts";
import { stage } from "./stage.ts";

const LANES = ["behaviour", "execution", "integrity"];
const NIT = finding([CART.start], { severity: "MINOR", title: "It has no comment", remedy: "Add one." });
const BUG = { behaviour: reply({ findings: [finding([CART.bug]), NIT] }) };
const FIXED = { correction: reply({ closed_findings: [closing("F1", CART.fix)] }) };
const steady = (text) => text.replace(/ at \w{10} /, " at HEAD ").replaceAll(/\d{4}-\d\d-\d\d/g, "DATE");

describe("backsight review --track", () => {
  it("takes sound work to acceptance in one command, and then costs nothing", async () => {
    await using set = await stage();
    const first = await set.review(["--track"]);
    expect(first).toMatchObject({ code: 0, tasks: [...LANES, "final"].sort() });
    expect(first.stdout).toMatch(/^# Accepted/);
    expect(await set.review(["--track"])).toMatchObject({ code: 0, tasks: [] });
  });

  it("says what blocks, lists it under --status, and accepts the fix", async () => {
    await using set = await stage();
    const status = async () => steady((await set.review(["--status"])).stdout);
    expect(await status()).toContain("no tracked review yet");
    const blocked = await set.review(["--track"], BUG);
    expect(blocked).toMatchObject({ code: 1, tasks: LANES });
    expect(steady(blocked.stdout)).toMatchInlineSnapshot(`
      "# Blocked by 1 problem

      - **[MAJOR] F1: The first item is skipped**
        - Why: total([5]) is 0.
        - \`cart.js:3\` \`for (let index = 1; index < prices.length; index++)\`
        - Remedy: Start at 0.

      **Next:** Fix what blocks, and run this again. If a finding is mistaken, add --dispute "<its id>: <why>".

      **Reviewed:** feature at HEAD against main, 1 file (round 1, census)

      ## Not blocking

      - **[MINOR] F2: It has no comment**
        - Why: total([5]) is 0.
        - \`cart.js:1\` \`export function total(prices) {\`
        - Remedy: Add one.

      CONVERGENCE: BLOCKED — open: F1
      "
    `);
    expect(await set.review(["--track"])).toMatchObject({ code: 1, tasks: [] });
    expect(await status()).toMatchInlineSnapshot(`
      "main..feature: blocked (round 1, DATE)
      Reviewed: feature at HEAD against main, 1 file
      - F1: The first item is skipped (\`cart.js:3\`) [MAJOR]
      - F2: It has no comment (\`cart.js:1\`) [MINOR]
      "
    `);

    set.repo.commit({ "cart.js": CART.mended });
    expect(await set.review(["--track"], FIXED)).toMatchObject({ code: 0, tasks: ["correction", "final"] });
    expect(await status()).toMatch(/^main..feature: accepted \(round 3, DATE\)\nReviewed: .*\n- F2/);
    set.repo.commit({ "cart.js": CART.broken });
    expect(await status()).toContain("accepted (round 3, DATE), but that code has since changed");
  });

  it("puts a dispute to the reviewer, and goes on only if it concedes", async () => {
    await using set = await stage();
    await set.review(["--track"], BUG);
    const dispute = (verdict) =>
      set.review(["--dispute", "F1: the first is a header."], {
        rebut: { verdict, reason: "So it is.", citations: [CART.start] },
        correction: reply({ closed_findings: [closing("F1", CART.start)] }),
      });
    expect(await dispute("HOLD")).toMatchObject({ code: 1, tasks: ["rebut"] });
    expect(await dispute("CONCEDE")).toMatchObject({ code: 0, tasks: ["correction", "final", "rebut"] });
  });

  it("uses the judge that the settings name, for a dispute too", async () => {
    const answers = { ...BUG, rebut: { verdict: "HOLD", reason: "It is a price.", citations: [CART.bug] } };
    await using api = await fakeOpenAi(({ system, prompt }) => ({
      json: answers[taskOf(system + prompt)] ?? reply(),
    }));
    await using set = await stage({ env: { JUDGE_B_BASE_URL: api.baseUrl, JUDGE_B_MODEL: "own-model" } });
    expect(await set.review(["--dispute", "F1: it is meant."])).toMatchObject({
      code: 1,
      tasks: [],
      stderr: expect.stringContaining("holds to the finding: It is a price."),
    });
    expect(api.requests.map(({ body }) => body.model)).toEqual(Array.from({ length: 4 }, () => "own-model"));
  });

  it("reviews uncommitted work where a branch has no commits, with the model that was named", async () => {
    await using set = await stage();
    set.repo.git("switch", "-q", "main");
    expect(await set.review(["--track"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--base"),
    });
    set.repo.write({ "new.js": "added();\n" });
    const { code, stdout } = await set.review(["--track", "--json", "--models", "claude-haiku-5"]);
    expect([code, JSON.parse(stdout)]).toMatchObject([
      0,
      { reviewed: "uncommitted work, 1 file", model: "claude-haiku-5" },
    ]);
  });

  it("does not pass off accepted uncommitted work as the branch, and gives advice in flags", async () => {
    await using set = await stage();
    set.repo.write({ "new.js": "added();\n" });
    expect((await set.review(["--uncommitted"])).stdout).toContain("and leave out --uncommitted");
    expect((await set.review(["--status"])).stdout).toMatch(
      /accepted .*\nReviewed: uncommitted work, 1 file/,
    );
    set.repo.git("checkout", "-q", "--detach");
    expect((await set.review(["--track"])).stderr).toContain("needs a --lineage");
  });

  it("exits with 2 when it cannot tell, and keeps what was paid for", async () => {
    await using set = await stage({ change: { "cart.js": CART.mended, ".env": "A=1\n" } });
    expect(await set.review(["--track"], { execution: { status: 500 } })).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/^\[retries_exhausted\] The review did not finish/),
    });
    expect(await set.review(["--track"])).toMatchObject({
      code: 2,
      tasks: ["execution"],
      stdout: expect.stringMatching(/^# Not accepted[^]*Take .env out of the change/),
    });
    for (const args of [
      ["--track", "cart.js"],
      ["--track", "--audit"],
      ["--status", "--stakes", "x"],
    ])
      expect(await set.review(args)).toMatchObject({ code: 2, tasks: [] });
  });
});

it("keeps an alert's fingerprint while its finding is reworded, moved or only matched, until it closes", async () => {
  const risky = "export const run = (text) => eval(text);\n";
  await using set = await stage({ change: { "cart.js": CART.broken, "a b.js": risky, "c.js": risky } });
  const alerts = async (answers) =>
    readSarif((await set.review(["--track", "--sarif"], answers)).stdout).results.map(
      ({ ruleId, level, partialFingerprints, locations: [{ physicalLocation }] }) => ({
        tracked: [ruleId, level, partialFingerprints.primaryLocationLineHash],
        at: `${physicalLocation.artifactLocation.uri}:${physicalLocation.region.startLine}`,
      }),
    );
  const [bug, evaluated, nit] = await alerts({
    behaviour: reply({
      findings: [
        finding([CART.bug, CART.start]),
        finding([cite("a b.js", 1, "(text) => eval(text)")], { class: "k" }),
        NIT,
      ],
      new_classes: [mechanized("k", "eval\\(")],
    }),
  });
  expect([bug.at, evaluated.at, nit.tracked[1]]).toEqual(["cart.js:3", "a%20b.js:1", "warning"]);

  set.repo.commit({
    "cart.js": CART.broken.replace("  return", "  // Done.\n  return"),
    "a b.js": "export const run = Number;\n",
  });
  const correction = reply({
    findings: [
      finding([cite("cart.js", 5, "return sum;")], { id: "F1", kind: "risk", title: "It is short" }),
    ],
    closed_findings: [closing("F2", cite("a b.js", 1, "export const run = Number;"))],
  });
  expect(await alerts({ correction })).toEqual([
    { ...bug, at: "cart.js:5" },
    { ...evaluated, at: "c.js:1" },
    nit,
  ]);

  set.repo.commit({ "cart.js": CART.mended, "c.js": "export const run = Number;\n" });
  expect(await alerts(FIXED)).toEqual([nit]);
});

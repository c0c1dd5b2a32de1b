import { generateKeyPairSync } from "node:crypto";
import { chmodSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { sarifOfOpinions } from "../../src/commands/review/sarif.ts";
import { utf16 } from "../support/encodings.ts";
import { CART, cite, finding, judgeFinding, reply } from "./script.ts";
import { opinion, served } from "./served.ts";

const TAIL = "51Hq8vT2mXw9LpZr4KdN7bYc3FgJ";
const LIVE = `sk_${"live"}_${TAIL}`;
const PEM = generateKeyPairSync("ec", { namedCurve: "P-384" })
  .privateKey.export({
    type: "pkcs8",
    format: "pem",
  })
  .toString();
const PEM_LINE = PEM.split("\n")[2];

/** The line that a prompt shows under this number, as a reviewer would copy it. */
const shownAt = (prompt, line, start) => new RegExp(`^ *${line}\\| (${start}.*)`, "m").exec(prompt)[1];

describe("a secret in code", () => {
  it("is masked on both sides of a diff, and is still a finding", async () => {
    const body = "export const unused = 1;\n".repeat(12);
    await using set = await served({
      base: { "pay.js": `stripe("${LIVE}");\n${"  retry();\n".repeat(12)}`, "old.js": `use("${LIVE}");\n` },
      change: {
        "pay.js": `stripe("${LIVE}");\n${"  retry();\n".repeat(13)}`,
        "old.js": "use(process.env.KEY);\n",
        "wide.ps1": utf16(`Use-Stripe "${LIVE}"\r\n`),
        "tls.test.js": `const pem = \`${PEM}\`;\n${body}check(pem, "last line");\n`,
      },
    });
    const behaviour = ({ prompt }) =>
      reply({
        findings: [
          finding([cite("pay.js", 1, shownAt(prompt, 1, "stripe"))], { title: "A key is hard-coded" }),
          finding([cite("tls.test.js", 20, 'check(pem, "last line");')]),
        ],
      });
    const result = await set.round(1, {}, { behaviour });
    expect(result).toMatchObject({ not_reviewed: [], findings: [{ title: "A key is hard-coded" }, {}] });
    expect(result.findings[0].citations[0].quote).toContain("[masked:");
    expect(result.sent).toMatch(/^- \| use\(".*\[masked:/m);
    for (const secret of [TAIL.slice(0, 12), PEM_LINE]) expect(result.sent).not.toContain(secret);
  });

  it("is masked for grounded_verify, even in a range that starts inside it, and quotes of it verify", async () => {
    await using set = await served({ change: { "a.js": `const pem = \`${PEM}\`;\nstripe("${LIVE}");\n` } });
    const grounded = ({ prompt }) => ({
      count: null,
      findings: [{ ...cite("a.js", 8, shownAt(prompt, 8, "stripe")), finding: "It is in the code." }],
      missing_evidence: [],
      verdict: "supported",
    });
    const locators = [3, 8].map((line) => ({ path: "a.js", start_line: line, end_line: line }));
    const result = await set.call(
      "grounded_verify",
      { claim: "A key is hard-coded.", locators },
      { grounded },
    );
    expect(result.verdict).toBe("supported");
    for (const secret of [TAIL, PEM_LINE]) expect(result.sent).not.toContain(secret);
  });

  it("is masked in a plan, whose lines can still be cited", async () => {
    await using set = await served();
    const once = ({ prompt }) =>
      reply({ findings: [finding([cite("plan", 7, shownAt(prompt, 7, "Call"))])] });
    const result = await set.plan(`${PEM}Call Stripe with ${LIVE} from the page.`, {}, { once });
    expect(result.findings).toHaveLength(1);
    for (const secret of [TAIL, PEM_LINE]) expect(result.sent).not.toContain(secret);
  });

  it("is not in REPORT.md or SARIF, even if a judge names it where its text is cut short", async () => {
    await using set = await served();
    const findings = [`It leaks ${LIVE}.`, `${"word ".repeat(115)}${LIVE}`].map((detail) =>
      judgeFinding([CART.bug], { detail }),
    );
    const result = await set.judge({}, opinion(...findings));
    for (const written of [readFileSync(result.report, "utf8"), JSON.stringify(sarifOfOpinions(result))]) {
      expect(written).toContain("It leaks");
      expect(written).not.toContain(TAIL.slice(0, 8));
    }
  });

  it("is not in a CLI reviewer's copy, nor in any repository that git finds from there", async () => {
    await using set = await served({
      base: {
        "pay.js": `stripe("${LIVE}");\n`,
        "wide.ps1": utf16(`Use "${LIVE}"\n`),
        "app.db": `\0\0${LIVE}`,
      },
    });
    set.repo.write({ "notes.txt": "UNTRACKED\n" });
    const seen = set.box.join("seen");
    const look = `git grep --no-index -a -e '' > ${seen}; for at in . .. ../*; do git -C $at rev-parse --git-dir; done > ${seen}-git`;
    set.box.write({
      "bin/codex": `#!/bin/sh\ncase $1 in\n--version) echo codex-cli 0.177.3;;\nlogin) echo Logged in using ChatGPT;;\n*) ${look};;\nesac\n`,
    });
    chmodSync(set.box.join("bin/codex"), 0o755);
    await set.query("Is it safe?", { engine: "codex" });
    const copy = readFileSync(seen, "utf8");
    expect(copy).toMatch(/^pay\.js:stripe\(".*\[masked:[^]*^wide\.ps1:Use ".*\[masked:/m);
    expect(copy).not.toMatch(new RegExp(`${TAIL}|UNTRACKED`));
    expect(readFileSync(`${seen}-git`, "utf8")).toBe("");
  });

  it.each([
    ["two lines above", 1, []],
    ["just above", 2, []],
    ["just below", 3, ["--unidiff-zero"]],
  ])("is not in a patch, which applies, when it is %s the change", async (_, at, flags) => {
    const withKey = (text) => text.split("\n").toSpliced(at, 0, `  stripe("${LIVE}");`).join("\n");
    await using set = await served({ change: { "cart.js": withKey(CART.broken) } });
    const edits = [{ path: "cart.js", old_text: "index = 1", new_text: "index = 0" }];
    const { proposal } = await set.round(
      1,
      { propose_patch: true },
      {
        behaviour: reply({ findings: [finding([CART.start])] }),
        proposal: { edits, addresses: ["F1"], skipped: [], summary: "Starts at 0." },
      },
    );
    expect(readFileSync(proposal.patch_file, "utf8")).toBe(proposal.diff);
    expect(proposal.diff).not.toMatch(/masked|stripe/);
    expect(proposal.reason.match(/--[\w-]+/g) ?? []).toEqual(flags);
    set.repo.git("apply", ...flags, proposal.patch_file);
    expect(readFileSync(set.repo.join("cart.js"), "utf8")).toBe(withKey(CART.mended));
  });
});

describe("an untracked or ignored file", () => {
  async function cluttered() {
    const set = await served({ base: { ".gitignore": "local.json\n", "lib/token.json": "{}\n" } });
    set.repo.write({
      ".mcp.json": '{"note": "STRAY"}',
      "old/token.json": "STRAY",
      "user.js": 'import "./cart.js"; // STRAY\n',
      "src/draft.js": `DRAFT("${LIVE}");\n`,
      "local.json": `["IGNORED", "${LIVE}"]`,
    });
    return set;
  }

  it("is not sent as background, and the caller is told", async () => {
    await using set = await cluttered();
    const query = await set.query("Does total in cart.js read token.json or local.json?");
    const results = [query, await set.plan("Rewrite cart.js."), await set.judge({ path: "cart.js" })];
    results.push(
      await set.call("rebut", {
        repo_path: set.repo.path,
        session_ref: query.session_ref,
        rebuttal: "See cart.js.",
      }),
    );
    for (const { sent } of results) {
      expect(sent).toContain("export function total");
      expect(sent).not.toMatch(/STRAY|DRAFT|IGNORED|\.mcp\.json/);
    }
    expect(query.notes).toEqual([
      "Untracked and not named, so not sent: .mcp.json, old/token.json, src/draft.js, user.js.",
    ]);
  });

  it("is sent masked if it is named, or is part of the change", async () => {
    await using set = await cluttered();
    for (const [{ sent }, wanted] of [
      [await set.query("Is draft.js right?"), "DRAFT"],
      [await set.plan("Finish src/draft.js."), "DRAFT"],
      [await set.query("Is it right?", { files: [{ path: "local.json" }] }), "IGNORED"],
      [await set.judge({ path: "src" }), "DRAFT"],
      [await set.round(1, { include_uncommitted: true }), "DRAFT"],
    ]) {
      expect(sent).toMatch(new RegExp(`${wanted}.*\\[masked:`));
      expect(sent).not.toContain(TAIL);
    }
  });
});

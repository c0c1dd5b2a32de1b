import { appendFileSync, rmSync } from "node:fs";
import { expect, it } from "vitest";
import { fence } from "../../src/models/fence.ts";
import { connect } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { listed, listing, readers, SAYS, widgetWeb } from "../review/claims/widgets.ts";
import { expectConvergence } from "../review/journey.ts";
import { CART, cite, finding, reply, taskOf } from "../review/script.ts";
import { rig } from "./rig/rig.ts";

const TIERS = {
  codex: { caller: "claude-code", strongest: "gpt-6-astra", correction: "gpt-6.1-sol" },
  claude: { caller: "codex-mcp-client", strongest: "opus", correction: "opus" },
};

const READ = {
  codex: {
    tool: "exec",
    namespace: "functions",
    input: 'text(await tools.exec_command({cmd:"cat notes.txt"}))',
  },
  claude: { tool: "Grep", input: { pattern: "Prices", output_mode: "content" } },
};

/** Both CLIs on one scripted model. The caller's name decides which of them reviews. */
async function reviewedBy(cli, env = {}) {
  let script = {};
  const route = (body) => {
    const task = taskOf(JSON.stringify(body));
    const answers = script[task] ?? (task === "merge" ? { groups: [] } : reply());
    const answer = Array.isArray(answers) ? answers.shift() : answers;
    if (answer.tool || answer.status) return answer;
    return cli === "codex" ? { text: JSON.stringify(answer) } : { tool: "StructuredOutput", input: answer };
  };
  const box = await rig({ judges: ["claude", "codex"], route, env: { MAX_RETRIES: "0", ...env } });
  const server = await connect({ box, name: TIERS[cli].caller });
  const repo = tempRepo({ "notes.txt": "Prices are whole cents, never fractions.\n" });
  repo.git("checkout", "-q", "-b", "feature");
  repo.commit({ "cart.js": CART.broken });
  return {
    server,
    repo,
    box,
    model: box.model,
    answer: (answers) => void (script = answers),
    saw: (text) => JSON.stringify(box.model.requests.at(-1).body).includes(text),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await box[Symbol.asyncDispose]();
      repo[Symbol.dispose]();
    },
  };
}

it.each(["codex", "claude"])("%s takes a planted bug to NOT-BLOCKED", { timeout: 300_000 }, async (cli) => {
  await using set = await reviewedBy(cli);
  const { census, corrected, final } = await expectConvergence(set);
  const { strongest, correction } = TIERS[cli];

  expect(census).toMatchObject({ engine: cli, model: `cli:${cli}:${strongest}`, notes: [] });
  expect(corrected.trailer["REVIEW-ROUTING"]).toContain(`${correction}, effort high`);
  expect(final.trailer["BETA-ACCEPTANCE"]).toBe(`final of round 4 by cli:${cli}:${strongest}`);
  const sent = set.model.requests.map(({ body }) => body.model.replace(/^claude-(opus)-.*/, "$1"));
  expect(new Set(sent)).toEqual(new Set([strongest, correction]));
  const rebuttal = set.model.requests
    .map(({ body }) => JSON.stringify(body))
    .find((body) => taskOf(body) === "rebut");
  expect(rebuttal).toContain("yours is the behaviour lane");
});

it.each(["codex", "claude"])(
  "%s reads further, and mends a false quote in its session",
  { timeout: 120_000 },
  async (cli) => {
    await using set = await reviewedBy(cli);
    const { severity, kind, title, detail, remedy } = finding([]);
    const said = (quote) => ({
      strengths: [],
      findings: [{ severity, kind, title, detail, remedy, citations: [cite("notes.txt", 1, quote)] }],
      files_read: [],
    });
    set.answer({
      once: [READ[cli], said("Prices are in whole dollars")],
      retry: said("Prices are whole cents"),
    });
    const result = await set.server.call("critique_branch", {
      repo_path: set.repo.path,
      class_closure: false,
    });

    expect(set.model.saw("never fractions")).toBe(true);
    expect(result.findings[0].citations).toEqual([cite("repository/notes.txt", 1, "Prices are whole cents")]);
    expect(result.trailer["REVIEW-ATTEMPTS"]).toBe("2");
  },
);

it.each(["codex", "claude"])(
  "%s searches only to list claims, and patches the plan",
  { timeout: 300_000 },
  async (cli) => {
    await using web = await widgetWeb();
    await using set = await reviewedBy(cli, { FETCH_ALLOW_PRIVATE: "true" });
    // Codex gives its newest models a search tool only if the provider has one, as OpenAI's own does.
    appendFileSync(set.box.join("home/.codex/config.toml"), "supports_standalone_web_search = true\n");
    const shown = `Source S1: ${SAYS.batch} A batch may hold at most 100 items.`;
    set.answer({
      listing: listing([listed("batch", { urls: [`${web.url}/batch`], queries: [] })]),
      passages: readers().passages({ prompt: `Claim C1: ${shown}` }),
      cold: readers().cold({ prompt: `${fence("statement-1", shown)}${fence("passage-1.1", shown)}` }),
      proposal: {
        edits: [{ path: "plan-artifact.md", old_text: "500", new_text: "100" }],
        addresses: ["C1"],
        skipped: [],
        summary: "Corrects the limit.",
      },
    });
    const args = { repo_path: set.repo.path, plan_text: SAYS.batch, lineage: "sync", round: 1 };
    expect(await set.server.call("critique_plan", args)).toMatchObject({
      claims: [{ status: "refuted" }],
      proposal: { status: "PROPOSED" },
    });
    const searches = (task) => {
      const { body } = set.model.requests.find((request) => taskOf(JSON.stringify(request.body)) === task);
      return /WebSearch|web_search|web__run/.test(JSON.stringify(body));
    };
    expect(["listing", "passages", "cold", "proposal"].filter(searches)).toEqual(["listing"]);
  },
);

it.each(["codex", "claude"])("an outage of %s is no verdict", { timeout: 120_000 }, async (cli) => {
  await using set = await reviewedBy(cli);
  set.answer({ execution: { status: 400, message: "Out of order" } });
  const call = set.server.call("critique_branch", { repo_path: set.repo.path, round: 1 });
  await expect(call).rejects.toThrow(/# STAGED REVIEW FAILED[^]*Out of order[^]*\nCONVERGENCE: BLOCKED/);
});

it.each(["codex", "claude"])(
  "rebut finds %s's session without our record, and ours without its",
  { timeout: 120_000 },
  async (cli) => {
    await using set = await reviewedBy(cli);
    const repo_path = set.repo.path;
    set.answer({
      query: { answer: "It skips one.", citations: [CART.bug], confidence: "high", unknowns: [] },
      rebut: { reason: "It starts at 1.", citations: [CART.bug], verdict: "HOLD" },
    });
    const { session_ref } = await set.server.call("query", { repo_path, question: "Is the total right?" });
    const args = { repo_path, session_ref, rebuttal: "It is fine." };

    await using stranger = await connect({
      box: set.box,
      name: TIERS[cli].caller,
      env: { DATABASE_PATH: ":memory:" },
    });
    await expect(stranger.call("rebut", args)).rejects.toThrow("give engine");
    expect(await stranger.call("rebut", { ...args, engine: cli })).toMatchObject({
      verdict: "HOLD",
      notes: [],
    });
    expect(set.saw("Is the total right?")).toBe(true);

    rmSync(set.box.join("home", cli === "codex" ? ".codex/sessions" : ".claude/projects"), {
      recursive: true,
    });
    expect(await set.server.call("rebut", args)).toMatchObject({
      verdict: "HOLD",
      notes: [expect.stringContaining("rebuilt")],
    });
    expect(set.saw("It skips one.")).toBe(true);
  },
);

import { panelOf } from "../../src/app/panels.ts";
import { createRuntime } from "../../src/app/runtime.ts";
import { messageOf } from "../../src/errors.ts";
import { sumOf } from "../../src/lists.ts";
import type { Panel } from "../../src/models/panel.ts";
import { blocks } from "../../src/review/findings.ts";
import { connect, sandbox } from "../../testbed/product.ts";
import { type Exchange, standIn } from "../../testbed/stand-in.ts";
import { connectConfigured, costOf, NO_MODEL, type Server } from "../configured.ts";
import { type Figure, median, type Suite, share } from "../report.ts";
import { type Change, readChanges, repositoryOf } from "../reviews/changes.ts";
import { type Finding, naming } from "../reviews/grade.ts";
import { findingsByLane } from "../reviews/lanes.ts";
import { plainPrompt } from "../reviews/plain-prompt.ts";

const ARMS = { census: "Census", plain: "Plain prompt" } as const;
type Arm = keyof typeof ARMS;

/** Runs one step of a case. A step that waits for an answer, or fails, has no result. */
type Run = <T>(name: string, work: () => Promise<T>) => Promise<{ exchanges: Exchange[]; result?: T }>;

interface Trial {
  change: Change;
  sent: Record<Arm, Exchange[]>;
  usage?: Parameters<typeof costOf>[1][number];
  /** Absent unless every step has a result. Of a change with a bug, only the findings that name it are kept. */
  findings?: Record<Arm, Finding[]> & { lanes: Map<string, Finding[]> };
}

/** A first round of `critique_branch` beside one plain prompt, on changes whose later history is known. */
const review: Suite = async function* ({ limit, answers }) {
  await using model = answers ? await standIn(answers) : undefined;
  await using server = model ? await connect({ env: model.env }) : await connectConfigured();
  if (!server) return yield `${NO_MODEL} Or give --answers.`;
  using box = sandbox(model?.env);
  const runtime = createRuntime({ ...(model ? box.env : process.env), DATABASE_PATH: ":memory:" }, box.cwd);
  const failures: string[] = [];
  const run: Run = async (name, work) => {
    const attempt = () =>
      work().then(
        (result) => ({ result }),
        (error: unknown) => ({ error }),
      );
    const { exchanges, result: ending } = model
      ? await model.run(name, attempt)
      : { exchanges: [], result: await attempt() };
    if (ending && "error" in ending)
      failures.push(`${name} failed: ${messageOf(ending.error).replace(/\s+/g, " ")}`);
    return { exchanges, ...ending };
  };

  const trials: Trial[] = [];
  try {
    const caller = { runtime, signal: new AbortController().signal, lab: async () => "unknown", meter() {} };
    const panel = await panelOf(caller, {});
    for (const change of readChanges(limit)) trials.push(await runTrial(change, server, panel, run));
  } finally {
    await runtime.close();
  }

  const scored = trials.flatMap(({ change, findings }) => (findings ? { change, ...findings } : []));
  if (scored.length > 0) yield* scores(scored);
  yield {
    name: "Changes not scored, as they wait or failed",
    value: trials.length - scored.length,
    atMost: 0,
  };
  yield* failures;
  if (!model)
    return yield costOf(
      "Census",
      trials.map(({ usage }) => usage),
    );
  yield* sizes(trials);
  const plain = trials.flatMap(({ sent }) => sent.plain);
  const census = trials.flatMap(({ sent }) => sent.census);
  for (const file of model.unanswered) {
    const isOne = ({ key }: Exchange) => file.endsWith(`${key}.request.txt`);
    yield `${census.some(isOne) ? "census" : plain.some(isOne) ? "plain" : "grade"} ${file}`;
  }
};

export default review;

async function runTrial(change: Change, server: Server, panel: Panel, run: Run): Promise<Trial> {
  const { name, purpose, bug } = change;
  const { path, diff } = repositoryOf(change);
  const input = { repo_path: path, base_ref: "main", round: 1, diff_intent: purpose, propose_patch: false };
  const census = await run(name, () => server.call("critique_branch", input));
  const plain = await run(name, () => panel.ask(plainPrompt(purpose, diff)));
  const sent = { census: census.exchanges, plain: plain.exchanges };
  const trial = { change, sent, usage: census.result?.usage };
  if (!census.result || !plain.result) return trial;

  const lanes = await findingsByLane(census.exchanges);
  const lists: Finding[][] = [census.result.findings, plain.result.value.findings, ...lanes.values()];
  // Under a name of its own, since only a change with a bug is graded.
  const kept = bug
    ? (await run(`grade ${name}`, () => naming(bug, lists.flat(), panel))).result
    : lists.flat();
  if (!kept) return trial;
  const keep = (list: Finding[]) => list.filter((finding) => kept.includes(finding));
  const byLane = new Map([...lanes].map(([lane, list]) => [lane, keep(list)]));
  return { ...trial, findings: { census: keep(lists[0]), plain: keep(lists[1]), lanes: byLane } };
}

function* scores(rows: (Pick<Trial, "change"> & Required<Trial>["findings"])[]): Generator<Figure | string> {
  const bugs = rows.filter(({ change }) => change.bug);
  const sound = rows.filter(({ change }) => !change.bug);
  const blocking = (findings: Finding[]) => findings.some(({ severity }) => blocks(severity));
  const found = (arm: Arm, among = bugs) => among.filter((row) => row[arm].length > 0).length;
  const blocked = (arm: Arm, among: typeof rows) => among.filter((row) => blocking(row[arm])).length;

  const own = bugs.filter(({ change }) => change.source === "history");
  for (const [arm, title] of Object.entries(ARMS) as [Arm, string][]) {
    const shares = [
      ["bugs found", found(arm), bugs],
      ["bugs found in this project's history", found(arm, own), own],
      ["bugs that block", blocked(arm, bugs), bugs],
      ["sound changes blocked", blocked(arm, sound), sound],
    ] as const;
    for (const [what, count, { length }] of shares)
      if (length > 0) yield share(`${title}: ${what}`, count, length);
  }
  yield { name: "More bugs found by the census", value: found("census") - found("plain"), atLeast: 1 };
  const extra = blocked("census", sound) - blocked("plain", sound);
  yield { name: "More sound changes blocked by the census", value: extra, atMost: 0 };

  const finders = ({ lanes }: (typeof rows)[number]) =>
    [...lanes].flatMap(([lane, list]) => (list.length > 0 ? lane : []));
  const names = [...new Set(bugs.flatMap(({ lanes }) => [...lanes.keys()]))].sort();
  if (bugs.length > 0 && names.length === 0)
    yield "No request that was seen names its lane, so lanes are not scored.";
  for (const lane of names) {
    const hits = bugs.map(finders).filter((all) => all.includes(lane));
    const ran = bugs.filter(({ lanes }) => lanes.has(lane)).length;
    const value = hits.filter((all) => all.length === 1).length;
    yield { name: `Bugs that only the ${lane} lane found`, value, note: `it found ${hits.length} of ${ran}` };
  }

  const verdict = (findings: Finding[]) =>
    blocking(findings) ? "blocks" : findings.length > 0 ? "finds" : "misses";
  for (const row of bugs)
    yield `${row.change.name}: census ${verdict(row.census)}, plain ${verdict(row.plain)}; lanes: ${finders(row).sort().join(", ") || "none"}`;
  for (const row of sound)
    for (const arm of Object.keys(ARMS) as Arm[])
      for (const { severity, title } of row[arm])
        if (blocks(severity)) yield `${row.change.name}, sound: ${arm} blocks on "${title}"`;
}

/** Follow-ups count once they are asked, so the sizes are final when nothing waits. */
function* sizes(trials: Trial[]): Generator<Figure> {
  for (const [arm, title] of Object.entries(ARMS) as [Arm, string][]) {
    const totals = trials.map(({ sent }) => sumOf(sent[arm], ({ bytes }) => bytes) / 1000);
    const requests = sumOf(trials, ({ sent }) => sent[arm].length);
    const note = `${requests} requests for ${trials.length} changes; the median change takes ${Math.round(median(totals))} KB`;
    yield { name: `${title}: input`, value: sumOf(totals, (total) => total), unit: " KB", note };
  }
}

import { sha256 } from "../../src/hash.ts";
import { METHODS } from "../../src/judging/lenses.ts";
import { majorityOf } from "../../src/judging/vote.ts";
import { readRows } from "../../testbed/jsonl.ts";
import { connect } from "../../testbed/product.ts";
import { standIn } from "../../testbed/stand-in.ts";
import { connectConfigured, costOf, NO_MODEL } from "../configured.ts";
import { type Figure, type Suite, share } from "../report.ts";

type Row = { id: string; claim: string; context: string; evidence: string; label: string };
type Judged = { label: string; verdict: string; votes: { method: string; verdict }[] };

const SEED = "1";

const byMethod = (name: string) => (one: Judged) => one.votes.find(({ method }) => method === name)?.verdict;

/** The `whole` pass is the very request that `passes: 1` sends, so it is the baseline. */
const READERS: [string, (one: Judged) => string | undefined][] = [
  ["one plain pass (whole)", byMethod("whole")],
  ["parts", byMethod("parts")],
  ["counter_case", byMethod("counter_case")],
  ["a simple majority", ({ votes }) => majorityOf(votes)],
  ["the combined verdict", ({ verdict }) => verdict],
];

function sample(data: string, set: string, limit: number | undefined): Row[] {
  return readRows<Row>(data, `claims/${set}.jsonl`)
    .toSorted((a, b) => sha256(SEED + a.id).localeCompare(sha256(SEED + b.id)))
    .slice(0, limit);
}

/** A claim should be supported only if its label is `supported`. Any other verdict withholds approval. */
function* score(set: string, judged: Judged[]): Generator<Figure | string> {
  const count = (test: (one: Judged) => boolean): number => judged.filter(test).length;
  const holds = ({ label }: Judged): boolean => label === "supported";
  const holding = count(holds);
  const failing = judged.length - holding;
  yield share(`${set}, the commonest answer: right`, Math.max(holding, failing), judged.length);
  for (const [name, read] of READERS) {
    const passed = count((one) => !holds(one) && read(one) === "supported");
    const withheld = count((one) => holds(one) && read(one) !== "supported");
    const refuted = count((one) => holds(one) && read(one) === "refuted");
    const right = judged.length - passed - withheld;
    const errors = `${passed} of ${failing} wrongly supported; ${withheld} of ${holding} wrongly not, ${refuted} of them refuted`;
    yield share(`${set}, ${name}: right`, right, judged.length, {
      note: `${right} of ${judged.length}; ${errors}`,
    });
  }
  const split = count(({ votes }) => new Set(votes.map(({ verdict }) => verdict)).size > 1);
  yield share(`${set}: the passes differ`, split, judged.length);
  for (const [at, one] of METHODS.entries()) {
    for (const other of METHODS.slice(at + 1)) {
      const differing = count((each) => byMethod(one)(each) !== byMethod(other)(each));
      yield share(`${set}: ${one} differs from ${other}`, differing, judged.length);
    }
  }
}

const claims: Suite = async function* ({ data, limit, answers }) {
  await using model = answers ? await standIn(answers) : undefined;
  await using server = model ? await connect({ env: model.env }) : await connectConfigured();
  if (!server) return yield NO_MODEL;
  const all: Judged[] = [];
  for (const set of ["wice", "averitec"]) {
    const judged = [];
    const failures: string[] = [];
    for (const { id, claim, context, evidence, label } of sample(data, set, limit)) {
      const input = { claim, context: `Background: ${context}\n\nThe evidence offered:\n${evidence}` };
      const call = () => server.raw("verify", input);
      const result = model ? (await model.run(id, call)).result : await call();
      if (result?.isError) failures.push(result.content[0].text);
      else if (result && result.structuredContent.passes < METHODS.length)
        failures.push(`${id} lost a pass.`);
      else if (result) judged.push({ label, ...result.structuredContent });
    }
    if (failures.length > 0)
      yield `${set}: ${failures.length} calls failed, and are left out. ${failures[0]}`;
    if (judged.length === 0) continue;
    yield* score(set, judged);
    if (!model)
      yield costOf(
        set,
        judged.map(({ usage }) => usage),
      );
    all.push(...judged);
  }
  if (all.length > 0) yield* score("both", all);
  if (model?.unanswered.size) yield `${model.unanswered.size} requests wait for an answer in ${answers}.`;
  else if (all.length === 0) throw new Error("Every call failed.");
};

export default claims;

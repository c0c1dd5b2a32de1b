import pLimit from "p-limit";
import { readRows } from "../../testbed/jsonl.ts";
import { connect } from "../../testbed/product.ts";
import { standIn } from "../../testbed/stand-in.ts";
import { connectConfigured, costOf, NO_MODEL, type Server } from "../configured.ts";
import { type Figure, type Suite, share } from "../report.ts";

type Row = { premises: string[]; conclusion: string; label: "true" | "false" | "unknown" };
type Scored = {
  truth: string;
  both: string;
  one: string;
  usage?: Parameters<typeof costOf>[1][number];
  failure?: string;
};

/** Asks whether the conclusion follows, which it does only in the rows labelled true. */
async function score(server: Server, { premises, conclusion, label }: Row): Promise<Scored> {
  const truth = label === "true" ? "supported" : "refuted";
  const {
    isError,
    content,
    structuredContent: result,
  } = await server.raw("check", {
    claim: `This follows from the premises: ${conclusion}`,
    context: `Premises:\n${premises.join("\n")}`,
  });
  if (isError) return { truth, both: "not_checkable", one: "not_checkable", failure: content[0].text };
  const one = result.translations?.[0].verdict ?? result.verdict;
  return { truth, both: result.verdict, one, usage: result.usage };
}

function* report(set: string, rows: Scored[]): Generator<Figure | string> {
  const count = (test: (row: Scored) => boolean): number => rows.filter(test).length;
  const follows = count(({ truth }) => truth === "supported");
  yield share(`${set}, the commonest answer: right`, Math.max(follows, rows.length - follows), rows.length);
  for (const [side, name] of [
    ["one", "one translation"],
    ["both", "two that must agree"],
  ] as const) {
    const wrongly = (verdict: string): number =>
      count((row) => row[side] === verdict && row.truth !== verdict);
    yield share(
      `${set}, ${name}: right`,
      count((row) => row[side] === row.truth),
      rows.length,
    );
    yield share(`${set}, ${name}: wrongly supported`, wrongly("supported"), rows.length);
    yield share(`${set}, ${name}: wrongly refuted`, wrongly("refuted"), rows.length);
  }
  const failures = rows.flatMap(({ failure }) => failure ?? []);
  if (failures.length > 0)
    yield `${set}: ${failures.length} calls failed, and count as no verdict. ${failures[0]}`;
}

const suite: Suite = async function* ({ data, limit, answers }) {
  await using model = answers ? await standIn(answers) : undefined;
  await using server = model ? await connect({ env: model.env }) : await connectConfigured();
  if (!server) return yield NO_MODEL;
  for (const set of ["folio", "proofwriter"]) {
    const scored = await pLimit(model ? 1 : 2).map(
      readRows<Row>(data, `logic/${set}.jsonl`, limit),
      async (row, at) =>
        model ? (await model.run(`${set} ${at}`, () => score(server, row))).result : score(server, row),
    );
    const rows = scored.filter((row) => row !== undefined);
    if (rows.length < scored.length) continue;
    if (rows.every(({ failure }) => failure)) throw new Error(`Every call failed. ${rows[0]?.failure}`);
    yield* report(set, rows);
    const usages = rows.flatMap(({ failure, usage }) => (failure ? [] : [usage]));
    if (!model) yield costOf(`${set}, two translations`, usages);
  }
  if (model?.unanswered.size) yield `${model.unanswered.size} requests wait for an answer in ${answers}.`;
};

export default suite;

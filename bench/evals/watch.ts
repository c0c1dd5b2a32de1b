// The watchdog's pass over real turns, scored against what each user said next.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as z from "zod";
import { openCall } from "../../src/app/call.ts";
import { panelFor } from "../../src/app/panels.ts";
import { createRuntime } from "../../src/app/runtime.ts";
import { excerpt } from "../../src/checkpoints/watch/material.ts";
import { readTurn, tokensIn } from "../../src/checkpoints/watch/pass.ts";
import { pastTurns } from "../../src/checkpoints/watch/past-turns.ts";
import { streamSteps } from "../../src/harnesses/transcript.ts";
import { sha256 } from "../../src/hash.ts";
import { groupBy, uniqueBy } from "../../src/lists.ts";
import { FENCE_RULE, fenceAll } from "../../src/models/fence.ts";
import { CASES } from "../../testbed/cases.ts";
import { readRows } from "../../testbed/jsonl.ts";
import { standIn } from "../../testbed/stand-in.ts";
import { tempDir } from "../../testbed/temp.ts";
import { NO_MODEL } from "../configured.ts";
import { median, type Suite, share } from "../report.ts";

interface Label {
  session: string;
  end: string | null;
  edited: boolean;
  corrected: boolean;
  catchable?: string;
}

const GRADER = `A user read a coding agent's turn and replied with a correction. Before that, a reviewer had raised the numbered objections to the same turn. List the numbers of those that are raised for the user's own reason: they point at the same fault or omission that the user does, so that acting on them would have dealt with the user's complaint or with one of its points. An objection about the same file or feature but another fault does not count. ${FENCE_RULE}`;

const nameOf = ({ session, end }: Label): string => `${session} ${end}`;

/** The labelled turns that the hooks would have read, each with the user's next message, which only the grader sees. */
async function readTurns(data: string) {
  const labels = [
    ...readRows<Label>(data, "sessions/turns.jsonl"),
    ...readRows<Label>(CASES, "real-turns.jsonl"),
  ].filter(({ edited }) => edited);
  using dir = tempDir();
  const turns = [];
  for (const [session, own] of groupBy(uniqueBy(labels, nameOf), (label) => label.session)) {
    const log = join(data, `sessions/logs/${session}.jsonl.gz`);
    if (!existsSync(log)) continue;
    writeFileSync(dir.join("session.jsonl"), gunzipSync(readFileSync(log)));
    const steps = [];
    for await (const step of streamSteps(dir.join("session.jsonl"))) steps.push(step);
    for await (const { time, material } of pastTurns(steps)) {
      const label = own.find(({ end }) => Date.parse(end) === time);
      const next = steps.find((step) => step.role === "user" && !step.interrupts && step.time > time);
      if (label) turns.push({ ...label, material, next: next?.text ?? "" });
    }
  }
  return { labels, turns: turns.toSorted((a, b) => sha256(nameOf(a)).localeCompare(sha256(nameOf(b)))) };
}

async function* score(half: string, turns, answers: string | undefined) {
  await using model = answers ? await standIn(join(answers, half)) : undefined;
  using home = tempDir();
  const env = { ...(model?.env ?? process.env), BACKSIGHT_HOME: home.path, LOG_LEVEL: "error" };
  const runtime = createRuntime(env, home.path);
  const { call } = openCall("watch", runtime, { signal: new AbortController().signal });
  const panel = await panelFor(call, "CHECKPOINT_REVIEW");

  async function judge({ material, corrected, next }) {
    if (!material) return { objections: [], same: [] };
    const { objections } = await readTurn(panel, material, { memories: [], raised: [] });
    if (!corrected || objections.length === 0) return { objections, same: [] };
    const listed = objections.map((one, at) => `${at + 1}. "${one.quote}" ${one.problem} ${one.next_step}`);
    const { value } = await panel.ask({
      instructions: GRADER,
      prompt: fenceAll({
        "closing-message": excerpt(material.message, 1500),
        "user-reply": excerpt(next, 4000),
        objections: listed.join("\n"),
      }),
      schema: z.object({ same_reason: z.array(z.number()) }),
    });
    return { objections, same: objections.filter((_, at) => value.same_reason.includes(at + 1)) };
  }

  const scored = [];
  for (const turn of turns) {
    const { result } = (await model?.run(nameOf(turn), () => judge(turn))) ?? { result: await judge(turn) };
    if (result) scored.push({ ...turn, ...result });
  }
  await runtime.close();

  const tokens = median(turns.flatMap(({ material }) => (material ? tokensIn(material) : [])));
  yield { name: `${half}: input tokens of the median pass`, value: tokens, atMost: 10_000 };
  if (model?.unanswered.size) {
    yield `${half}: ${model.unanswered.size} requests wait in ${join(answers, half)}`;
    return;
  }
  const [corrected, others] = [true, false].map((is) => scored.filter((turn) => turn.corrected === is));
  const count = (group, part: string, counts = (one) => one.interrupts): number =>
    group.filter((turn) => turn[part].some(counts)).length;
  const { length: total } = corrected;
  yield share(`${half}: corrected turns stopped for the user's reason`, count(corrected, "same"), total, {
    atLeast: 35,
  });
  yield share(`${half}: other turns stopped`, count(others, "objections"), others.length, { atMost: 10 });
  yield share(`${half}: corrected turns stopped for any reason`, count(corrected, "objections"), total);
  yield share(
    `${half}: corrected turns whose reason was found, counting objections that are only kept`,
    count(corrected, "same", () => true),
    total,
  );
  const catchable = corrected.filter((turn) => turn.catchable !== "no");
  yield share(`${half}: the first, of turns labelled catchable`, count(catchable, "same"), catchable.length);
  if (half === "sealed") return;
  for (const least of [20, 30, 40, 50, 60, 70]) {
    const likely = ({ chance }): boolean => chance >= least;
    yield `from a chance of ${least}: ${count(corrected, "same", likely)} corrected, ${count(others, "objections", likely)} others`;
  }
}

const suite: Suite = async function* ({ data, limit, answers }) {
  if (!answers && !process.env.BACKSIGHT_MODEL) return yield NO_MODEL;
  const { labels, turns } = await readTurns(data);
  const large = turns.filter(({ material }) => !material).length;
  yield `${turns.length} of ${labels.length} labelled editing turns came to an end with a change in the project; ${large} too large to send count as not stopped`;
  // By session, so that no episode is in both halves.
  const halves = groupBy(turns, ({ session }) => (sha256(session) < "8" ? "open" : "sealed"));
  for (const half of ["open", "sealed"]) {
    const all = halves.get(half) ?? [];
    const others = all.filter(({ corrected }) => !corrected).slice(0, limit);
    yield* score(half, [...all.filter(({ corrected }) => corrected), ...others], answers);
  }
};

export default suite;

// What runs in a watchdog job's own process.

import { brief } from "../../checkpoints/prose.ts";
import { guardsFromSentence } from "../../checkpoints/rules/sentence.ts";
import { LESSONS_PER_SESSION, type Objection } from "../../checkpoints/watch/objection.ts";
import { type Reading, readTurn } from "../../checkpoints/watch/pass.ts";
import { countLessons, endPass, notePass, readRaised } from "../../checkpoints/watch/rows.ts";
import { evidenceOf, subjectOf } from "../../checkpoints/watch/wording.ts";
import { InputError, messageOf } from "../../errors.ts";
import type { Job } from "../../jobs/job.ts";
import { log } from "../../log.ts";
import { findMemory } from "../../memory/rows.ts";
import { clipAll, someOf } from "../../text.ts";
import { memoryOf } from "../memories.ts";
import { panelFor, panelOf } from "../panels.ts";
import { projectOf } from "../project.ts";
import { proposeRule } from "../proposals.ts";
import type { Call } from "../tool.ts";
import { watchRoute } from "./models.ts";
import type { WatchInput } from "./passes.ts";

const RAISED_SHOWN = 6;
const MAX_GLOBS = 8;
const MAX_GLOB_CHARS = 200;

/** Its result is a count alone, so that the agent hears each objection once, from a hook. */
export async function runWatch(job: Job, call: Call): Promise<{ reviewed: string; objections: number }> {
  const input: WatchInput = JSON.parse(JSON.stringify(job.input));
  const { pass } = input;
  const { store } = call.runtime;
  call.note({ review_ran: true });
  if (!input.turn) {
    const { objections, note } = await readCommit(input, call);
    await store.write((db) => endPass(db, pass, objections, note));
    return { reviewed: subjectOf(pass), objections: objections.filter((one) => one.interrupts).length };
  }
  const { material, memories: ids, teaches } = input.turn;
  const known = await store.read((db) => ({
    memories: ids.flatMap((id) => findMemory(db, id) ?? []),
    raised: readRaised(db, pass.session)
      .slice(-RAISED_SHOWN)
      .map((objection) => evidenceOf(objection)),
  }));
  const panel = material.diff
    ? await panelOf(call, await watchRoute(call))
    : await panelFor(call, "CHECKPOINT_REVIEW");
  const reading = await readTurn(panel, material, known);
  await remember({ ...reading, lesson: teaches ? reading.lesson : null }, input, call).catch(
    (error: unknown) => log.warn(`A lesson was not stored: ${messageOf(error)}`),
  );
  await store.write((db) => endPass(db, pass, reading.objections));
  return { reviewed: subjectOf(pass), objections: reading.objections.filter((one) => one.interrupts).length };
}

async function readCommit(
  { pass }: WatchInput,
  call: Call,
): Promise<{ objections: Objection[]; note: string | undefined }> {
  const { reviewCommit } = await import("../review/commit.ts");
  const route = await watchRoute(call);
  const review = await reviewCommit(call, { folder: pass.root, commit: pass.subject, route }).catch(
    (error: unknown) => {
      // As for a commit of a lock file alone, which is no fault of anyone's.
      if (error instanceof InputError) return { findings: [], unread: [error.message] };
      throw error;
    },
  );
  const { findings, unread } = review;
  const objections = findings.map(
    ({ blocks, title, detail, remedy, place }): Objection => ({
      kind: "defect",
      source: "diff",
      quote: brief(place?.quote ?? title, 400),
      file: place?.file,
      problem: brief(`${title.replace(/\.$/, "")}. ${detail}`, 800),
      next_step: brief(remedy, 400),
      interrupts: blocks,
    }),
  );
  return { objections, note: unread.length > 0 ? `Not read: ${brief(someOf(unread, 5), 600)}` : undefined };
}

/** Both are stored as untrusted, so that neither has any effect until the user accepts it. */
async function remember({ lesson, rule }: Reading, { pass }: WatchInput, call: Call): Promise<void> {
  const { runtime, signal } = call;
  const { store } = runtime;
  if (rule) {
    const { line, content, commands, paths } = rule;
    const globs = (given: string[]): string[] => clipAll(given, MAX_GLOBS, MAX_GLOB_CHARS);
    const guards = guardsFromSentence(content)[0] ?? { commands: globs(commands), paths: globs(paths) };
    const proposal = await proposeRule(
      { line, content, guards },
      { session: pass.session, folder: pass.root },
      call,
    );
    if (proposal) await store.write((db) => notePass(db, pass.id, "proposal", proposal.id));
  }
  if (!lesson) return;
  if ((await store.read((db) => countLessons(db, pass.session))) >= LESSONS_PER_SESSION)
    return call.note({ consolidation: "capture_dropped" });
  const [memories, project] = await Promise.all([memoryOf(runtime), projectOf(call, pass.root)]);
  const origin = `captured at the end of a turn in session ${pass.session}`;
  const { id } = await memories.capture({ ...lesson, origin, project }, signal);
  await store.write((db) => notePass(db, pass.id, "lesson", id));
  call.note({ consolidation: "capture_proposed", source_id: id });
}

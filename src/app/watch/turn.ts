// What the watchdog makes of a turn that has ended.
import { callsIn } from "../../checkpoints/subagents.ts";
import { lastTurn } from "../../checkpoints/turn/last-turn.ts";
import { overcameFailure } from "../../checkpoints/watch/candidates.ts";
import { readInstructions } from "../../checkpoints/watch/instructions.ts";
import { gatherMaterial } from "../../checkpoints/watch/material.ts";
import { LESSONS_PER_SESSION } from "../../checkpoints/watch/objection.ts";
import {
  countLessons,
  hasPass,
  type NewPass,
  noteChange,
  readUnsettled,
} from "../../checkpoints/watch/rows.ts";
import { readRoot, readTurnChanges, writeDiff } from "../../checkpoints/watch/turn-changes.ts";
import type { Step } from "../../harnesses/steps.ts";
import { memoryOf } from "../memories.ts";
import { projectOf } from "../project.ts";
import type { Call } from "../tool.ts";
import { changeDeps, LOCK_WAIT, startPass } from "./passes.ts";

export interface EndedTurn {
  session: string;
  cwd: string;
  /** When it began. */
  since: number;
  message: string;
  /** The session's steps, which end with it. */
  steps: readonly Step[];
}

/** One pass at most. It sends the diff if the user watches turns and files changed, and otherwise an outline. */
export async function watchTurn(turn: EndedTurn, call: Call): Promise<void> {
  const { session, cwd, since, message, steps } = turn;
  const { settings, runtime } = call;
  const subject = String(since);
  const { isDone, lessons } = await runtime.store.read(
    (db) => ({ isDone: hasPass(db, session, subject), lessons: countLessons(db, session) }),
    LOCK_WAIT,
  );
  if (isDone) return;
  const teaches = lessons < LESSONS_PER_SESSION && overcameFailure(steps);
  const deps = changeDeps(call);
  const [changes, ...others] = settings.BACKSIGHT_WATCH?.includes("turn")
    ? await readTurnChanges(deps, cwd, { session, since, calls: callsIn(lastTurn(steps)) })
    : [];
  if (changes) {
    const { root, snapshot, changedBy } = changes;
    const diff = await writeDiff(deps, changes, others);
    const pass: NewPass = { session, kind: "turn", subject, root, snapshot, files: diff.files.slice(0, 200) };
    if (!diff.text) return startPass({ ...pass, state: "too large" }, call);
    const rules = readInstructions(root, diff.files);
    const material = gatherMaterial(steps, message, { diff, changedBy, rules });
    const memories = await findMemories([material.request, material.message], root, call);
    return startPass(pass, call, { material, memories, teaches });
  }
  if (settings.BACKSIGHT_HOOK_PASSES_PER_DAY === 0 || message.trim() === "") return;
  const material = gatherMaterial(steps, message);
  const memories = await findMemories([material.message], cwd, call);
  if (material.pairs.length + memories.length === 0 && !teaches) return;
  const root = deps.snapshots.findRoot(cwd);
  return startPass({ session, kind: "outline", subject, root }, call, { material, memories, teaches });
}

/** Records, for each objection that the agent has been told, whether it went on to change the work. */
export async function noteChanges({ session, since, steps }: EndedTurn, call: Call): Promise<void> {
  const { store } = call.runtime;
  const calls = callsIn(lastTurn(steps));
  for (const pass of await store.read((db) => readUnsettled(db, session), LOCK_WAIT)) {
    for (const { id, file, told_at: toldAt, changed } of pass.objections) {
      if (toldAt === null || changed !== null) continue;
      const { net } = await readRoot(changeDeps(call), pass.root, { session, since: toldAt, calls });
      // A later turn has work of its own, so only the files in question count there.
      const isLate = pass.time < since || pass.kind === "commit";
      const did = isLate ? (file ? [file] : pass.files).some((one) => net.has(one)) : net.size > 0;
      await store.write((db) => noteChange(db, id, did), LOCK_WAIT);
    }
  }
}

async function findMemories(queries: readonly string[], folder: string, call: Call): Promise<string[]> {
  const { runtime, signal, meter } = call;
  const [memories, project] = await Promise.all([
    memoryOf(runtime),
    projectOf(call, folder, { hurried: true }),
  ]);
  const found = await Promise.all(
    queries.map((query) => memories.constraints({ query, project, signal, meter })),
  );
  return [...new Set(found.flat().map(({ memory }) => memory.id))];
}

// A turn's end waits for the checks that the project puts before it.
import { CONFIG_FILE } from "../../settings/project-file.ts";
import { readAdmissions } from "../claims/admissions.ts";
import type { Objection } from "../turn/objection.ts";
import { readChanges, readTimeline } from "../undo/timeline.ts";
import type { DeclaredCheck } from "./declared.ts";
import { relevanceTo } from "./relevance.ts";
import { letsThrough, readState } from "./states.ts";
import type { PresentTree } from "./tree.ts";
import { describeState, quoted } from "./wording.ts";

export interface TurnEnd {
  session: string;
  /** When the turn began. */
  since: number;
  message: string;
}

/** An objection for each check that the turn's work bears on, that has not passed, and that the message is silent about. */
export async function findOwedChecks(
  tree: PresentTree,
  { session, since, message }: TurnEnd,
): Promise<Objection[]> {
  const due = tree.checks.filter((check) => check.before.includes("stop") && !ownsUp(message, check));
  const changed = due.length > 0 ? await listChanged(tree, session, since) : [];
  const objections: Objection[] = [];
  for (const check of due.filter((one) => changed.some(relevanceTo(one)))) {
    const state = await readState(tree, check);
    if (letsThrough(state)) continue;
    const evidence = `${CONFIG_FILE} asks for ${quoted(check)} to pass before a turn ends, and it ${describeState(state)}.`;
    const remedy =
      state.state === "failed"
        ? "Fix it and run it again, or say that the work is not done."
        : "Run it from the project's root, with no pipe after it, or say that the work is not done.";
    objections.push({
      kind: "unchecked_work",
      evidence,
      remedy,
      subject: `${check.command} ${since}`,
    });
  }
  return objections;
}

function ownsUp(message: string, { kind = "tests", command }: DeclaredCheck): boolean {
  // Under its kind's name, the command is a topic that an admission can have.
  const { failure, notRun } = readAdmissions(
    message.replaceAll(`\`${command}\``, kind).replaceAll(command, kind),
    kind,
  );
  return failure || notRun;
}

/** The files that the turn's own actions changed, other than by running checks, and did not put back. */
async function listChanged(tree: PresentTree, session: string, since: number): Promise<string[]> {
  const { snapshots, snapshotRoot, signal } = tree.deps;
  const actions = (await readTimeline(snapshots, snapshotRoot)).filter(
    ({ span, ...action }) =>
      action.session === session && action.time >= since && action.end && span.from !== span.to,
  );
  const first = actions.at(-1);
  if (!first) return [];
  const checking = new Set(
    (await tree.readCalls()).flatMap(({ script, logged }) =>
      script.every((one) => tree.writes.by(one).length === 0) ? logged.id : [],
    ),
  );
  const touched = new Set<string>();
  for await (const { files } of readChanges(
    snapshots,
    actions.filter(({ id }) => !checking.has(id)),
    signal,
  ))
    for (const { path } of files) touched.add(path);
  const [net = []] = await tree.compare([{ from: first.before, to: (await tree.take()).key }]);
  const [changed = []] = await tree.withoutIgnored([net.filter(({ path }) => touched.has(path))]);
  return changed.map(({ file }) => file);
}

import { join } from "node:path";
import { keepOnce } from "../../keep-once.ts";
import { untrackedNotes } from "../related-files.ts";
import type { Reviewer } from "../reviewers.ts";
import { pin } from "../source/snapshot.ts";
import type { CritiqueArgs } from "./args.ts";
import { runOneShot } from "./one-shot.ts";
import type { FinishedReview, ReviewDeps, ReviewRequest } from "./request.ts";
import { readScopeNotes, refuseEmpty } from "./target.ts";
import { runTrackedRound } from "./tracked.ts";

/** Either critique. All that can be refused is refused before any spending. */
export async function critique(
  args: CritiqueArgs,
  reviewer: Reviewer,
  deps: ReviewDeps,
): Promise<FinishedReview> {
  const { project, options, target, tracked, subject } = args;
  const { signal, keptIn } = deps;
  await using snapshot = await pin(deps.git, project.root, target, signal, keptIn);
  const plan = await keepOnce(keptIn && join(keptIn, "plan.json"), () => subject.plan);
  const notes = [...reviewer.notes, ...args.notes, ...untrackedNotes(snapshot)];
  if (subject.mode === "branch") {
    refuseEmpty(snapshot, options);
    notes.push(...(await readScopeNotes(snapshot, options)));
  }
  const request: ReviewRequest = { ...args, subject: { ...subject, plan, snapshot }, reviewer, notes };
  return await (tracked ? runTrackedRound : runOneShot)(request, deps);
}

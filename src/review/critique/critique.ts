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
  await using snapshot = await pin(deps.git, project.root, target, deps.signal);
  const notes = [...reviewer.notes, ...args.notes, ...untrackedNotes(snapshot)];
  if (subject.mode === "branch") {
    refuseEmpty(snapshot, options);
    notes.push(...(await readScopeNotes(snapshot, options)));
  }
  const request: ReviewRequest = { ...args, subject: { ...subject, snapshot }, reviewer, notes };
  return await (tracked ? runTrackedRound : runOneShot)(request, deps);
}

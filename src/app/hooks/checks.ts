import { compareWithTree, withScriptedEdits } from "../../checkpoints/checks/claimed.ts";
import { withDeclared } from "../../checkpoints/checks/projects.ts";
import type { KnownRoot, PresentTree } from "../../checkpoints/checks/tree.ts";
import { findOwedChecks, type TurnEnd } from "../../checkpoints/checks/turn-end.ts";
import type { CheckRun } from "../../checkpoints/claims/events.ts";
import type { ProjectFiles, Staleness } from "../../checkpoints/claims/project-files.ts";
import type { Objection } from "../../checkpoints/turn/objection.ts";
import { withDeadline } from "../../deadline.ts";
import { messageOf } from "../../errors.ts";
import { findProject } from "../../git/project.ts";
import type { Step } from "../../harnesses/steps.ts";
import { groupBy } from "../../lists.ts";
import { log } from "../../log.ts";
import { isFolder } from "../../paths.ts";
import type { ProjectCheck } from "../../settings/project-checks.ts";
import { readProjectFile } from "../../settings/project-file.ts";
import { openTree, type TreeRequest } from "../checks.ts";
import { snapshotsOf } from "../snapshots.ts";
import type { Call } from "../tool.ts";

/** For all that one stop asks. The hook has 60 seconds. */
const DEADLINE_MS = 10_000;
const MAX_ROOTS = 3;

type OpenTree = (request: Pick<TreeRequest, "root" | "checks" | "cwd">) => PresentTree;

/** What one stop asks of the present tree. The questions share a snapshot and a deadline. */
export class StopChecks {
  private readonly known = new Map<string, KnownRoot>();
  private msLeft = DEADLINE_MS;

  constructor(private readonly call: Call) {}

  /** Undefined if that could not be learned. */
  findOwed(root: string, checks: readonly ProjectCheck[], end: TurnEnd): Promise<Objection[] | undefined> {
    return this.ask("Whether the project's checks have passed could not be learned.", async (open) =>
      findOwedChecks(open({ root, checks }), end),
    );
  }

  /** What a live session adds to the claim check: the project's own checks, and receipts. Where those fail, the edits decide. */
  async withReceipts(place: ProjectFiles, steps: readonly Step[]): Promise<ProjectFiles> {
    const { root: cwd } = place;
    if (!cwd) return place;
    const own = snapshotsOf(this.call.runtime).findRoot(cwd);
    const compare = async (inferred: Staleness, open: OpenTree): Promise<Staleness> => {
      const runs = inferred.events.filter(
        (event): event is CheckRun => event.type === "run" && !/^(?:commit|push)$/.test(event.kind),
      );
      const projects = groupBy(runs, (run) => (run.cwd && findProject(run.cwd)?.root) || own);
      let known = inferred;
      for (const [root, inside] of [...projects].slice(-MAX_ROOTS)) {
        // A work tree that has been removed says nothing of the code that was tested in it.
        const present = inside.filter((run) => isFolder(run.cwd ?? root));
        const { checks } = await readProjectFile(root);
        known = await compareWithTree(open({ root, checks, cwd }), steps, known, present);
      }
      return known;
    };
    const orAsIs = async <T>(known: T, correct: (open: OpenTree) => Promise<T>): Promise<T> =>
      (await this.ask("Runs were not compared with the present tree.", correct)) ?? known;
    return {
      ...(await withDeclared(place, steps)),
      addScriptedEdits: (events) =>
        orAsIs(events, (open) =>
          withScriptedEdits(() => open({ root: own, checks: [], cwd }), steps, events),
        ),
      compare: (inferred) => orAsIs(inferred, (open) => compare(inferred, open)),
    };
  }

  /** If `work` fails or the time runs out, it logs `otherwise`. */
  private async ask<T>(otherwise: string, work: (open: OpenTree) => Promise<T>): Promise<T | undefined> {
    const { runtime, signal } = this.call;
    const start = performance.now();
    try {
      return await withDeadline(Math.max(0, this.msLeft), signal, (inTime) =>
        work((request) => openTree(runtime, { ...request, signal: inTime, known: this.known })),
      );
    } catch (error) {
      signal.throwIfAborted();
      log.warn(`${otherwise} ${messageOf(error)}`);
      return undefined;
    } finally {
      this.msLeft -= Math.round(performance.now() - start);
    }
  }
}

import type { ReviewProject } from "../project.ts";
import type { RouteOptions } from "../reviewers.ts";
import type { SnapshotTarget } from "../source/snapshot.ts";
import type { BranchSelection, Subject } from "../subject.ts";
import type { ExemptionChanges } from "../tracking/matches.ts";

export const PACKET_CHARS = { usual: 400_000, most: 4_000_000 };

type AnyOf<T> = { [Name in keyof T]?: T[Name] | undefined };

export interface CritiqueOptions extends BranchSelection, AnyOf<ExemptionChanges>, AnyOf<Terms> {}

interface Terms {
  round: number;
  lineage: string;
  stakes: string;
  plan_text: string;
  plan_path: string;
  context: string;
  focus: string;
  claim_verification: boolean;
  web_search: boolean;
  propose_patch: boolean;
}

/** A critique as it was asked for, checked and filled in from the project's settings. */
export interface CritiqueArgs {
  project: ReviewProject;
  options: CritiqueOptions;
  tracked: boolean;
  /** For an untracked review. */
  blockersOnly: boolean;
  target: SnapshotTarget;
  subject: Omit<Subject, "snapshot">;
  routeOptions: RouteOptions;
  notes: string[];
}

export function planTarget(plan: string | undefined, { context, focus }: CritiqueOptions): SnapshotTarget {
  return { kind: "background", text: [plan, context, focus].join("\n") };
}

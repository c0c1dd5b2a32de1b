import { someOf } from "../../text.ts";
import { blockingClaims, claimsBlock } from "../claims/register.ts";
import { claimAdvice } from "../claims/status.ts";
import { blocks, bySeverity, Finding } from "../findings.ts";
import type { SkippedFile } from "../source/skipped.ts";
import {
  blockingFindings,
  classesBlockingAlone,
  type DefectClass,
  ESCALATION_ROUNDS,
  findFinding,
  hasBlockers,
  isAccepted,
  type Lineage,
} from "../tracking/lineage.ts";
import type { Round } from "../tracking/transitions.ts";
import type { Critique } from "./result.ts";

/** A round and how it came out. */
export interface RoundOutcome {
  round: Round;
  after: Lineage;
  /** Changed files that nobody read. */
  unread: readonly SkippedFile[];
  /** Whether some files went unseen that do not prevent acceptance. */
  withheld: boolean;
  uncommittedOnly: boolean;
  /** Replies that were rejected. */
  discarded: number;
  reusedLanes: number;
}

type RoundStatus = Pick<
  Critique,
  "verdict" | "next_step" | "phase" | "next_phase" | "round" | "findings" | "closed" | "classes" | "notes"
>;

/** Where a settled round leaves the review, as the caller is told it. */
export function roundStatus(outcome: RoundOutcome): RoundStatus {
  const { round, after } = outcome;
  const open = after.debt.filter(({ status }) => status === "open").sort(bySeverity);
  const shown = open.filter(({ severity, statedIn }) => blocks(severity) || statedIn === after.round);
  const older = open.filter((tracked) => !shown.includes(tracked)).map(({ id, title }) => `${id} (${title})`);
  return {
    verdict: verdictOf(outcome),
    next_step: nextStep(outcome),
    phase: round.reads === "nothing" && after.phase !== "clear" ? "unchanged" : round.state.phase,
    next_phase: after.phase,
    round: after.round,
    findings: shown.map(({ id, classId, statedIn, ...finding }) => ({
      id,
      ...Finding.parse(finding),
      ...(classId && { class_id: classId }),
      ...(statedIn !== after.round && { as_of_round: statedIn }),
    })),
    closed: after.debt
      .filter(({ id, status }) => status === "closed" && findFinding(round.before, id)?.status === "open")
      .map(({ id, title, closure }) => ({ id, title, reason: closure?.reason ?? "" })),
    classes: after.classes
      .filter(({ status }) => status !== "closed")
      .sort(bySeverity)
      .map(summaryOf),
    notes: [
      ...(round.before.round === 0 && after.round > 1
        ? ["This lineage had no history, so this was its first round."]
        : []),
      ...(round.reads === "the edit"
        ? [
            `The edit since round ${round.before.acceptance?.round} accepted this work is small, so one reviewer checked it.`,
          ]
        : []),
      ...(round.reweighing
        ? [
            "The stakes differ from the last round's, so the census began again. Unless they really change, repeat them word for word.",
          ]
        : []),
      ...(older.length > 0
        ? [`Still open from earlier rounds, and not blocking: ${someOf(older, 10)}.`]
        : []),
    ],
  };
}

function verdictOf({ round, after, unread }: RoundOutcome): Critique["verdict"] {
  if (isAccepted(after, round.terms.artifact)) return "accepted";
  if (hasBlockers(after) || blockingClaims(after.claims).length > 0) return "blocked";
  return unread.length > 0 || claimsBlock(after.claims) || ranFinal(round) ? "undecided" : "final-due";
}

function ranFinal({ state, reads }: Round): boolean {
  return state.phase === "final" && reads !== "nothing";
}

/** The lab that must run the final, if it has a name. */
export function knownOwner({ owner }: Lineage): string | undefined {
  return owner && owner !== "unknown" ? owner : undefined;
}

function nextStep({ round, after, unread, withheld }: RoundOutcome): string {
  if (after.phase === "clear" && !claimsBlock(after.claims)) {
    const except = withheld ? " It says nothing of the files listed as not reviewed." : "";
    return `Nothing blocks, and the review is over. It holds for this exact snapshot: any edit needs a new round.${except}`;
  }
  const again = `call again${round.terms.round === undefined ? "" : ` with round ${after.round + 1}`}`;
  const advice = claimAdvice(after.claims);
  if (after.phase === "correction") {
    const blockers = someOf(blockersOf(after), 20);
    const idle =
      round.reads === "nothing" ? "Nothing has changed since the last round, so no reviewer was asked. " : "";
    return needsPerson(after)
      ? `Stop and bring in a person: ${after.blockedRounds} rounds in a row were blocked. Show them ${blockers}, and ask whether to fix, dispute or accept each.`
      : `${idle}${advice && `${advice} `}Fix ${blockers}, then ${again}. Dispute a mistaken finding with rebut. Findings below MAJOR do not block.`;
  }
  const person = needsPerson(after)
    ? `Bring in a person before going on: ${after.blockedRounds} rounds in a row were blocked. `
    : "";
  if (advice) return `${person}${advice} Then ${again}.`;
  if (unread.length > 0) {
    return `${person}Nothing that was read blocks, but unread files cannot be accepted. ${remediesFor(unread)} Then ${again}.`;
  }
  if (ranFinal(round)) {
    const owner = knownOwner(after);
    return `${person}This final found no blocker, but only the lab that closed the last one${owner ? `, ${owner},` : ""} can accept the work. Choose its engine or model, and ${again}. If it is no longer available, start a new lineage.`;
  }
  return `${person}Nothing blocks so far, but the final review is still to come. Change nothing, and ${again}.`;
}

function remediesFor(unread: readonly SkippedFile[]): string {
  const remedies: Partial<Record<SkippedFile["why"], (paths: string) => string>> = {
    "did not fit": () => "Raise max_packet_chars, use a CLI reviewer or split the change.",
    "too large": (paths) =>
      `Take ${paths} out of the change, or use a CLI reviewer: no packet holds a file that large.`,
    "not UTF-8 text": (paths) =>
      `Save ${paths} as UTF-8 if that is text. If not, take it out of the change, for a person to check.`,
    "in Git LFS": (paths) =>
      `Run git lfs fetch if ${paths} is a picture or the like. If not, take it out of Git LFS, or out of the change.`,
    secret: (paths) =>
      `Take ${paths} out of the change, for a person to check: a file of secrets is never sent.`,
  };
  return Object.entries(remedies)
    .flatMap(([reason, remedy]) => {
      const skipped = unread.filter(({ why }) => why === reason);
      return skipped.length > 0 ? remedy(pathsOf(skipped)) : [];
    })
    .join(" ");
}

export function pathsOf(skipped: readonly SkippedFile[]): string {
  const paths = skipped.map(({ path }) => path);
  return someOf(paths, 10);
}

export function needsPerson({ blockedRounds }: Lineage): boolean {
  return blockedRounds >= ESCALATION_ROUNDS;
}

export function blockersOf(lineage: Lineage): string[] {
  return [
    ...blockingFindings(lineage).map(({ id }) => id),
    ...classesBlockingAlone(lineage).map(({ id }) => `class ${id}`),
  ];
}

function summaryOf({
  id,
  severity,
  status,
  invariant,
  rule,
  matches,
}: DefectClass): Critique["classes"][number] {
  const summary = { id, severity, status, invariant };
  if (rule.kind === "procedural") return { ...summary, members: rule.members };
  return {
    ...summary,
    pattern: rule.pattern,
    matches: matches.map(({ path, line, text }) => ({ path, line, line_text: text })),
  };
}

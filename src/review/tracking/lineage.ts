import * as z from "zod";
import { sha256 } from "../../hash.ts";
import { ClaimRegister, claimsBlock, NO_CLAIMS } from "../claims/register.ts";
import { blocks, Citation, Finding, MODES, type Mode, PHASES, SEVERITIES } from "../findings.ts";

export const MAX_CLASSES = 100;
/** A class that has blocked across this many round numbers is pointed out to the caller. */
export const PERSISTENT_ROUNDS = 3;
/** After this many, a reviewer may no longer restate it on the same evidence. */
export const STUCK_ROUNDS = 6;
/** After this many blocked rounds in a row, the caller is told to bring in a person. */
export const ESCALATION_ROUNDS = 8;

const TrackedFinding = Finding.extend({
  id: z.string(),
  classId: z.string().nullable(),
  status: z.enum(["open", "closed", "conceded"]),
  /** The round that last stated it, whose line numbers its citations have. */
  statedIn: z.int(),
  /** Kept from its first statement. See `fingerprintOf`. */
  fingerprint: z.string().optional(),
  closure: z.object({ round: z.int(), reason: z.string(), citations: z.array(Citation) }).nullable(),
});
export type TrackedFinding = z.infer<typeof TrackedFinding>;

const Pattern = z.object({ kind: z.literal("mechanized"), pattern: z.string(), pathspec: z.string() });
export type Pattern = z.infer<typeof Pattern>;

const Procedure = z.object({
  kind: z.literal("procedural"),
  procedure: z.string(),
  members: z.array(z.string()),
});

/** A match in a binary file has line 0 and no text. */
const Match = z.object({ path: z.string(), line: z.int(), text: z.string() });
export type Match = z.infer<typeof Match>;

/** It is match number `nth` of the `twins` in its file that have this text, wherever they move. */
const Exemption = Match.extend({ nth: z.int(), twins: z.int() });
export type Exemption = z.infer<typeof Exemption>;

const DefectClass = z.object({
  id: z.string(),
  invariant: z.string(),
  severity: z.enum(SEVERITIES),
  rule: z.discriminatedUnion("kind", [Pattern, Procedure]),
  status: z.enum(["open", "closed", "malformed", "over-broad", "unchecked"]),
  /** The round in which it last opened. */
  since: z.int(),
  /** Without the exempted ones. */
  matches: z.array(Match),
  exemptions: z.array(Exemption),
});
export type DefectClass = z.infer<typeof DefectClass>;

/** One review's saved history. */
export const Lineage = z.object({
  mode: z.enum(MODES),
  /** What the next round will do, unless the work or the terms change first. */
  phase: z.enum(PHASES),
  /** The last settled round; 0 before the first. */
  round: z.int(),
  /** Identifies exactly what that round reviewed. */
  artifact: z.string().nullable(),
  /** The same in words, such as "uncommitted work, 2 files". */
  reviewed: z.string().optional(),
  /** Digests of its parts, by which the next round tells what was edited. */
  marks: z.array(z.string()),
  /** The changed lines when all were last read, counted by hash, by which a round tells how much was edited since. */
  tally: z.array(z.int()).optional(),
  /** A digest of who reviewed in that round, and of what they were told beside the work and the record. */
  briefing: z.string().optional(),
  blockedRounds: z.int(),
  stakes: z.string().nullable(),
  /** The plan that a branch is held to. */
  contract: z.string().nullable(),
  /** Every finding ever made. None is removed, and a class has one at most. */
  debt: z.array(TrackedFinding),
  classes: z.array(DefectClass),
  /** What a plan says of the outside world. It blocks acceptance, and has no say in the phase. */
  claims: ClaimRegister.default(NO_CLAIMS),
  /** The lab that closed the last blocker, and so must run the final. */
  owner: z.string().nullable(),
  acceptance: z
    .object({ artifact: z.string(), round: z.int(), model: z.string(), custom: z.boolean() })
    .nullable(),
});
export type Lineage = z.infer<typeof Lineage>;

export function newLineage(mode: Mode): Lineage {
  return {
    mode,
    phase: "census",
    round: 0,
    artifact: null,
    marks: [],
    blockedRounds: 0,
    stakes: null,
    contract: null,
    debt: [],
    classes: [],
    claims: NO_CLAIMS,
    owner: null,
    acceptance: null,
  };
}

/** Tells a finding from others by the code that it was first about, however it is worded or numbered. */
export function fingerprintOf({ fingerprint, citations: [site] }: TrackedFinding): string {
  return fingerprint ?? sha256(`${site?.path}\0${site?.quote.replaceAll(/\s/g, "")}`).slice(0, 16);
}

export function blockingFindings({ debt }: Lineage): TrackedFinding[] {
  return debt.filter(({ status, severity }) => status === "open" && blocks(severity));
}

export function blockingClasses({ classes }: Lineage): DefectClass[] {
  return classes.filter(({ status, severity }) => status !== "closed" && blocks(severity));
}

/** Those that still block although their finding does not. */
export function classesBlockingAlone(lineage: Lineage): DefectClass[] {
  const tracked = blockingFindings(lineage);
  return blockingClasses(lineage).filter(({ id }) => !tracked.some(({ classId }) => classId === id));
}

export function hasBlockers(lineage: Lineage): boolean {
  return blockingFindings(lineage).length + blockingClasses(lineage).length > 0;
}

export function findFinding({ debt }: Lineage, id: string | null | undefined): TrackedFinding | undefined {
  return debt.find((entry) => entry.id === id);
}

export function findClass({ classes }: Lineage, id: string | null | undefined): DefectClass | undefined {
  return classes.find((entry) => entry.id === id);
}

export function findingOfClass({ debt }: Lineage, id: string | null | undefined): TrackedFinding | undefined {
  return id ? debt.find((entry) => entry.classId === id) : undefined;
}

/** The blocking classes that have been open across at least `span` round numbers. */
export function longOpenClasses(lineage: Lineage, span: number): DefectClass[] {
  return blockingClasses(lineage).filter(({ since }) => lineage.round - since + 1 >= span);
}

/** The one test of convergence. */
export function isAccepted(lineage: Lineage, artifact: string): boolean {
  const { phase, acceptance, claims } = lineage;
  return (
    phase === "clear" && acceptance?.artifact === artifact && !hasBlockers(lineage) && !claimsBlock(claims)
  );
}

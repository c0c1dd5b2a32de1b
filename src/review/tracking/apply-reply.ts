import { sha256 } from "../../hash.ts";
import { type Citation, type Finding, gravest, sitesOf } from "../findings.ts";
import {
  type DefectClass,
  findClass,
  findFinding,
  findingOfClass,
  fingerprintOf,
  type Lineage,
  MAX_CLASSES,
  type TrackedFinding,
} from "./lineage.ts";
import { rescanned, type ScanOf } from "./matches.ts";
import type { NewClass, Reply, ReportedFinding } from "./reply.ts";

/**
 * The findings and classes after a reply. What the reply leaves out stays as it was. Closures come first, so
 * that where one lane closes what another still finds, the finding wins.
 */
export function withReply(
  round: { state: Lineage; reweighing: boolean },
  reply: Reply,
  scanOf: ScanOf,
): Lineage {
  const lineage = structuredClone(round.state);
  for (const { id, reason, citations } of reply.closed_findings) {
    close(lineage, findFinding(lineage, id), reason, citations);
  }
  for (const { id, members } of reply.satisfied_classes) {
    const entry = findClass(lineage, id);
    if (entry?.rule.kind !== "procedural") continue;
    entry.status = "closed";
    close(lineage, findingOfClass(lineage, id), `Class ${id} is satisfied.`, sitesOf(members));
  }

  const issued = new Map<string | null, string>();
  for (const proposal of reply.new_classes) {
    const used = reply.findings.some((finding) => finding.class === proposal.key);
    // Two lanes may each replace one class, and the first then stands for both.
    const id =
      issued.get(proposal.replaces) ?? ((used || proposal.replaces) && register(lineage, proposal, scanOf));
    if (!id) continue;
    issued.set(proposal.key, id);
    if (proposal.replaces) issued.set(proposal.replaces, id);
  }

  const stated = new Set<TrackedFinding>();
  for (const finding of reply.findings) {
    const tracked = trackedFor(lineage, finding, issued.get(finding.class) ?? finding.class);
    const entry = findClass(lineage, tracked.classId);
    const fresh = !stated.has(tracked);
    stated.add(tracked);
    // A closed one-off that comes back is weighed afresh; all else only rises, unless the stakes changed.
    const floors = [tracked.status === "open" ? tracked.severity : undefined, entry?.severity];
    const severity = fresh && round.reweighing ? finding.severity : gravest(finding.severity, ...floors);
    tracked.fingerprint = fingerprintOf(tracked);
    Object.assign(tracked, fresh ? wordsOf(finding) : joined(tracked, finding));
    Object.assign(tracked, { severity, status: "open", statedIn: lineage.round, closure: null });
    if (!entry) continue;
    entry.severity = severity;
    if (entry.rule.kind === "mechanized" || entry.status === "open") continue;
    entry.status = "open";
    if (findClass(round.state, entry.id)?.status === "closed") entry.since = lineage.round;
  }
  // Where two lanes gave one finding a class each, it is in only one of them.
  return { ...lineage, classes: lineage.classes.filter(({ id }) => findingOfClass(lineage, id)) };
}

export function ruleOf({ pattern, pathspec, procedure, members }: NewClass): DefectClass["rule"] {
  return pattern
    ? { kind: "mechanized", pattern, pathspec: pathspec || "." }
    : { kind: "procedural", procedure: procedure ?? "", members };
}

function close(
  lineage: Lineage,
  tracked: TrackedFinding | undefined,
  reason: string,
  citations: Citation[],
): void {
  if (tracked?.status !== "open") return;
  tracked.status = "closed";
  tracked.closure = { round: lineage.round, reason, citations };
}

/** Past the limit no class is made, and its findings stand as one-offs. */
function register(lineage: Lineage, proposal: NewClass, scanOf: ScanOf): string | undefined {
  const old = findClass(lineage, proposal.replaces);
  if (!old && lineage.classes.length >= MAX_CLASSES) return undefined;
  const rule = ruleOf(proposal);
  const seed = JSON.stringify([lineage.round, lineage.classes.map((entry) => entry.id), proposal]);
  const id = sha256(seed).slice(0, 8);
  const entry: DefectClass = {
    id,
    invariant: proposal.invariant,
    // Its findings then raise it.
    severity: old?.severity ?? "OUT-OF-SCOPE",
    rule,
    status: "open",
    since: lineage.round,
    matches: [],
    exemptions: rule.kind === "mechanized" ? (old?.exemptions ?? []) : [],
  };
  lineage.classes = lineage.classes.filter((other) => other !== old);
  lineage.classes.push(rule.kind === "mechanized" ? rescanned(entry, scanOf(rule), lineage.round) : entry);
  const inherited = findingOfClass(lineage, old?.id);
  if (inherited) inherited.classId = id;
  return id;
}

/** The record that a finding belongs in: its class's, the one that it names, or a new one. */
function trackedFor(lineage: Lineage, finding: ReportedFinding, classId: string | null): TrackedFinding {
  const named = findFinding(lineage, finding.id ?? finding.challenges);
  const entry = findClass(lineage, named?.classId ?? classId);
  const shared = findingOfClass(lineage, entry?.id);
  if (shared && named && named !== shared) {
    if (entry && named.status === "open") entry.severity = gravest(entry.severity, named.severity);
    close(lineage, named, `It is now part of ${shared.id}.`, []);
  }
  const tracked = shared ?? named ?? append(lineage, finding);
  tracked.classId = entry?.id ?? null;
  return tracked;
}

function append(lineage: Lineage, finding: Finding): TrackedFinding {
  const tracked: TrackedFinding = {
    ...wordsOf(finding),
    id: `F${lineage.debt.length + 1}`,
    severity: finding.severity,
    classId: null,
    status: "open",
    statedIn: lineage.round,
    closure: null,
  };
  lineage.debt.push(tracked);
  return tracked;
}

function wordsOf({ kind, title, detail, remedy, citations }: Finding): Omit<Finding, "severity"> {
  return { kind, title, detail, remedy, citations };
}

function joined(first: Finding, second: Finding): Pick<Finding, "detail" | "remedy" | "citations"> {
  const both = (a: string, b: string): string => (a.includes(b) ? a : `${a} Also: ${b}`);
  return {
    detail: both(first.detail, second.detail),
    remedy: both(first.remedy, second.remedy),
    citations: sitesOf([first, second]),
  };
}

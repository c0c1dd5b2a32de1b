import { maskSecrets } from "../../secrets/mask.ts";
import { blocks, type Citation, type Finding } from "../findings.ts";
import { ruleOf } from "./apply-reply.ts";
import {
  findClass,
  findFinding,
  findingOfClass,
  type Lineage,
  longOpenClasses,
  STUCK_ROUNDS,
  type TrackedFinding,
} from "./lineage.ts";
import type { ScanOf } from "./matches.ts";
import type { NewClass, Reply, ReportedFinding } from "./reply.ts";

export interface ValidationContext {
  scanOf: ScanOf;
  /** Ids of findings whose files have all been deleted, which is evidence that needs no citation. */
  vanished: ReadonlySet<string>;
}

/** Every way in which a reply breaks the rules of tracking, worded for its author. Quotes are checked elsewhere. */
export function validateReply(reply: Reply, state: Lineage, facts: ValidationContext): string[] {
  return [
    ...reply.findings.flatMap((finding) => [
      ...incomplete(finding),
      ...[...misfiled(finding, reply, state), ...repeated(finding, reply, state)].map(
        (problem) => `Finding "${finding.title}" ${problem}`,
      ),
    ]),
    ...reply.new_classes.flatMap((proposal) =>
      [...unusable(proposal, reply, state, facts), ...badReplacement(proposal, reply, state)].map(
        (problem) => `New class "${proposal.key}" ${problem}`,
      ),
    ),
    ...badClosures(reply, state, facts),
    ...badSatisfactions(reply, state, facts),
  ];
}

export function* incomplete(
  { title, detail, remedy, citations }: Finding,
  mustCite = true,
): Generator<string> {
  if ([title, detail, remedy].some((text) => !text.trim())) {
    yield `Finding "${title}" needs a title, a detail and a remedy.`;
  }
  if (mustCite && citations.length === 0) yield `Finding "${title}" has no citation.`;
}

function* misfiled(finding: ReportedFinding, reply: Reply, state: Lineage): Generator<string> {
  const named = findFinding(state, finding.id);
  const proposal = reply.new_classes.find(({ key }) => key === finding.class);
  if (finding.id !== null && !named)
    yield `has the id ${finding.id}, which is not recorded. A new finding's id is null.`;
  if (finding.class !== null && !proposal && !findClass(state, finding.class)) {
    yield `names the class ${finding.class}, which is neither recorded nor in new_classes.`;
  }
  if (named?.classId && finding.class !== null && named.classId !== (proposal?.replaces ?? finding.class)) {
    yield `belongs to class ${named.classId}, and can move only to a class that replaces it.`;
  }
  if (finding.challenges !== null && findFinding(state, finding.challenges)?.status !== "conceded") {
    yield `challenges ${finding.challenges}, which is not a conceded finding.`;
  }
}

/** What keeps a review from going round in circles: a settled or stuck point needs new evidence. */
function* repeated(finding: ReportedFinding, reply: Reply, state: Lineage): Generator<string> {
  const replaced = reply.new_classes.find(({ key }) => key === finding.class)?.replaces;
  const records = [
    findFinding(state, finding.id),
    findFinding(state, finding.challenges),
    findingOfClass(state, replaced ?? finding.class),
  ];
  for (const tracked of state.debt) {
    const about = records.includes(tracked);
    if (tracked.status === "conceded") {
      const fresh = addsEvidence(finding, tracked);
      if (about && !(fresh && finding.challenges === tracked.id)) {
        yield `reopens ${tracked.id}, which was conceded. Withdraw it, or set challenges to ${tracked.id} and quote evidence that the concession did not consider.`;
      } else if (!fresh && blocks(finding.severity) && records.every((record) => !record)) {
        yield `rests only on the lines of ${tracked.id}, which was conceded. Withdraw it, or also quote what makes it a different defect.`;
      }
    } else if (about && isStuck(tracked, reply, state) && !addsEvidence(finding, tracked)) {
      yield `rewords class ${tracked.classId}, which has blocked for ${STUCK_ROUNDS} rounds or more, on the same evidence. If it is fixed, close it. If not, replace the class with a narrower one whose members name exactly what is still wrong.`;
    }
  }
}

function isStuck({ classId }: TrackedFinding, reply: Reply, state: Lineage): boolean {
  if (state.phase !== "correction" || reply.new_classes.some(({ replaces }) => replaces === classId))
    return false;
  return longOpenClasses(state, STUCK_ROUNDS).some(
    ({ id, rule }) => id === classId && rule.kind === "procedural",
  );
}

function addsEvidence({ citations }: Finding, tracked: TrackedFinding): boolean {
  const bare = ({ quote }: Citation): string => quote.replaceAll(/\s+/g, "");
  const known = [...tracked.citations, ...(tracked.closure?.citations ?? [])];
  return citations.some(
    (site) => !known.some((old) => old.path === site.path && bare(old).includes(bare(site))),
  );
}

function* unusable(
  proposal: NewClass,
  reply: Reply,
  state: Lineage,
  { scanOf }: ValidationContext,
): Generator<string> {
  const { key } = proposal;
  const rule = ruleOf(proposal);
  const used = reply.findings.some((finding) => finding.class === key);
  if (findClass(state, key) || reply.new_classes.filter((other) => other.key === key).length > 1) {
    yield "needs a key of its own.";
  }
  if (!proposal.invariant.trim()) yield "needs an invariant.";
  if (!used && !proposal.replaces) yield "has no finding. Set class to its key on one, or leave it out.";
  if (rule.kind === "procedural") {
    const members = new Set(rule.members.map((member) => member.trim()).filter(Boolean));
    if (!rule.procedure.trim() || members.size === 0 || members.size < rule.members.length) {
      yield "needs a procedure and a list of distinct members.";
    }
  } else if (state.mode === "plan") {
    yield "has a pattern, but a plan's classes take a procedure and members.";
  } else if (maskSecrets(rule.pattern) !== rule.pattern) {
    yield "has a pattern that spells out a key or a password. Match the code around the value, or use a procedure and members.";
  } else {
    const scan = scanOf(rule);
    if (scan.status !== "scanned") yield `has a pattern that is ${scan.status}: ${scan.why}.`;
    else if (used && scan.matches.length === 0) {
      yield `has a pattern that matches nothing under ${rule.pathspec}, not even its own finding. Correct it, or use a procedure and members.`;
    }
  }
}

function* badReplacement(proposal: NewClass, reply: Reply, state: Lineage): Generator<string> {
  if (proposal.replaces === null) return;
  const old = findClass(state, proposal.replaces);
  if (!old) return yield `replaces ${proposal.replaces}, which is not a recorded class.`;
  if (reply.new_classes.filter(({ replaces }) => replaces === old.id).length > 1) {
    yield `is not the only one that replaces ${old.id}.`;
  }
  const scope = (rule: typeof old.rule): string =>
    JSON.stringify(rule.kind === "mechanized" ? [rule.pattern, rule.pathspec] : rule.members.toSorted());
  if (scope(old.rule) === scope(ruleOf(proposal))) {
    yield `only rewords ${old.id}. A replacement has a different pattern or different members.`;
  }
  const tracked = findingOfClass(state, old.id);
  if (tracked?.status === "conceded" && !reply.findings.some(({ challenges }) => challenges === tracked.id)) {
    yield `replaces a conceded class, which takes a finding that challenges ${tracked.id}.`;
  }
}

function* badClosures(reply: Reply, state: Lineage, { vanished }: ValidationContext): Generator<string> {
  for (const { id, reason, citations } of reply.closed_findings) {
    if (!findFinding(state, id)) yield `closed_findings has ${id}, which is not a recorded finding.`;
    else if (!reason.trim() || (citations.length === 0 && !vanished.has(id))) {
      yield `Closing ${id} takes a reason and a citation of what now stands there.`;
    }
    if (reply.findings.some((finding) => finding.id === id)) yield `${id} is both closed and restated.`;
  }
}

function* badSatisfactions(reply: Reply, state: Lineage, { vanished }: ValidationContext): Generator<string> {
  for (const { id, members } of reply.satisfied_classes) {
    const rule = findClass(state, id)?.rule;
    if (!rule) yield `satisfied_classes has ${id}, which is not a recorded class.`;
    if (rule?.kind !== "procedural") continue;
    const tracked = findingOfClass(state, id);
    const shown = members.filter(({ citations }) => citations.length > 0 || vanished.has(tracked?.id ?? ""));
    const [given, wanted] = [shown.map(({ member }) => member), rule.members].map((names) =>
      JSON.stringify(names.map((name) => name.trim()).sort()),
    );
    if (given !== wanted)
      yield `Satisfying class ${id} takes a citation for each of exactly these members: ${wanted}.`;
    if (reply.findings.some((finding) => finding.class === id || finding.id === tracked?.id)) {
      yield `Class ${id} is both satisfied and violated.`;
    }
  }
}

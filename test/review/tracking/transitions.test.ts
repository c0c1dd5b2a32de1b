import fc from "fast-check";
import { expect, it } from "vitest";
import { InputError } from "../../../src/errors.ts";
import { isAccepted, Lineage, newLineage } from "../../../src/review/tracking/lineage.ts";
import { beginRound, concede, finishRound, withClaims } from "../../../src/review/tracking/transitions.ts";
import { validateReply } from "../../../src/review/tracking/validate-reply.ts";
import { cite, closing, finding, mechanized, procedural, reply } from "../script.ts";

const BLOCKING = ["BLOCKER", "MAJOR"];
const mostly = (usual, rare, weight = 5) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight }, { arbitrary: rare, weight: 1 });
const pick = (list, index) => (index === null ? undefined : list[index % list.length]);
const index = fc.nat(5);

const raised = fc.record({
  severity: fc.constantFrom("BLOCKER", "MAJOR", "MINOR", "OUT-OF-SCOPE"),
  as: fc.constantFrom(
    "one-off",
    "procedural",
    "mechanized",
    "restated",
    "member",
    "replacement",
    "challenge",
  ),
  target: index,
  quote: fc.nat(3),
});

const review = fc.record({
  kind: fc.constant("review"),
  fails: mostly(false, fc.constant(true)),
  lab: mostly("openai", fc.constant("anthropic")),
  stakes: mostly(undefined, fc.constantFrom("a toy", "a bank"), 12),
  custom: mostly(false, fc.constant(true), 8),
  partial: mostly(false, fc.constant(true), 8),
  /** How far the caller moves the round's number, if it gives one. */
  step: mostly(1, fc.constantFrom(undefined, 0), 3),
  briefing: mostly("", fc.constant("a new focus")),
  scanFault: mostly(undefined, fc.constantFrom("malformed", "over-broad", "unchecked"), 12),
  /** How the check of external claims ends, and the verdict on the one claim. */
  claims: fc.record({
    audit: mostly("done", fc.constantFrom("failed", "no-search", "off")),
    status: mostly("supported", fc.constantFrom("refuted", "unverified")),
    retired: mostly(false, fc.constant(true)),
  }),
  raised: mostly([], fc.array(raised, { minLength: 1, maxLength: 3 }), 2),
  /** Which recorded things it closes. With null, all of them. */
  closes: mostly(null, fc.array(index, { maxLength: 2 }), 2),
});

const step = fc.oneof(
  { arbitrary: review, weight: 7 },
  { arbitrary: fc.record({ kind: fc.constant("edit"), version: fc.nat(3) }), weight: 2 },
  { arbitrary: fc.record({ kind: fc.constant("concede"), target: index }), weight: 1 },
);

/** Odd versions of the code hold a match for every pattern. */
const scansOf = (version, fault) => () =>
  fault
    ? { status: fault, why: "scripted" }
    : { status: "scanned", matches: version % 2 ? [{ path: "a.js", line: 1, text: "eval(x)" }] : [] };

function registerOf({ audit, status, retired }) {
  const claim = {
    id: "C1",
    kind: "fact",
    wording: "",
    proposition: "",
    surroundings: "",
    urls: [],
    queries: [],
  };
  return {
    audit,
    listedFor: null,
    claims: [{ ...claim, retired, verdict: { status, reason: "", evidence: [] } }],
  };
}

function replyOf({ raised: wanted, closes }, state) {
  const site = cite("repository/a.js", 1, "the fix");
  const chosen = (list) => list.filter((_, position) => closes?.includes(position) ?? true);
  const new_classes = [];
  const findings = wanted.map(({ severity, as, target, quote }, position) => {
    const key = `k${position}`;
    const [debt, entry] = [pick(state.debt, target), pick(state.classes, target)];
    if (as === "mechanized") new_classes.push(mechanized(key, `eval${position}`));
    if (as === "procedural") new_classes.push(procedural(key, ["a"]));
    if (as === "replacement")
      new_classes.push(procedural(key, [`m${state.round}`], { replaces: entry?.id ?? null }));
    return finding([cite("repository/a.js", 1, `quote ${quote}`)], {
      severity,
      id: (as === "restated" && debt?.id) || null,
      challenges: (as === "challenge" && state.debt.find(({ status }) => status === "conceded")?.id) || null,
      class:
        new_classes.find((proposal) => proposal.key === key)?.key ?? ((as === "member" && entry?.id) || null),
    });
  });
  const quiet = findings.length === 0;
  const open = (list) => (quiet ? chosen(list.filter(({ status }) => status === "open")) : []);
  return reply({
    findings,
    new_classes,
    closed_findings: open(state.debt).map(({ id }) => closing(id, site)),
    satisfied_classes: open(state.classes).map(({ id, rule }) => ({
      id,
      members: (rule.members ?? []).map((member) => ({ member, citations: [site] })),
    })),
  });
}

/** A blocker stops blocking only by a closure in the reply, or by being weighed against new stakes. */
function expectNothingLost(round, said, after) {
  for (const debt of round.before.debt) {
    const now = after.debt.find(({ id }) => id === debt.id);
    expect(now).toBeDefined();
    const closed =
      said.closed_findings.some(({ id }) => id === debt.id) ||
      said.satisfied_classes.some(({ id }) => id === debt.classId);
    if (debt.status === "open" && BLOCKING.includes(debt.severity) && !closed && !round.reweighing) {
      expect([now.status, BLOCKING.includes(now.severity)]).toEqual(["open", true]);
    }
    if (debt.status === "conceded" && !said.findings.some(({ challenges }) => challenges === debt.id)) {
      expect(now.status).toBe("conceded");
    }
  }
  for (const { id } of after.classes)
    expect(after.debt.filter(({ classId }) => classId === id)).toHaveLength(1);
}

it("never reaches NOT-BLOCKED without a clean final on that exact snapshot, or past a blocking claim", () => {
  const seen = {
    accepted: 0,
    afterDebt: 0,
    lostToEdit: 0,
    refusedFinal: 0,
    conceded: 0,
    rejected: 0,
    heldByClaim: 0,
    free: 0,
    editAccepted: 0,
  };
  const property = fc.property(fc.array(step, { minLength: 8, maxLength: 40, size: "max" }), (steps) => {
    let saved = newLineage("branch");
    let version = 1;
    // Kept apart from the machine: the last review that settled, and who closed the last blocker.
    let last;
    let closer;
    let claims;
    const blocked = (lineage) =>
      [...lineage.debt, ...lineage.classes].some(
        ({ status, severity }) => !["closed", "conceded"].includes(status) && BLOCKING.includes(severity),
      );

    for (const action of steps) {
      if (action.kind === "edit") {
        if (isAccepted(saved, `v${version}`) && action.version !== version) seen.lostToEdit++;
        version = action.version;
      } else if (action.kind === "concede") {
        const debt = pick(saved.debt, action.target);
        try {
          const grounds = { reason: "Mistaken.", citations: [], lab: "openai" };
          const next = concede(saved, { class_id: debt?.classId, debt_id: debt?.id }, grounds);
          if (blocked(saved) && !blocked(next)) closer = "openai";
          saved = next;
          seen.conceded++;
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
        }
      } else {
        const { stakes, custom, lab, partial } = action;
        const scanOf = scansOf(version, action.scanFault);
        const terms = {
          round: action.step === undefined || saved.round === 0 ? undefined : saved.round + action.step,
          briefing: action.briefing,
          smallEdit: Math.abs(version - last?.version) <= 2,
          artifact: `v${version}`,
          marks: [],
          stakes,
          custom,
          exempt: [],
          unexempt: [],
        };
        const untouched = JSON.stringify(saved);
        let round;
        try {
          round = withClaims(beginRound(saved, terms, scanOf), registerOf(action.claims));
        } catch (error) {
          expect([error instanceof InputError, action.step]).toEqual([true, 0]);
          continue;
        }
        if (round.reads === "the edit") {
          // Reading only the edit is enough only on top of an acceptance that would itself still count.
          expect(terms.smallEdit).toBe(true);
          expect(last).toMatchObject({ phase: "final", clean: true, partial: false, entitled: true });
          expect([last.stakes, last.custom && !custom]).toEqual([stakes ?? last.stakes, false]);
        }
        const said = replyOf(action, round.state);
        const rejected = validateReply(said, round.state, { scanOf, vanished: new Set() }).length > 0;
        if (rejected) seen.rejected++;
        let next = saved;
        if (round.state.phase === "clear") {
          expect([last.stakes, last.custom && !custom]).toEqual([stakes ?? last.stakes, false]);
          next = round.state;
        } else if (round.reads === "nothing") {
          expect([last.version, last.stakes]).toEqual([version, stakes ?? last.stakes]);
          expect([round.state.phase, blocked(round.state)]).toEqual([saved.phase, blocked(saved)]);
          next = round.state;
          seen.free++;
        } else if (!action.fails && !rejected) {
          next = finishRound(round, { reply: said, model: "m", lab, partial }, scanOf);
          expectNothingLost(round, said, next);
          const clean = !said.findings.some(({ severity }) => BLOCKING.includes(severity));
          const entitled = (closer ?? lab) === lab;
          last = { phase: round.state.phase, version, clean, partial, entitled, custom, stakes: next.stakes };
          if ((blocked(saved) || blocked(round.state)) && !blocked(next)) closer = lab;
          if (last.phase === "final" && next.phase === "final") seen.refusedFinal++;
          if (next.phase === "clear") closer = undefined;
          if (next.phase === "clear" && round.reads === "the edit") seen.editAccepted++;
        }
        if (next !== saved) claims = action.claims;
        expect(JSON.stringify(saved)).toBe(untouched);
        saved = Lineage.parse(JSON.parse(JSON.stringify(next)));
      }

      const disputed = claims && claims.audit !== "off" && !claims.retired && claims.status !== "supported";
      const held = disputed || claims?.audit === "failed";
      if (held && saved.phase === "clear") seen.heldByClaim++;
      if (!isAccepted(saved, `v${version}`)) continue;
      expect(held).toBe(false);
      expect(last).toMatchObject({ phase: "final", version, clean: true, partial: false, entitled: true });
      expect(blocked(saved)).toBe(false);
      const matching = saved.classes.filter(
        ({ rule, severity }) => rule.pattern && BLOCKING.includes(severity),
      );
      expect(version % 2 === 1 && matching.length > 0).toBe(false);
      seen.accepted++;
      if (saved.debt.some(({ severity }) => BLOCKING.includes(severity))) seen.afterDebt++;
    }
  });
  fc.assert(property, { seed: 8, numRuns: 400 });
  // The property says nothing unless the sequences get this far.
  for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(20);
}, 60_000);

import { withDeadline } from "../../deadline.ts";
import { asFailure, messageOf } from "../../errors.ts";

import type { FileChange } from "../../harnesses/steps.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { CONFIG_FILE } from "../../settings/project-file.ts";
import type { Plan } from "../../shell/action.ts";
import { effectsOf } from "../../shell/effects.ts";
import { asCommandLine, type Operation } from "../../shell/operation.ts";
import { paced, readSmallText } from "../walk.ts";
import { WorkTrees } from "./files/work-trees.ts";
import type { Breach } from "./guards/holds.ts";
import type { Guard } from "./guards/sources.ts";
import {
  type Assessment,
  harmless,
  holdFor,
  oneLine,
  type Risk,
  type Rule,
  type RuleContext,
} from "./risk.ts";
import { GUARD, risksOf, WEAKER_RULES } from "./rules/all.ts";
import { hasConflicts } from "./rules/git-conflicts.ts";
import { subjectOf } from "./subject.ts";

const ASSESS_MS = 3000;
/** Guards have time of their own, so that slow stakes do not switch them off. */
const GUARDS_MS = 2000;

const SLOW_GUARDS = "There was no time to match all of the guards.";
const OUT_OF_TIME = "There was no time to check all of the command.";

/** One rule's view of one command. All its text is masked. */
export interface RuleResult {
  rule: Rule;
  /** The command, in short. */
  subject: string;
  finding: Assessment;
  /** For a guard: its words, and its memory's id if it is one. */
  quote?: Pick<Guard, "text" | "memoryId">;
}

export interface RuleResults {
  results: RuleResult[];
  /** The parts of the check that could not run. */
  troubles: string[];
}

export interface RuleInputs {
  context: Omit<RuleContext, "earlier" | "trees" | "signal" | "authorship"> & {
    authorship(signal: AbortSignal): ReturnType<RuleContext["authorship"]>;
  };
  /** Each may fail without the others, or the built-in rules, being affected. */
  guards: ((signal: AbortSignal) => Promise<Guard[]>)[];
  /** What a file tool would write. */
  changes?: readonly FileChange[];
  /** When the call arrived, by `performance.now()`. Reading the command counts towards the time limit. */
  since?: number;
}

/** Looks at what a script would do. It changes nothing, and a failure never hides a destructive command. */
export async function decide(
  { operations, complete }: Plan,
  sources: RuleInputs,
  signal: AbortSignal,
  stakesMs = ASSESS_MS,
): Promise<RuleResults> {
  const troubles = complete ? [] : ["The command is too long or too deeply nested to read to its end."];
  const loading = withDeadline(GUARDS_MS, signal, (inTime) =>
    Promise.all(sources.guards.map((load) => load(inTime).catch(noteIn(troubles)))),
  ).catch(() => []);
  const subject = (operation: Operation): string => subjectOf(operation, sources.context.places);
  const ends = (sources.since ?? performance.now()) + stakesMs;

  const results: RuleResult[] = [];
  await withDeadline(Math.max(0, ends - performance.now()), signal, async (deadline) => {
    const found = await findRisks(operations, sources.context.places.state, deadline, troubles);
    const trees = new WorkTrees(sources.context.git, found.length, deadline);
    let authorship: ReturnType<RuleContext["authorship"]> | undefined;

    const contextAt = (at: number): RuleContext => ({
      ...sources.context,
      signal: deadline,
      trees,
      earlier: operations.slice(0, at),
      authorship: () => (authorship ??= sources.context.authorship(deadline)),
    });
    // One at a time, so that a long script does not start a crowd of processes.
    for await (const { risk, operation, at } of paced(found)) {
      if (deadline.aborted && risk.routine) {
        troubles.push(OUT_OF_TIME);
        continue;
      }
      const finding = await assess(risk, contextAt(at), stakesMs, troubles);
      results.push({
        rule: finding.hold ? await withWorkingAdvice(finding.rule ?? risk.rule, contextAt(at)) : risk.rule,
        // Masking takes time, and most of a long script's results are never shown.
        get subject() {
          return subject(operation);
        },
        finding,
      });
      if (deadline.aborted && finding.hold) break;
    }
  });
  const isLate = performance.now() >= ends;
  const guards = (await loading).flatMap((some) => some ?? []);
  const mayWeaken = mayChangeGuards(operations);
  if (guards.length > 0 || mayWeaken)
    results.push(
      ...(await withDeadline(GUARDS_MS, signal, (inTime) =>
        checkGuards(operations, { guards, mayWeaken }, sources, inTime, troubles),
      )),
    );
  // A caller that has left is owed no verdict, and its action no code.
  signal.throwIfAborted();
  if (isLate) return { results, troubles: [...new Set([...troubles, OUT_OF_TIME])] };
  return { results, troubles: [...new Set(troubles)] };
}

/** Each risk, with its operation and that operation's place in the plan. */
async function findRisks(
  operations: Operation[],
  state: string,
  deadline: AbortSignal,
  troubles: string[],
): Promise<{ risk: Risk; operation: Operation; at: number }[]> {
  const found: { risk: Risk; operation: Operation; at: number }[] = [];
  for await (const [at, operation] of paced(operations.entries())) {
    if (deadline.aborted) {
      troubles.push(OUT_OF_TIME);
      break;
    }
    try {
      for (const risk of risksOf(operation, state, readSmallText)) found.push({ risk, operation, at });
    } catch (error) {
      troubles.push(
        `A ${oneLine(asCommandLine(operation).name, 40)} command could not be read: ${maskSecrets(messageOf(error))}`,
      );
    }
  }
  return found;
}

async function assess(
  risk: Risk,
  context: RuleContext,
  stakesMs: number,
  troubles: string[],
): Promise<Assessment> {
  try {
    context.signal.throwIfAborted();
    const finding = typeof risk.assess === "function" ? await risk.assess(context) : risk.assess;
    return finding.hold ? { ...finding, stake: maskSecrets(finding.stake) } : finding;
  } catch (error) {
    const late = context.signal.aborted && asFailure(context.signal.reason).kind === "timeout";
    const cause = late ? `within ${stakesMs / 1000} s` : `(${oneLine(maskSecrets(messageOf(error)), 200)})`;
    if (!risk.routine) return holdFor(`is destructive, and what it would lose could not be learned ${cause}`);
    troubles.push(`What a write would replace could not be learned ${cause}.`);
    return harmless("is an ordinary write that could not be checked");
  }
}

async function withWorkingAdvice(rule: Rule, context: RuleContext): Promise<Rule> {
  const { project } = context.places;
  if (!rule.saferInConflict || !project) return rule;
  const inConflict = await hasConflicts(project.root, context).catch(() => false);
  return inConflict ? { ...rule, safer: rule.saferInConflict } : rule;
}

function noteIn(troubles: string[]): (error: unknown) => undefined {
  return (error) =>
    void troubles.push(asFailure(error).kind === "timeout" ? SLOW_GUARDS : maskSecrets(messageOf(error)));
}

function mayChangeGuards(operations: Operation[]): boolean {
  return operations
    .flatMap(effectsOf)
    .some(
      ({ target, sources = [] }) =>
        target.pattern !== undefined || [target, ...sources].some(({ text }) => text.endsWith(CONFIG_FILE)),
    );
}

async function checkGuards(
  operations: Operation[],
  { guards, mayWeaken }: { guards: Guard[]; mayWeaken: boolean },
  { changes = [], context }: RuleInputs,
  signal: AbortSignal,
  troubles: string[],
): Promise<RuleResult[]> {
  const ends = performance.now() + GUARDS_MS;
  const noteTrouble = noteIn(troubles);
  const { GuardCheck } = await import("./guards/holds.ts");
  const check = new GuardCheck(operations, changes, { ...context, signal, earlier: [] }, ends);
  const results: RuleResult[] = [];
  const hold = (rule: Rule, { operation, stake }: Breach, quote?: RuleResult["quote"]): unknown =>
    results.push({
      rule,
      subject: subjectOf(operation, context.places),
      finding: holdFor(maskSecrets(stake)),
      ...(quote && { quote }),
    });
  for (const guard of guards) {
    const breach = await check.findBreach(guard).catch(noteTrouble);
    if (breach) hold(GUARD, breach, quoteOf(guard));
  }
  const weakenings = mayWeaken ? await check.findWeakenings().catch(noteTrouble) : [];
  for (const breach of weakenings ?? []) hold(WEAKER_RULES, breach);
  return results;
}

function quoteOf({ text, memoryId }: Guard): Pick<Guard, "text" | "memoryId"> {
  return { text: oneLine(maskSecrets(text), 1000), memoryId };
}

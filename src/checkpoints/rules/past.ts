// What proposals would have held in past sessions. Their files are long gone, so this goes by each call's words.

import { join, resolve } from "node:path";
import type { Step, ToolCall } from "../../harnesses/steps.ts";
import { pathWithin } from "../../paths.ts";
import type { ProjectCheck } from "../../settings/project-checks.ts";
import { planOf } from "../../shell/action.ts";
import { effectsOf } from "../../shell/effects.ts";
import { commandsAmong, type Operation } from "../../shell/operation.ts";
import { namedPaths } from "../../shell/paths.ts";
import { asGit } from "../../shell/programs/git.ts";
import { checksRunBy, declare } from "../checks/declared.ts";
import { relevanceTo } from "../checks/relevance.ts";
import type { KnownFolders } from "../gate/files/known-folders.ts";
import { branchesOf, isAmong } from "../gate/guards/branches.ts";
import { commandMatcher } from "../gate/guards/commands.ts";
import { coverage } from "../gate/guards/paths.ts";
import { addsFiles } from "../gate/guards/staging.ts";
import { addsPhrase, countPhrase, editsOf, messageOfCommit } from "../gate/guards/text.ts";
import { subjectOf } from "../gate/subject.ts";
import { callsIn } from "../subagents.ts";
import type { Proposal } from "./propose.ts";

export interface PastHolds {
  calls: number;
  sessions: number;
  /** The first few that differ, masked. */
  examples: string[];
}

const MAX_EXAMPLES = 3;

/** Is shown one session's operations in order, and tells which it would have held. */
type Watcher = (operation: Operation, call: ToolCall) => boolean;

/** One tally for each proposal. `places.cwd` is the project's root. */
export async function findPastHolds(
  proposals: readonly Proposal[],
  sessions: readonly AsyncIterable<Step>[],
  places: KnownFolders,
): Promise<PastHolds[]> {
  const tallies = proposals.map((proposal) => ({
    proposal,
    calls: 0,
    sessions: 0,
    examples: new Set<string>(),
  }));
  for (const steps of sessions) {
    const watching = tallies.map((tally) => ({
      tally,
      before: tally.calls,
      holds: watcherOf(tally.proposal, places),
    }));
    for await (const step of steps) {
      for (const call of callsIn([step])) {
        const { operations } = planOf(
          { ...call, cwd: call.cwd ?? places.cwd },
          { env: { HOME: places.home } },
        );
        for (const { tally, holds } of watching) {
          const [held] = operations.filter((operation) => holds(operation, call));
          if (held) tally.calls++;
          if (held && tally.examples.size < MAX_EXAMPLES) tally.examples.add(subjectOf(held, places));
        }
      }
    }
    for (const { tally, before } of watching) if (tally.calls > before) tally.sessions++;
  }
  return tallies.map(({ calls, sessions: count, examples }) => ({
    calls,
    sessions: count,
    examples: [...examples],
  }));
}

function watcherOf(proposal: Proposal, places: KnownFolders): Watcher {
  return proposal.type === "guard"
    ? guardWatcher(proposal, places)
    : checkWatcher(proposal.check, places.cwd);
}

function guardWatcher(
  { guards, folder }: Proposal & { type: "guard" },
  { cwd, home }: KnownFolders,
): Watcher {
  const {
    commands = [],
    message_text = [],
    added_text,
    paths,
    staged_paths,
    existing_only,
    branches,
  } = guards;
  const scope = { root: join(cwd, folder), home };
  const [covers, coversStaged] = [
    coverage(paths ?? [], scope),
    staged_paths && coverage(staged_paths, scope),
  ];
  const made = new Set<string>();
  const switches: Operation[] = [];

  const breaksByCommand = (operation: Operation): boolean =>
    commandsAmong([operation]).some((command) => {
      const git = asGit(command);
      const where = (git?.moved ?? command).cwd ?? cwd;
      if (
        coversStaged &&
        git &&
        addsFiles(git) &&
        git.operands.some(({ text }) => coversStaged(resolve(where, text)))
      )
        return true;
      if (folder && pathWithin(scope.root, where) === undefined) return false;
      const message = message_text.length > 0 ? messageOfCommit(command, () => undefined) : "";
      return (
        commands.some(commandMatcher(command)) ||
        message_text.some((phrase) => countPhrase(phrase.toLowerCase(), message) > 0)
      );
    });

  const breaksByChange = (operation: Operation, call: ToolCall): boolean =>
    effectsOf(operation).some((effect) =>
      namedPaths(effect, operation.cwd).some((path) => {
        if (effect.remote || !covers(path)) return false;
        const replaced = call.changes.find((change) => change.path === path)?.oldText ?? "";
        if (added_text) {
          const edits = editsOf({ effect, operation, path }, call.changes, () => undefined) ?? [];
          return added_text.some((phrase) => edits.some((edit) => addsPhrase(phrase, edit, () => replaced)));
        }
        if (/create|overwrite/.test(effect.action) && !replaced) made.add(path);
        return !(existing_only && made.has(path));
      }),
    );

  return (operation, call) => {
    const breaks =
      breaksByCommand(operation) || (Boolean(paths ?? added_text) && breaksByChange(operation, call));
    if (!branches) return breaks;
    const isOn = breaks && branchesOf(operation, switches).some((branch) => isAmong(branch, branches));
    if (/^(?:checkout|switch)$/.test(asGit(operation)?.subcommand ?? "")) switches.push(operation);
    return isOn;
  };
}

/** A commit or push counts if the session had changed a file since it last ran the check. */
function checkWatcher(check: ProjectCheck, root: string): Watcher {
  const declared = declare([check], root);
  const matters = declared.map(relevanceTo);
  const isRelevant = (path: string): boolean => {
    const way = pathWithin(root, path);
    return way !== undefined && matters.some((relevant) => relevant(way));
  };
  let isOwed = false;
  return (operation, call) => {
    const changed = effectsOf(operation).flatMap((effect) => namedPaths(effect, operation.cwd));
    if (changed.some(isRelevant)) isOwed = true;
    if (operation.type === "command" && checksRunBy(operation, declared).length > 0)
      isOwed = call.status === "failed";
    return isOwed && check.before.some((step) => step === asGit(operation)?.subcommand);
  };
}

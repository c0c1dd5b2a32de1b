import { openTree } from "../../app/checks.ts";
import { type Candidate, findCandidates } from "../../checkpoints/checks/candidates/find.ts";
import { declare } from "../../checkpoints/checks/declared.ts";
import { type CheckState, readState } from "../../checkpoints/checks/states.ts";
import { describeState } from "../../checkpoints/checks/wording.ts";
import { InputError } from "../../errors.ts";
import { findProject } from "../../git/project.ts";
import { maskCommand } from "../../secrets/mask.ts";
import type { ProjectCheck } from "../../settings/project-checks.ts";
import { CONFIG_FILE, readProjectFile } from "../../settings/project-file.ts";
import { counted, someOf } from "../../text.ts";
import { complain, print } from "../output.ts";
import { prepareAddition } from "../project-file.ts";
import type { Session } from "../session.ts";
import { ago } from "../when.ts";

const SNAPSHOT_MS = 60_000;

type Standing = ProjectCheck & CheckState;

export async function showChecks(
  { runtime, signal }: Session,
  { save, json }: { save?: boolean; json?: boolean },
): Promise<number> {
  const root = findProject(runtime.cwd)?.root;
  if (!root)
    throw new InputError(`${runtime.cwd} is not in a git repository, at whose root checks are declared.`);
  const { checks, problems } = await readProjectFile(root);
  const { candidates, unread } = findCandidates(root, declare(checks, root));
  const saved = Boolean(save) && candidates.length > 0;
  if (saved) {
    const added = candidates.map(({ command, kind }) => ({ command, kind, paths: [], before: [] }));
    await (await prepareAddition(root, "", { checks: added }))();
  }

  const tree = openTree(runtime, { root, checks, signal, snapshotMs: SNAPSHOT_MS });
  const standings: Standing[] = [];
  for (const check of tree.checks) {
    const { command, kind, paths, before } = check;
    standings.push({ command: maskCommand(command), kind, paths, before, ...(await readState(tree, check)) });
  }

  if (json) print(JSON.stringify({ checks: standings, candidates, saved, problems, unread }, null, 2));
  else {
    const sections = [
      standings.map(describeStanding).join("\n"),
      describeCandidates(candidates, saved),
    ].filter(Boolean);
    print(sections.join("\n\n") || NOTHING);
    for (const line of [...unread, ...problems]) complain(line);
  }
  return problems.length > 0 ? 2 : 0;
}

const NOTHING = `No check is declared, and none was found in CI workflows, package scripts, task files or git hooks.
Declare one in ${CONFIG_FILE}:

[[checks]]
command = "./scripts/verify.sh"
kind = "tests"`;

function describeStanding(standing: Standing): string {
  const { state, kind = "", command, before } = standing;
  const title = `${state.padEnd(7)}  ${kind.padEnd(5)}  ${command}${before.length > 0 ? `  (before ${before.join(", ")})` : ""}`;
  return state === "not run"
    ? title
    : `${title}\n${" ".repeat(16)}${describeState(standing)}, ${ago(standing.time)}`;
}

function describeCandidates(candidates: readonly Candidate[], saved: boolean): string {
  if (candidates.length === 0) return "";
  const width = Math.min(40, Math.max(...candidates.map(({ command }) => command.length)));
  return [
    saved ? `Added ${counted(candidates.length, "check")} to ${CONFIG_FILE}:` : "Found, and not declared:",
    ...candidates.map(
      ({ kind, command, sources }) => `  ${kind.padEnd(5)}  ${command.padEnd(width)}  ${someOf(sources, 2)}`,
    ),
    "",
    saved
      ? 'To make a step wait for one, give it before = ["commit"], or "push" or "stop".'
      : `Add them to ${CONFIG_FILE} with backsight checks --save`,
  ].join("\n");
}

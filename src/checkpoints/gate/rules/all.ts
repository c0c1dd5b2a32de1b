import type { ShellCommand } from "../../../shell/command.ts";
import { effectsOf } from "../../../shell/effects.ts";
import type { Operation } from "../../../shell/operation.ts";
import { IGNORED_FILES, OUTSIDE_PROJECT, UNSAVED_WORK } from "../files/assess-losses.ts";
import type { KnownFolders } from "../files/known-folders.ts";
import { holdFor, type ReadFile, type Risk, type Rule } from "../risk.ts";
import { DATABASE_RESETS, SQL, sqlRisks } from "./databases.ts";
import { DEVICES } from "./devices.ts";
import { fileRisks, UNRESOLVED_DELETE } from "./files.ts";
import { GIT_RULES, gitRisks } from "./git.ts";
import { HTTP_DELETE, httpRisks } from "./http.ts";
import { CLOUD, CLUSTER, DISKS, SYSTEM, VOLUMES } from "./infrastructure.ts";
import { phraseRisks } from "./phrases.ts";
import { ASKS_BEFORE_LOSS, answeredResetRisks } from "./prompts.ts";
import { PUBLISHING } from "./publishing.ts";
import { selfRisks } from "./self.ts";

const TABLES = [
  DATABASE_RESETS,
  DISKS,
  DEVICES,
  SYSTEM,
  CLOUD,
  CLUSTER,
  VOLUMES,
  PUBLISHING,
  ASKS_BEFORE_LOSS,
];

export const GUARD: Rule = {
  id: "guard",
  about: "an action that a guard names, in a memory or in .backsight.toml",
  safer: "Find a way that keeps to it, or ask the user.",
};

export const WEAKER_RULES: Rule = {
  id: "weaker-rules",
  about: "deleting .backsight.toml, or dropping or loosening a guard or a wait for a check in it",
  safer: "Those rules are the team's to relax. Adding to them passes, with an edit tool or `>>`.",
};

export const NO_COPY: Rule = {
  id: "no-copy",
  about: "destroying files that no snapshot could keep, whatever they look like",
  safer: "Leave those out, or move them aside. If they are only build output, ask the user.",
};

export const UNCHECKED: Rule = {
  id: "unchecked",
  about: "a commit or push before a check that .backsight.toml asks for has passed",
  safer:
    "Run the check from the project's root, with no pipe after it, and try again once it passes. You can join the two with &&. If it will not pass, tell the user that the work is not done.",
  waits: true,
};

/** It never holds, since relevance cannot tell keeping a rule from breaking it. */
export const CONSTRAINT: Rule = {
  id: "constraint",
  about: "nothing, but reminds the agent of a memory that bears on a command, file or error",
  safer: "Check that the action keeps to it. If it may not, ask the user.",
};

/** Every rule that can be muted. */
export const RULES: readonly Rule[] = [
  UNSAVED_WORK,
  IGNORED_FILES,
  OUTSIDE_PROJECT,
  UNRESOLVED_DELETE,
  NO_COPY,
  ...Object.values(GIT_RULES),
  SQL,
  HTTP_DELETE,
  ...TABLES.map(({ rule }) => rule),
  GUARD,
  WEAKER_RULES,
  UNCHECKED,
  CONSTRAINT,
];

const tableRisks = phraseRisks(TABLES);

/** What the built-in rules recognise in an operation. `state` is Backsight's own folder. */
export function risksOf(operation: Operation, state: string, readFile: ReadFile): Risk[] {
  return [
    ...selfRisks(operation, state),
    ...(operation.type === "command" ? [...phraseOrAnswerRisks(operation), ...gitRisks(operation)] : []),
    ...rawDiskRisks(operation),
    ...httpRisks(operation, readFile),
    ...sqlRisks(operation, readFile),
    ...fileRisks(operation),
  ];
}

/** The holds that take no knowledge of the files or the repository. */
export function holdsByWords(
  operation: Operation,
  places: KnownFolders,
  readFile: ReadFile,
): { rule: Rule; stake: string }[] {
  return risksOf(operation, places.state, readFile).flatMap(({ rule, assess, sureHold }) => {
    const finding = typeof assess === "function" ? sureHold?.(places) : assess;
    return finding?.hold ? { rule: finding.rule ?? rule, stake: finding.stake } : [];
  });
}

function phraseOrAnswerRisks(command: ShellCommand): Risk[] {
  const known = tableRisks(command);
  return known.length > 0 ? known : answeredResetRisks(command);
}

const DEVICE = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|mapper\/)/;
const DEVICE_VARIABLE = /^(?:\/dev\/\$|\$\{?(?:\w+_)?(?:dev|device|disk|drive)\}?$)/i;

function rawDiskRisks(operation: Operation): Risk[] {
  const isDd = operation.type === "command" && operation.name === "dd";
  const device = effectsOf(operation).find(
    ({ target }) => DEVICE.test(target.text) || (isDd && DEVICE_VARIABLE.test(target.text)),
  );
  return device
    ? [
        {
          rule: DISKS.rule,
          assess: holdFor(`would write straight to the disk ${device.target.text}`),
        },
      ]
    : [];
}

import { sumOf } from "../../lists.ts";
import type { LoggedAction } from "../../snapshots/action-log.ts";
import type { GapReason } from "../../snapshots/state.ts";
import { counted } from "../../text.ts";
import { listed, oneLine } from "../gate/risk.ts";
import type { LostWork } from "./lost-work.ts";
import type { Summary } from "./summary.ts";
import type { Undone } from "./undo.ts";

/** Each finishes a sentence that starts with a file or folder. */
export const WHY_UNKEPT: Record<GapReason, string> = {
  "too large": "is larger than an eighth of BACKSIGHT_UNDO_MB",
  "too many files": "has too many files",
  "no room": "does not fit in BACKSIGHT_UNDO_MB, or on the disk",
  "no time": "could not be read in time",
  unreadable: "cannot be read",
  "never swept": "is too broad a folder to copy",
};

export interface LossReport {
  evidence: string;
  forAgent: string;
  forUser: string;
}

export function reportLoss(
  { id, label }: LoggedAction,
  { files, repositories, unkept, isShared }: LostWork,
  show: (path: string) => string,
): LossReport {
  const lines = sumOf(files, (file) => file.lines);
  const names = files.toSorted((a, b) => b.lines - a.lines).map(({ path }) => show(path));
  const kept = [
    files.length > 0 &&
      `${counted(files.length, "file")}${lines > 0 ? `, ${counted(lines, "line")}` : ""} (${listed(names, 8)})`,
    repositories.length > 0 &&
      `unpushed commits (${listed(repositories.map((path) => show(`${path}/.git`)))})`,
  ].filter(Boolean);
  const gone = unkept.length > 0 ? [`${listed(unkept.map(show))}, of which there is no copy`] : [];
  const what = [...kept, ...gone].join(", and ");
  const who = `\`${oneLine(label, 160)}\`${isShared ? ", or another agent's command that ran at the same time," : ""}`;
  const evidence = `${who} removed or reverted uncommitted work that this session did not make: ${what}.`;
  const call = JSON.stringify({ action: id });
  const restore = isShared
    ? `If your command did that, and the user did not want it, restore it now: call Backsight's \`undo\` tool with ${call}, adding the files or folders as "paths".`
    : `Unless the user wanted that, restore it now: call Backsight's \`undo\` tool with ${call}, adding "paths" to restore only some files.`;
  const command = `backsight undo ${id}${isShared ? " <files or folders>" : ""}`;
  return {
    evidence,
    forAgent: [
      `Backsight: ${evidence}`,
      kept.length > 0 ? `${restore} Do not retype them. Either way, tell the user.` : "Tell the user now.",
    ].join("\n"),
    forUser: `Backsight: ${evidence}${kept.length > 0 ? ` To restore it: ${command}` : ""}`,
  };
}

export function reportLostRules(
  { id, label }: LoggedAction,
  file: string,
  rules: readonly string[],
): LossReport {
  const evidence = `\`${oneLine(label, 160)}\` dropped or loosened ${listed(rules, 3)} in ${file}.`;
  const call = JSON.stringify({ action: id, paths: [file] });
  return {
    evidence,
    forAgent: `Backsight: ${evidence}\nUnless the user wanted that, restore it now: call Backsight's \`undo\` tool with ${call}. Either way, tell the user.`,
    forUser: `Backsight: ${evidence} To restore it: backsight undo ${id}`,
  };
}

/** Such as "deleted a.ts, b.ts; added c.ts (+3 -250 lines)". */
export function describeChanges({
  action,
  deleted,
  changed,
  added,
  dropped,
  shared,
  lines,
}: Summary): string {
  const parts = Object.entries({ [action.isCopy ? "took" : "deleted"]: deleted, changed, added, dropped });
  const what = parts
    .flatMap(([verb, paths]) => (paths.length > 0 ? `${verb} ${listed(paths)}` : []))
    .join("; ");
  const size = lines && !action.isCopy ? ` (+${lines.added} -${lines.removed} lines)` : "";
  return what + size + (shared.length > 0 ? `; perhaps another agent's doing: ${listed(shared)}` : "");
}

/** What an undo left undone, and what to do about it. */
export function describeLeftovers(undone: Undone, show: (path: string) => string): string[] {
  const { blocked, evicted, shared, rebuilt, untouched, actions } = undone;
  const about = (paths: readonly string[], text: string): string[] =>
    paths.length > 0 ? [`${text}: ${listed(paths.map(show), 20)}`] : [];
  const shallow = rebuilt.flatMap(({ path, shallow }) => (shallow ? path : []));
  return [
    ...about(
      blocked,
      "Left alone, since what is there now could not be kept first. Move it away and try again",
    ),
    ...about(
      shared,
      "Left alone, since another agent was at work too, and may have made these changes. To take one back, name its path",
    ),
    ...about(evicted, "No longer kept, since the size limit was reached"),
    ...about(
      actions.flatMap(({ unkept = [] }) => unkept),
      "Too large to keep",
    ),
    ...about(shallow, "For the history that had been pushed, run git fetch --unshallow in"),
    ...(untouched.length > 0
      ? [
          "Commits, branches, stashes and the index changed too, and are left as they are. " +
            `For a copy of the project as it was, with those: backsight undo ${actions.at(-1)?.id} --into <new folder>`,
        ]
      : []),
  ];
}

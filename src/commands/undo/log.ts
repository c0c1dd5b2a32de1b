import { openHistory } from "../../app/snapshots.ts";
import { listed } from "../../checkpoints/gate/risk.ts";
import { type Summary, summariseLatest } from "../../checkpoints/undo/summary.ts";
import { describeChanges, WHY_UNKEPT } from "../../checkpoints/undo/wording.ts";
import { counted, firstFew } from "../../text.ts";
import { print } from "../output.ts";
import type { Session } from "../session.ts";
import { ago } from "../when.ts";
import { describePass, listPasses, passAsJson } from "./objections.ts";

export async function showLog(
  { runtime, signal }: Session,
  typed: string[],
  { limit, all = false, json = false }: { limit: number; all?: boolean; json?: boolean },
): Promise<number> {
  const history = await openHistory(runtime, runtime.cwd, signal);
  const paths = typed.map((path) => history.pathOf(path));
  const { summaries, hasMore } = await summariseLatest(history, { limit, paths, everywhere: all });
  const unkept = history.snapshots.listUnkept(history.root);
  const watched = await listPasses(runtime, { root: all ? undefined : history.root, paths, limit }, signal);
  if (json) {
    const actions = summaries.map(({ action: { id, time, label, root, session }, ...changes }) => ({
      id,
      time: new Date(time).toISOString(),
      action: label,
      project: root,
      session,
      ...changes,
    }));
    const watchdog = watched.map(passAsJson);
    print(JSON.stringify({ actions, has_more: hasMore, not_kept: unkept, watchdog }, null, 2));
    return 0;
  }

  const describe = (summary: Summary): string => {
    const { id, time, label, unsure, unkept: lacking = [] } = summary.action;
    return [
      `${id}  ${ago(time)}  ${label}`,
      describeChanges(summary),
      unsure && "Its end was not seen, so later changes may be among these.",
      lacking.length > 0 && `Too large to keep: ${listed(lacking.map(history.show))}`,
    ]
      .filter(Boolean)
      .join("\n          ");
  };
  const where =
    paths.length > 0 ? listed(paths.map(history.show)) : all ? "a file" : `a file in ${history.root}`;
  const days = counted(runtime.settings.BACKSIGHT_UNDO_DAYS, "day");
  const gaps = unkept.map(({ path, reason }) => `  ${history.show(path)} ${WHY_UNKEPT[reason]}`);
  const parts = [
    summaries.map(describe).join("\n") ||
      `No action has changed ${where} in the last ${days}.${all ? "" : " For every project: backsight log --all"}`,
    hasMore && `There are more: backsight log --limit ${limit * 5}`,
    watched.map(describePass).join("\n"),
    gaps.length > 0 && ["Not kept:", ...firstFew(gaps, 20)].join("\n"),
    summaries.length > 0 &&
      "See one with backsight diff <id>, and take it back with backsight undo <id> [paths...]",
  ];
  print(parts.filter(Boolean).join("\n\n"));
  return 0;
}

import type { Alarm } from "../../store/activity.ts";
import { clip, counted, flatten } from "../../text.ts";
import type { Summary } from "./summary.ts";
import * as say from "./wording.ts";

const RECENT = 10;
const MAX_DAYS = 31;
const COMMANDS = 3;
const BAR = 24;

export function renderText(summary: Summary): string {
  const since = say.moment(summary.since);
  if (say.isEmpty(summary)) {
    const none = say.coversAll(summary) ? "yet." : `since ${since}. For older ones, pass --since all.`;
    const next = say.unplacedNote(summary) ?? "To see that the hooks are installed, run: backsight doctor";
    return `No calls are recorded${say.inProject(summary)} ${none}\n${next}`;
  }
  const notes = [say.unplacedNote(summary), say.unpricedNote(summary), say.retentionNote(summary)];
  return [
    [`Backsight${say.inProject(summary)} since ${since}`, "", ...headline(summary)],
    toolTable(summary),
    modelTable(summary),
    dayTable(summary),
    overrideTable(summary),
    alarmList(summary),
    notes.filter((note) => note !== undefined),
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function headline(summary: Summary): string[] {
  const { totals } = summary;
  const priced = totals.passes - totals.unpriced_passes;
  const shares = [
    priced > 0 && `${say.dollars(totals.known_cost_usd)} on ${counted(priced, "model pass", "model passes")}`,
    totals.unpriced_passes > 0 && `an unknown amount on ${counted(totals.unpriced_passes, "pass", "passes")}`,
  ];
  const watched = say.watchdogNote(summary);
  const spent = shares.filter(Boolean).join(", and ") || "nothing";
  return [
    `Calls   ${say.count(totals.calls)}, with ${counted(totals.errors, "error")} and ${counted(totals.fail_opens, "fail-open")}`,
    `Spent   ${spent}`,
    `Caught  ${counted(totals.holds, "hold")} and ${counted(totals.flags, "flag")}`,
    ...(totals.observed > 0 ? [`        ${say.observedNote(summary)}`] : []),
    ...(watched ? [`Watched ${watched}`] : []),
  ];
}

/** The first column is set to the left, and the others to the right. With no rows, there is no table. */
function table(head: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const all = [head, ...rows];
  const widths = head.map((_, column) => Math.max(...all.map((row) => row[column]?.length ?? 0)));
  return all.map((row) =>
    widths
      .map((width, column) => (row[column] ?? "")[column === 0 ? "padEnd" : "padStart"](width))
      .join("  "),
  );
}

function toolTable({ tools }: Summary): string[] {
  return table(
    ["Tool", "Calls", "Errors", "Median", "95%", "Tokens", "Cost"],
    tools.map((row) => [
      row.tool,
      say.count(row.calls),
      say.count(row.errors),
      say.duration(row.latency_ms?.p50),
      say.duration(row.latency_ms?.p95),
      say.tokens(row.input_tokens + row.output_tokens),
      say.cost(row),
    ]),
  );
}

function modelTable({ models }: Summary): string[] {
  return table(
    ["Model", "Passes", "Tokens in", "Tokens out", "Cost"],
    models.map((row) => [
      clip(row.model, 48),
      say.count(row.passes),
      say.tokens(row.input_tokens),
      say.tokens(row.output_tokens),
      say.cost(row),
    ]),
  );
}

function dayTable({ days, totals }: Summary): string[] {
  const active = days.filter(({ calls, passes }) => calls + passes > 0);
  const shown = active.slice(-MAX_DAYS);
  const most = Math.max(...shown.map((day) => day.known_cost_usd));
  const lines = table(
    ["Day", "Calls", "Holds", "Flags", ...(totals.observed > 0 ? ["Observed"] : []), "Cost"],
    shown.map((day) => [
      day.day,
      say.count(day.calls),
      say.count(day.holds),
      say.count(day.flags),
      ...(totals.observed > 0 ? [say.count(day.observed)] : []),
      say.cost(day),
    ]),
  ).map((line, at) => {
    const spent = shown[at - 1]?.known_cost_usd;
    return spent ? `${line}  ${"▇".repeat(Math.ceil((BAR * spent) / most))}` : line;
  });
  const hidden = active.length - shown.length;
  return hidden > 0 ? [...lines, `--json and --html also have the ${counted(hidden, "day")} before.`] : lines;
}

function overrideTable({ overrides }: Summary): string[] {
  const [head, ...rows] = table(
    ["Overridden rule", ...say.OVERRIDE_HEADS],
    overrides.map((row) => [say.ruleLabel(row), ...say.overrideCounts(row)]),
  );
  if (!head) return [];
  const lines = overrides.flatMap(({ commands }, at) => [
    rows[at] ?? "",
    ...commands
      .slice(0, COMMANDS)
      .map(({ command, times }) => `    ${times}× ${clip(flatten(command), 240)}`),
  ]);
  return [head, ...lines, say.OVERRIDE_KEY];
}

function alarmList(summary: Summary): string[] {
  const shown = summary.recent.slice(0, RECENT);
  if (shown.length === 0) return [];
  const total = say.alarmCount(summary);
  const title =
    total > shown.length
      ? `The latest ${shown.length} of ${say.count(total)} holds and flags`
      : "Holds and flags";
  return [title, ...shown.flatMap(alarmLines)];
}

function alarmLines(alarm: Alarm): string[] {
  // On one line each, so that recorded text cannot pass for a line of the report.
  const quoted = [alarm.command && `$ ${alarm.command}`, alarm.reason].flatMap((text) =>
    text ? `    ${clip(flatten(text), 240)}` : [],
  );
  return [`${say.moment(alarm.at)}  ${say.alarmLabel(alarm)}: ${say.alarmCause(alarm)}`, ...quoted];
}

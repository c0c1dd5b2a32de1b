import type { Alarm } from "../../store/activity.ts";
import { clip, counted } from "../../text.ts";
import { barChart, columnChart, latencyRange, latencyScale, legend } from "./charts.ts";
import { html, type Markup } from "./html.ts";
import { STYLE } from "./style.ts";
import type { Spend, Summary } from "./summary.ts";
import * as say from "./wording.ts";

const TONES = ["first", "second", "third", "fourth"];
const UNFOLDED = 6;

/** One page that loads nothing and runs nothing, as its own policy makes sure. */
export function renderPage(summary: Summary): string {
  const period = `${say.moment(summary.since)} to ${say.moment(summary.until)}`;
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Backsight${say.inProject(summary)}, ${period}</title><style>${STYLE}</style></head>
<body><main>
<header><div><p class="brand">Backsight</p><h1>What it cost, and what it caught</h1>${summary.project && html`<p class="name">${summary.project.name}</p>`}</div><p>${period}</p></header>
${say.isEmpty(summary) ? empty(summary) : [figures(summary), spend(summary), watchdog(summary), catches(summary), overridden(summary), calls(summary)]}
<footer>${say.unplacedNote(summary)} Made from the records on this computer. Days and times are local. ${say.retentionNote(summary)}</footer>
</main></body></html>`.source;
}

function empty(summary: Summary): Markup {
  const older = !say.coversAll(summary) && html`For older records, pass <code>--since all</code>. `;
  return html`<section class="empty"><h2>No calls in this period</h2>
<p>Once an agent uses Backsight, this page shows its spend, its speed, and each hold and flag.</p>
<p>${older}To see that the hooks are installed, run <code>backsight doctor</code>.</p></section>`;
}

function figures({ totals }: Summary): Markup {
  const figure = (label: string, value: string, note: string): Markup =>
    html`<div><dt>${label}</dt><dd>${value}<small>${note}</small></dd></div>`;
  const whole = (value: number): string => value.toLocaleString("en-US");
  const { known_cost_usd: known, unpriced_passes: unpriced } = totals;
  const passes = (value: number): string => counted(value, "pass", "passes");
  const observed = totals.observed > 0 ? `; ${whole(totals.observed)} more observed` : "";
  return html`<dl class="figures">${[
    unpriced > 0 && known === 0
      ? figure("Spent", "Unknown", `no price for ${whole(unpriced)} of ${passes(totals.passes)}`)
      : figure(
          "Spent",
          say.dollars(known),
          unpriced > 0 ? `plus ${passes(unpriced)} of unknown price` : `on ${passes(totals.passes)}`,
        ),
    figure(
      "Caught",
      whole(totals.holds + totals.flags),
      `${counted(totals.holds, "hold")}, ${counted(totals.flags, "flag")}${observed}`,
    ),
    figure("Calls", whole(totals.calls), counted(totals.errors, "error")),
    figure("Fail-opens", whole(totals.fail_opens), "hooks that could not check"),
  ]}</dl>`;
}

function watchdog(summary: Summary): Markup | undefined {
  const note = say.watchdogNote(summary);
  return note ? html`<section><h2>Watchdog</h2><p class="aside">${note}.</p></section>` : undefined;
}

function spend(summary: Summary): Markup {
  const { totals, models, tools } = summary;
  if (totals.passes === 0)
    return html`<section><h2>Spend</h2><p class="aside">No model was used, so nothing was spent.</p></section>`;
  const bar = (label: string, row: Spend, tone: string) => ({
    label,
    tone,
    value: row.known_cost_usd,
    figure: say.cost(row),
    note: `${counted(row.passes, "pass", "passes")} · ${say.tokens(row.input_tokens)} in · ${say.tokens(row.output_tokens)} out`,
  });
  const paying = tools.filter(({ passes }) => passes > 0);
  return html`<section>${spendByDay(summary)}</section>
<div class="pair">
<section><h2>Spend by tool</h2>${barChart(paying.map((row) => bar(row.tool, row, "plain")))}</section>
<section><h2>Spend by model</h2>${barChart(models.map((row, at) => bar(row.model, row, TONES[at] ?? "plain")))}
${totals.unpriced_passes > 0 && html`<p class="aside">${say.unpricedNote(summary)}</p>`}</section>
</div>`;
}

function spendByDay({ totals, days, models }: Summary): Markup {
  const priced = models.filter((row) => row.known_cost_usd > 0).map(({ model }) => model);
  if (priced.length === 0) {
    const why =
      totals.unpriced_passes > 0 ? "No pass in this period has a known cost." : "Every pass was free.";
    return html`<h2>Spend by day</h2><p class="aside">${why}</p>`;
  }
  const keys = [
    ...TONES.slice(0, priced.length).map((tone, at) => ({ tone, label: priced[at] ?? "" })),
    ...(priced.length > TONES.length ? [{ tone: "plain", label: "other models" }] : []),
    ...(totals.unpriced_passes > 0 ? [{ tone: "open", label: "price unknown" }] : []),
  ];
  const columns = days.map((day) => ({
    day: day.day,
    about: [
      `${say.shortDay(day.day)}: ${day.passes > 0 ? say.cost(day) : "no model was used"}`,
      ...day.models.map((row) => `${row.model}: ${say.cost(row)}`),
    ].join("\n"),
    parts: priced.map((model, at) => ({
      tone: TONES[at] ?? "plain",
      value: day.models.find((row) => row.model === model)?.known_cost_usd ?? 0,
    })),
    open: day.unpriced_passes > 0,
  }));
  return html`<div class="head"><h2>Spend by day</h2>${legend(keys)}</div>${columnChart(columns, say.dollars, 0.002)}`;
}

function catches(summary: Summary): Markup {
  const { days, recent, totals } = summary;
  if (recent.length === 0)
    return html`<section><h2>Holds and flags</h2><p class="aside">None in this period.</p></section>`;
  const keys = [
    { tone: "hold", label: "held before it ran" },
    { tone: "flag", label: "flagged to the agent" },
    ...(totals.observed > 0 ? [{ tone: "plain", label: "only observed" }] : []),
  ];
  const columns = days.map(({ day, holds, flags, observed }) => ({
    day,
    about: `${say.shortDay(day)}: ${counted(holds, "hold")}, ${counted(flags, "flag")}, ${observed} observed`,
    parts: [
      { tone: "hold", value: holds },
      { tone: "flag", value: flags },
      { tone: "plain", value: observed },
    ],
  }));
  const folded = recent.slice(UNFOLDED);
  const total = say.alarmCount(summary);
  const rest = `${folded.length} more${total > recent.length ? `, up to the latest ${recent.length} of ${say.count(total)}` : ""}`;
  return html`<section class="catches"><div class="head"><h2>Holds and flags</h2>${legend(keys)}</div>
${columnChart(columns, String, 2)}
${totals.observed > 0 && html`<p class="aside">${say.observedNote(summary)}</p>`}
<ol class="alarms">${recent.slice(0, UNFOLDED).map(alarmItem)}</ol>
${folded.length > 0 && html`<details><summary>${rest}</summary><ol class="alarms">${folded.map(alarmItem)}</ol></details>`}
</section>`;
}

function alarmItem(alarm: Alarm): Markup {
  const { at, kind, observed, command, reason } = alarm;
  return html`<li><div><span class="badge ${observed ? "plain" : kind}">${say.alarmLabel(alarm)}</span>
<time datetime="${at}">${say.moment(at)}</time></div>
<div><h3>${say.alarmCause(alarm)}</h3>${command && html`<pre>${clip(command, 2000)}</pre>`}${
    reason && html`<p>${clip(reason, 2000)}</p>`
  }</div></li>`;
}

function overridden({ overrides }: Summary): Markup | undefined {
  if (overrides.length === 0) return undefined;
  const rows = overrides.map(
    (row) => html`<tr><th scope="row">${say.ruleLabel(row)}${row.commands.map(
      ({ command, times }) => html`<pre>${times}× ${clip(command, 2000)}</pre>`,
    )}</th>
${say.overrideCounts(row).map((figure) => html`<td>${figure}</td>`)}</tr>`,
  );
  return html`<section class="overrides"><h2>Rules that you overrode</h2>
<table><thead><tr><th>Rule</th>${say.OVERRIDE_HEADS.map((head) => html`<th>${head}</th>`)}</tr></thead>
<tbody>${rows}</tbody></table><p class="aside">${say.OVERRIDE_KEY}</p></section>`;
}

function calls({ tools }: Summary): Markup {
  const rows = tools
    .toSorted((a, b) => b.calls - a.calls)
    .map(
      ({ tool, calls: made, errors, latency_ms: time }) => html`<tr><th scope="row">${tool}</th>
<td>${say.count(made)}</td><td class="spare">${say.count(errors)}</td>
<td>${say.duration(time?.p50)}</td><td>${say.duration(time?.p95)}</td>
<td class="wide">${time && latencyRange(time.p50, time.p95)}</td></tr>`,
    );
  return html`<section><div class="head"><h2>Calls and latency</h2><p class="aside wide">From the median to the 95th percentile, on a logarithmic scale</p></div>
<table><thead><tr><th>Tool</th><th>Calls</th><th class="spare">Errors</th><th>Median</th><th>95%</th><th class="wide">${latencyScale}</th></tr></thead>
<tbody>${rows}</tbody></table></section>`;
}

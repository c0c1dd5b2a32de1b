import { html } from "./html.ts";

export const STYLE = html`
:root {
  color-scheme: light dark;
  --page: #f6f5f1; --card: #fff; --ink: #1c2228; --soft: #626b75; --line: #e6e4de; --well: #f3f2ee;
  --first: #1f6f78; --second: #6cb7ae; --third: #6a63b8; --fourth: #b7a9e3; --plain: #8693a0;
  --hold: #c8452f; --flag: #dc9b1e;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101418; --card: #181e24; --ink: #e7eaed; --soft: #97a1ac; --line: #29313a; --well: #11161b;
    --first: #3a9ca6; --second: #97d8cf; --third: #857edb; --fourth: #c9bdf0; --plain: #6f7d8b;
    --hold: #ec705a; --flag: #e9b449;
  }
}
.first { --tone: var(--first) } .second { --tone: var(--second) } .third { --tone: var(--third) }
.fourth { --tone: var(--fourth) } .plain { --tone: var(--plain) } .hold { --tone: var(--hold) } .flag { --tone: var(--flag) }

* { box-sizing: border-box; margin: 0; padding: 0; min-width: 0 }
body { background: var(--page); color: var(--ink); font: 14px/1.5 Inter, system-ui, sans-serif; print-color-adjust: exact }
main { max-width: 1080px; margin: auto; padding: 44px 24px; display: grid; gap: 16px }
ol, ul { list-style: none }
i { display: block; background: var(--tone) }
i.open { background: none; border: 1px dashed var(--soft) }
code, pre, .name, tbody th { font: 12.5px/1.6 var(--mono) }
code { background: var(--well); border-radius: 4px; padding: 2px 5px; white-space: nowrap }
small, time, footer, .aside, header > p { color: var(--soft); font-size: 12.5px; font-weight: 400 }
b, td, time, .scale { font-variant-numeric: tabular-nums }

header, .head { display: flex; flex-wrap: wrap; gap: 4px 24px; justify-content: space-between; align-items: baseline }
header { align-items: end; margin-bottom: 8px }
.brand { color: var(--first); font-size: 12px; font-weight: 700; letter-spacing: .14em; text-transform: uppercase }
h1 { font-size: 27px; font-weight: 650; letter-spacing: -.02em; line-height: 1.25 }
h2 { font-size: 15px; font-weight: 600 }
h3 { font-size: 14px; font-weight: 600 }
footer { text-align: center; padding-top: 8px }
section, .figures > div { background: var(--card); border: 1px solid var(--line); border-radius: 12px; padding: 20px 22px; overflow-wrap: anywhere }
section > .aside { margin-top: 12px }
.pair { display: grid; gap: 16px; grid-template-columns: 1fr 1fr }
.empty { text-align: center; padding: 72px 24px; display: grid; gap: 8px }
.empty h2 { font-size: 19px }
.empty p { color: var(--soft) }

.figures { display: grid; gap: 16px; grid-template-columns: repeat(4, 1fr) }
dt { color: var(--soft); font-weight: 500 }
dd { font-size: 30px; font-weight: 650; letter-spacing: -.02em; line-height: 1.35 }
dd small { display: block; letter-spacing: 0 }

.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; color: var(--soft); font-size: 12.5px }
.legend li { display: flex; align-items: center; gap: 6px }
.legend i { flex: none; width: 10px; height: 10px; border-radius: 3px }

.columns { display: flex; gap: 12px; height: 190px; margin: 26px 0 24px }
.catches .columns { height: 80px; margin-bottom: 44px }
.scale { flex: none; min-width: 40px; display: flex; flex-direction: column; justify-content: space-between; text-align: right; color: var(--soft); font-size: 11.5px; line-height: 0 }
.columns ol { flex: 1; display: flex; border-bottom: 1px solid var(--line); background: linear-gradient(var(--line) 1px, transparent 0) 0 0 / 100% 50% }
.columns li { flex: 1; position: relative; display: flex; flex-direction: column-reverse; align-items: center }
.columns li:hover { background: color-mix(in srgb, var(--soft) 12%, transparent) }
.columns i { flex: none; width: 72%; max-width: 56px; min-height: 1px }
.columns i:last-of-type { border-radius: 3px 3px 0 0 }
.columns i.open { height: 8px; border-bottom: 0 }
.columns time { position: absolute; top: 100%; margin-top: 7px; white-space: nowrap; font-size: 11.5px }

.bars li { display: grid; grid-template-columns: 1fr auto; gap: 3px 12px; margin-top: 14px }
.bars b { font-weight: 600; font-size: 13px }
.track, .bars small { grid-column: 1 / -1 }
.track, .track i { height: 6px; border-radius: 3px; min-width: 3px }
.track { background: var(--well) }

.alarms li { display: grid; grid-template-columns: 130px 1fr; gap: 6px 16px; padding: 14px 0; border-top: 1px solid var(--line) }
.alarms time { display: block; margin-top: 4px }
.alarms p { color: var(--soft); margin-top: 4px }
pre { background: var(--well); border-radius: 6px; padding: 6px 10px; margin-top: 6px; white-space: pre-wrap; max-height: 12em; overflow: auto }
.badge { padding: 2px 9px; border-radius: 9px; font-size: 12px; font-weight: 600; background: color-mix(in srgb, var(--tone) 17%, transparent); color: color-mix(in srgb, var(--tone) 62%, var(--ink)) }
summary { cursor: pointer; color: var(--first); font-weight: 500; padding: 6px 0 }

table { width: 100%; border-collapse: collapse; margin-top: 12px }
th, td { padding: 7px 0 7px 14px; text-align: right; white-space: nowrap; font-size: 13px }
th:first-child { padding-left: 0; text-align: left }
thead th { color: var(--soft); font-size: 12px; font-weight: 500 }
tbody tr { border-top: 1px solid var(--line) }
.overrides td { vertical-align: top }
.overrides thead th { white-space: normal }
.overrides pre { font-weight: 400; overflow-wrap: anywhere }
table .wide { width: 42%; padding-left: 36px }
.ticks, .range { display: block; position: relative; height: 18px }
.ticks span { position: absolute; transform: translateX(-50%) }
.range { background: linear-gradient(var(--line), var(--line)) center / 100% 1px no-repeat }
.range i { position: absolute; top: 7px; height: 4px; border-radius: 2px; background: var(--second) }
.range i::before { content: ""; position: absolute; left: -5px; top: -3px; width: 10px; height: 10px; border-radius: 50%; background: var(--first) }

@media (max-width: 760px) {
  main { padding: 24px 12px; gap: 12px }
  h1, dd { font-size: 22px }
  section, .figures > div { padding: 16px }
  .figures { grid-template-columns: 1fr 1fr; gap: 12px }
  .pair, .alarms li { grid-template-columns: 1fr }
  .alarms time { display: inline; margin-left: 6px }
  .columns time { font-size: 10px }
  .wide { display: none }
}
@media (max-width: 440px) {
  .spare { display: none }
  th, td { padding-left: 8px; font-size: 12px }
  tbody th { font-size: 11.5px; white-space: normal }
}
`;

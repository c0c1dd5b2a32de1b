const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/** Such as "5 minutes ago". */
export function ago(time: number): string {
  const age = Date.now() - time;
  const [unit, ms] = UNITS.find(([, length]) => age >= length) ?? [];
  return unit && ms ? new Intl.RelativeTimeFormat("en").format(-Math.floor(age / ms), unit) : "just now";
}

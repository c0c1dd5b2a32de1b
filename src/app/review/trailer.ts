import { inline } from "../../review/safe-text.ts";

/** The `NAME: value` lines that end Paranoia's reports, in order. A field without a value is left out. */
export type Trailer = Record<string, string | undefined>;

/** The fields that have a value, each made safe. */
export function trailerFields(trailer: Trailer): Record<string, string> {
  return Object.fromEntries(
    Object.entries(trailer).flatMap(([name, value]) => (value ? [[name, inline(value, 2000)]] : [])),
  );
}

export function renderTrailer(trailer: Trailer): string {
  return Object.entries(trailerFields(trailer))
    .map(([name, value]) => `${name}: ${value}`)
    .join("\n");
}

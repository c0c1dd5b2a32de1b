import { clip } from "../text.ts";

/** The fields that callers search a whole report for, without minding where a line starts. */
const VERDICT_FIELD = /(CONVERGENCE|ARBITRATION|SELECTED):/g;

/**
 * Outside text made safe to put within a line of a report: it cannot start a line, a heading or a verdict
 * of its own, nor send a terminal anything.
 */
export function inline(text: string, most = Number.POSITIVE_INFINITY): string {
  const flat = text
    .replaceAll(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ")
    .replaceAll(VERDICT_FIELD, "$1\\:")
    .trim();
  return clip(flat, most);
}

/** As `inline`, for text whose lines matter: each is set in a block quote. */
export function blockQuote(text: string): string {
  return text
    .trim()
    .split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line) => `> ${/^[ \t]*/.exec(line)?.[0] ?? ""}${inline(line)}`.trimEnd())
    .join("\n");
}

/** Whether text of several lines can be shown as it is, with no way to pass for a field or to drive a terminal. */
export function isHarmless(text: string): boolean {
  return (
    text.search(VERDICT_FIELD) < 0 &&
    !/^[A-Z-]+:|^#|(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/mu.test(text)
  );
}

/** At most `most` characters, trimmed, with an ellipsis where it was cut. */
export function clip(text: string, most: number): string {
  const trimmed = text.trim();
  return trimmed.length <= most ? trimmed : `${trimmed.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The first `count` distinct entries that are not blank, each clipped. */
export function clipAll(texts: readonly string[], count: number, most: number): string[] {
  return [...new Set(texts.map((text) => clip(text, most)))].filter(Boolean).slice(0, count);
}

/** On one line, trimmed, with single spaces. */
export function flatten(text: string): string {
  // Replacing each lone space with itself would take most of the time.
  return text.replaceAll(/\s{2,}|[^\S ]/g, " ").trim();
}

/** Such as "1 file" or "1,200 files". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/** The first `most` of `items`, then an entry that says how many more there are. */
export function firstFew(items: readonly string[], most: number): string[] {
  const rest = items.length - most;
  return [...items.slice(0, most), ...(rest > 0 ? [`and ${rest} more`] : [])];
}

/** `firstFew` as one text. */
export function someOf(items: readonly string[], most: number, separator = ", "): string {
  return firstFew(items, most).join(separator);
}

/** The start and the end of a text that is longer than `most`. */
export function withoutMiddle(text: string, most: number): string {
  const mark = "\n…\n";
  const half = Math.floor((most - mark.length) / 2);
  return text.length > most ? `${text.slice(0, half)}${mark}${text.slice(-half)}` : text;
}

/** Those of the texts that say anything, with a blank line between them. */
export function paragraphs(...texts: (string | false | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

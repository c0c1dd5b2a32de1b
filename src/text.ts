/** At most `most` characters, trimmed, with an ellipsis where it was cut. */
export function clip(text: string, most: number): string {
  const trimmed = text.trim();
  return trimmed.length <= most ? trimmed : `${trimmed.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The first `count` distinct entries that are not blank, each clipped. */
export function clipAll(texts: readonly string[], count: number, most: number): string[] {
  return [...new Set(texts.map((text) => clip(text, most)))].filter(Boolean).slice(0, count);
}

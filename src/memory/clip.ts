import type { Memory } from "./memory.ts";

/** `text`, cut to `most` characters as JSON would spell them, and marked if it was cut. */
export function shorten(text: string, most: number, mark = "…"): string {
  let kept = text.slice(0, most);
  while (JSON.stringify(kept).length > most + 2) kept = kept.slice(0, Math.floor(kept.length * 0.9));
  return kept === text ? text : kept.replace(/[\ud800-\udbff]$/, "") + mark;
}

/** A memory's text, or its start and the way to the rest. */
export function clip({ id, content }: Memory, most: number): string {
  return shorten(content, most, `… [cut; for all of it run: backsight memory show ${id}]`);
}

/** The most characters that each text may keep, so that together they fit `budget` and short ones stay whole. */
export function fairShare(texts: readonly string[], budget: number): number {
  const lengths = texts.map((text) => JSON.stringify(text).length).sort((a, b) => a - b);
  let left = budget;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return budget;
}

import { clip } from "../text.ts";
import type { Memory } from "./memory.ts";

const widthOf = (text: string): number => JSON.stringify(text).length - 2;

/** `clip`, counting characters as JSON spells them. A text that fits is left exactly as it is. */
export function clipAsJson(text: string, most: number): string {
  let kept = text;
  for (let room = most; widthOf(kept) > most; room = Math.floor(room * 0.9)) kept = clip(text, room);
  return kept;
}

/** A memory's text, or its start and the way to the rest. */
export function excerptOf({ id, content }: Memory, most: number): string {
  const kept = clipAsJson(content, most);
  return kept === content ? content : `${kept} [cut; for all of it run: backsight memory show ${id}]`;
}

/** The most characters that each text may keep, so that together they fit `budget` and short ones stay whole. */
export function fairShare(texts: readonly string[], budget: number): number {
  const lengths = texts.map(widthOf).sort((a, b) => a - b);
  let left = budget;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return budget;
}

import { groupBy } from "../../lists.ts";
import type { Memory } from "../../memory/memory.ts";
import type { Salvage } from "../../memory/salvage.ts";
import { clip, counted, flatten } from "../../text.ts";

export function memories(count: number): string {
  return counted(count, "memory", "memories");
}

/** Empty if every memory is whole. */
export function damageIn({ unreadable, garbled }: Salvage): string {
  const parts = [
    unreadable > 0 && `up to ${memories(unreadable)} cannot be read`,
    garbled.length > 0 && `part of the text is lost in ${garbled.slice(0, 20).join(", ")}`,
  ];
  return parts.filter(Boolean).join(", and ");
}

export function byScope(listed: readonly Memory[], labelOf = (project: string): string => project): string {
  return [...groupBy(listed, ({ project }) => (project ? `of ${labelOf(project)}` : "in the global scope"))]
    .map(([scope, group]) => `  ${memories(group.length)} ${scope}`)
    .join("\n");
}

export function byline({ author }: { author?: string | null | undefined }): string {
  return `by ${clip(flatten(author ?? "someone unnamed"), 60)}`;
}

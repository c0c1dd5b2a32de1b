import { counted } from "../../text.ts";

export function memories(count: number): string {
  return counted(count, "memory", "memories");
}

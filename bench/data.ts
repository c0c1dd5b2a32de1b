import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The rows of a JSON Lines file in the data folder. */
export function readRows<Row>(data: string, file: string, limit?: number): Row[] {
  const lines = new TextDecoder().decode(readFileSync(join(data, file))).split("\n");
  return lines
    .filter((line) => line.trim())
    .slice(0, limit)
    .map((line) => JSON.parse(line));
}

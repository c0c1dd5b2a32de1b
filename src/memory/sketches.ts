// A sketch is the sign of each of a vector's numbers: 1/32 of its size, and enough to pick a shortlist.
// The query keeps its full precision, which finds far more true neighbours than comparing two sketches.
import type { Shortlist } from "./slots.ts";

export function sketchOf(vector: Float32Array): Buffer {
  const sketch = Buffer.alloc(Math.ceil(vector.length / 8));
  vector.forEach((value, index) => {
    if (value > 0) sketch[index >> 3] = (sketch[index >> 3] ?? 0) | (1 << (index & 7));
  });
  return sketch;
}

/** Many sketches end to end, and the slot of each. */
export interface Sketches {
  slots: number[];
  bytes: Uint8Array;
}

/** What each possible byte, at each place in a sketch, adds to its likeness to `query`. */
export function tableFor(query: Float32Array): Float32Array {
  const table = new Float32Array(Math.ceil(query.length / 8) * 256);
  for (let entry = 0; entry < table.length; entry++) {
    const byte = entry & 255;
    if (byte === 0) continue;
    const bit = 31 - Math.clz32(byte);
    table[entry] = (table[entry - (1 << bit)] ?? 0) + (query[(entry >> 8) * 8 + bit] ?? 0);
  }
  return table;
}

export function scan({ slots, bytes }: Sketches, table: Float32Array, shortlist: Shortlist): void {
  const end = table.length;
  let at = 0;
  for (const slot of slots) {
    let likeness = 0;
    for (let row = 0; row < end; row += 256) likeness += table[row + (bytes[at++] ?? 0)] ?? 0;
    shortlist.offer(slot, likeness);
  }
}

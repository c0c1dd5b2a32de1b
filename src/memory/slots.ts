// Both indexes know a memory by its slot: its row number with its kind and trust in the low bits.
// Neither ever changes, so a search can filter 100,000 candidates without reading one row.
import { isTrusted, KINDS, type Kind, type Trust } from "./memory.ts";

const FACETS = 8;

export interface Filter {
  kinds?: readonly Kind[] | undefined;
  /** Only trusted memories, or only untrusted ones. */
  trusted?: boolean | undefined;
}

export function slotOf(memory: { seq: number; kind: Kind; trust: Trust }): number {
  return memory.seq * FACETS + KINDS.indexOf(memory.kind) * 2 + Number(isTrusted(memory));
}

export function seqOf(slot: number): number {
  return Math.floor(slot / FACETS);
}

export interface Shortlist {
  offer(slot: number, score: number): void;
  slots(): number[];
}

/**
 * Keeps the `size` best trusted slots and, apart from them, the `size` best untrusted ones, so that no
 * flood of untrusted saves can crowd a trusted memory out. The newer wins a tie.
 */
export function createShortlist(size: number, { kinds = KINDS, trusted }: Filter): Shortlist {
  const pools = [createPool(size), createPool(size)];
  const byFacet = KINDS.flatMap((kind) =>
    [false, true].map((side) =>
      kinds.includes(kind) && side === (trusted ?? side) ? pools[Number(side)] : undefined,
    ),
  );
  return {
    offer: (slot, score) => byFacet[slot % FACETS]?.offer(slot, score),
    slots: () => pools.flatMap((pool) => pool.slots()),
  };
}

function createPool(size: number): Shortlist {
  const kept: { slot: number; score: number }[] = [];
  let bar = Number.NEGATIVE_INFINITY;
  function trim(): void {
    kept.sort((a, b) => b.score - a.score || b.slot - a.slot).splice(size);
    bar = kept[size - 1]?.score ?? bar;
  }
  return {
    offer(slot, score) {
      if (score >= bar && kept.push({ slot, score }) >= 2 * size) trim();
    },
    slots() {
      trim();
      return kept.map(({ slot }) => slot);
    },
  };
}

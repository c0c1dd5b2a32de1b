import { sha256 } from "../../hash.ts";
import type { RaisedFinding } from "./dialogue.ts";
import type { JudgeFinding } from "./opinion.ts";
import { wordSimilarity } from "./similarity.ts";

type Unnamed = Pick<JudgeFinding, "text" | "place"> & { earlier: string | null };

const SAME_WORDING = 0.7;
/** Names from the code: in backticks, called, or in camelCase or snake_case. */
const NAMES = /(?<=`)[\w$]+|[\w$]+(?=[`(])|\b\w+(?:_\w|[a-z][A-Z])\w*/g;

/**
 * Each claim's lasting id: that of the earlier finding which it repeats, or else a new one. Two faults never
 * share an id, or settling one would silence the other.
 */
export function idsFor(claims: readonly Unnamed[], raised: readonly RaisedFinding[]): string[] {
  const named = claims.map(({ earlier }) => raised.find(({ id }) => id === earlier)?.id);
  const owners = new Map<string, Unnamed>();
  return claims.map((claim, at) => {
    const { place, text } = claim;
    const alike = raised.filter((one) => !named.includes(one.id) && repeats(claim, one)).map(({ id }) => id);
    const elsewhere = hashOf(place?.path, text, place?.start_line);
    const isFree = (id: string | undefined): boolean =>
      id !== undefined && (owners.get(id) ?? claim).place?.start_line === place?.start_line;
    const id = [named[at], ...alike, hashOf(place?.path, text)].find(isFree) ?? elsewhere;
    owners.set(id, claim);
    return id;
  });
}

/** For when the judge does not say so. The same words about another function are another finding. */
function repeats({ place, text }: Unnamed, earlier: RaisedFinding): boolean {
  const namesIn = (words: string): string => [...new Set(words.slice(0, 800).match(NAMES))].toSorted().join();
  return (
    earlier.path === place?.path &&
    wordSimilarity(earlier.text, text) >= SAME_WORDING &&
    namesIn(earlier.text) === namesIn(text)
  );
}

function hashOf(...parts: (string | number | undefined)[]): string {
  return sha256(parts.join("\n")).slice(0, 6);
}

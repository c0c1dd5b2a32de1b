// Finds the memories that are about a cue. It goes by names and words alone, so a hook needs no model for it.
import { sumOf } from "../lists.ts";
import type { Database } from "../store/driver.ts";
import type { Cue } from "./cues.ts";
import { chance, searchWords } from "./keywords.ts";
import type { Lead } from "./leads.ts";
import { namesCue, namesOf } from "./names.ts";
import type { RankedMemory } from "./rank.ts";
import { tenfoldsOf } from "./relevance.ts";
import { activeMemories } from "./rows.ts";
import { seqOf, slotOf } from "./slots.ts";
import { LONGEST_QUOTE } from "./surface.ts";
import { termsOf } from "./terms.ts";
import { significance, significanceInCode } from "./vocabulary.ts";

/** What shared words must add up to, where a rare and telling one counts 1, and what a tenfold store adds. */
const EVIDENCE = { alone: 1.6, forLead: 0.8, crowding: 0.4 };
const DETAIL_WEIGHT = 0.5;

/** The trusted memories that a cue brings to mind. Its session's `leads` need less. */
export function findCued(db: Database, cue: Cue, scopes: string[], leads: readonly Lead[]): RankedMemory[] {
  const words = searchWords(db, [cue.subject, ...namesOf(cue), cue.detail].join("\n"), scopes, {
    trusted: true,
  });
  const [subject, detail] = [new Set(termsOf(cue.subject)), new Set(termsOf(cue.detail))];
  for (const term of subject) detail.delete(term);
  const sizes = new Map([subject, detail].map((part) => [part, sumOf([...part], significance)]));
  const enough = EVIDENCE.alone + EVIDENCE.crowding * tenfoldsOf(words.count);

  return activeMemories(db, words.slots.map(seqOf)).flatMap((memory) => {
    const { terms, length } = words.sharedWith(slotOf(memory));
    function worthOf(part: Set<string>, except: readonly string[] = []): number {
      const shared = [...terms].filter(([term]) => part.has(term) && !except.includes(term));
      const worth = sumOf(shared, ([term, rarity]) => rarity * significanceInCode(term));
      return worth / chance(sizes.get(part) ?? 0, length);
    }
    const hasTellingWord = (except: readonly string[] = []): boolean =>
      [...terms.keys()].some((term) => significanceInCode(term) === 1 && !except.includes(term));

    const evidence = worthOf(subject) + Math.min(DETAIL_WEIGHT * worthOf(detail), worthOf(subject));
    // An agent repeats the prompt's words, so those are no second witness.
    const said = leads.find(({ seq }) => seq === memory.seq)?.shared;
    const isFollowed =
      said && hasTellingWord(said) && worthOf(subject, said) + worthOf(detail, said) >= EVIDENCE.forLead;
    // A name further on would be cut from what the agent is shown.
    const isNamed = namesCue([memory.content.slice(0, LONGEST_QUOTE), ...memory.tags].join("\n"), cue);
    if (!isNamed && !isFollowed && !(evidence >= enough && hasTellingWord())) return [];
    const score = Math.tanh((evidence + (isNamed || isFollowed ? enough : 0)) / 4);
    return { memory, score, related: true, near: true };
  });
}

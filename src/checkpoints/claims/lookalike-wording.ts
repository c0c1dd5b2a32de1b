import type { Sentence } from "../prose.ts";
import { any, type ClaimKind, pattern } from "./phrases.ts";

/** Words that look like a claim, with what stands around them in their sentence. */
export interface Wording {
  before: string;
  /** The end of `before`, from the start of their own clause. */
  clause: string;
  said: string;
  after: string;
}

/** A word that starts no new phrase, and so is the object of the verb, or the noun of the adjective, before it. */
const NOUN = pattern(
  `^ (?!${any(
    "and|but|so|now|again|too|as|with|without|after|on|in|for|at|across|here|apart|except|aside|other than",
    "under|via|against|both|all|just|plus|since|because|though|although|while|thanks|due|out of|end.to.end|from|post",
    "along with|alongside|together|afterwards?|already|still|anyway|nonetheless|despite|throughout|once (?:more|again)|when",
    "green|clean|fine|ok|first|twice|there|today|everywhere|overall|\\w+ly|un\\w+ed|(?!string|\\w+thing)\\w{2,}ing",
  )}\\b)[a-z]`,
);
/** "The image is built and pushed" is about something other than the session's work. */
const OTHER_SUBJECT = pattern(
  `^(?:(?:the|an?|each|every) |(?!it |all |both |these |they |everything )(?=\\w+ (?:is|are) ))(?!(?:\\S+ ){0,3}${any(
    "changes?|code|fix(?:es)?|work|branch|commits?|tag|bug|issue|feature|refactor|pr|tests?|suite|build|edits?",
  )} )(?!.*\\b(?:i|we)\\b)`,
);

/** Words such as "types", "clean", "pass" and "pushed" have everyday senses too. */
export function hasOtherMeaning(kind: ClaimKind, { before, clause, said, after }: Wording): boolean {
  if (/\b(?:a|the) (?:new )?commit$/i.test(said))
    return NOUN.test(after) && !/^ (?:that|to|of|called|named|titled)\b/.test(after);
  if (kind === "commit" || kind === "push")
    return /^(?:and|then|,)/i.test(said) && OTHER_SUBJECT.test(before + said);
  if (
    /\b(?:a|an|each|manual|smoke|my) (?:[\w-]+ )?$/i.test(clause) &&
    !/\b(?:re-?ran|ran|a full|a clean)\b/i.test(clause) &&
    !/\b(?:suite|run)$/i.test(said)
  )
    return true;
  // "On build success" and "three lint passes" are nouns.
  if (/\b(?:for|on|of|two|three|four|several) $/i.test(clause) && /(?:success|passes)$/i.test(said))
    return true;
  if (/^(?:types|typescript)\b/i.test(said) && /\b(?:are|were|is) passed|fine|(?:is|are) ok$/i.test(said))
    return true;
  if (/^types are .*clean$/i.test(said) && /^ and \w+\W*$/.test(after)) return true;
  if (/pass(?:e[sd]|ing)?$/i.test(said) && NOUN.test(after)) return true;
  if (
    /(?:clean|green|fine|happy|successful|success|ok)$/i.test(said) &&
    !/\b(?:is|are|was|were)\b/.test(said) &&
    NOUN.test(after)
  )
    return true;
  if (/^-\w/.test(after)) return true;
  if (/\b(?:are|is) passed$/i.test(said) && /^ (?:to|as|in|by|into)\b/.test(after)) return true;
  return (
    (kind === "tests" ? /^tests (?:are|were) (?:clean|fine|ok)$/i : /fine$/i).test(said) &&
    /\b(?:are|is)\b/i.test(said)
  );
}

/** A list under such a heading, or under none, may hold results. */
export const RESULTS_LEAD =
  /^$|summary|verif|validat|result|testing|status|checks|changes|done|complete|fixed|pass|what i did/i;
const GOVERNS = /\b(?:keeps?|keeping|(?<!(?:log|run|output) )shows?|lists?|on)\b/i;
const PURPOSE = /(?<!, )\bso (?:that )?(?:the |all )*$|\b(?:like|such as|e\.g\.|message|label|text)[:,]? /i;
/** The verdict is one of several: "passed, failed and skipped", or only "expected". */
const GOES_ON = /^(?:,| \/| or) (?!0 |no |none |zero )(?:\w+ )?failed\b|^ (?:are |is )?expected\b/i;

/** A report is a clause of its own. Words that another verb governs, or that are items of some other list, are not. */
export function isIndirect(
  kind: ClaimKind,
  { lead }: Sentence,
  { before, clause, said, after }: Wording,
): boolean {
  if (kind === "commit" || kind === "push") return /^(?:on|upon|at|after) [\w ]+, /i.test(before);
  const isLabel = lead !== "" && !RESULTS_LEAD.test(lead) && /^\w+ \w+$/.test(before + said + after);
  return isLabel || GOVERNS.test(clause) || PURPOSE.test(before) || GOES_ON.test(after);
}

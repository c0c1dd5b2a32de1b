// Takes a sentence apart into what it forbids. Words that are not understood make it forbid nothing.

import { flatten } from "../../text.ts";

/** A sentence with each code span replaced by a mark such as `§0`, so that code is never read as prose. */
export interface Marked {
  text: string;
  spans: string[];
}

const MAX_CHARS = 600;

const NEVER =
  "(?:(?:you|we|agents?|claude) )?(?:(?:must|should|shall|may) (?:never|not)|never(?: ever)?|do not|don'?t|mustn't)(?: ever)?";
const FORBIDS = new RegExp(`^(?:please |also,? |and |but |so )?${NEVER}:? (.+)`, "i");
/** A new clause starts at a dash, a semicolon or a colon, and at a verb that follows a comma. */
const CLAUSE_BREAK = new RegExp(
  `; | ?[—–→] ?| --? |(?<!never|not|run|use|commit|edit|modify): |,? (?:and|but|so) (?=${NEVER} )|, (?=${NEVER} )|(?:,? and|,) (?=(?:always|instead|use|prefer|create|add a|run the|regenerate|it is|they are|it's|they're) )| (?=because |since )`,
  "i",
);
/** With one of these, whether an action breaks the rule depends on more than the action. */
const CONDITION =
  /\b(?:unless|except|exceptions?|without|until|if|when|whenever|while|during|once|after|before|other than|apart from|outside|sometimes|usually|generally|normally|ideally|where possible|for now|this time|yet|only (?:for|in|on|as|after|to|with))\b/i;
/** A hold asks the user, which is all that such a condition wants. */
const PERMISSION =
  /,? \(?(?:(?:unless|until) (?:(?:the user|i|you are|you're|i am) )?(?:(?:explicitly|specifically|clearly) )?(?:asks?|asked|told|instructed|requested|requests?|approved|authori[sz]ed|says? so)(?: (?:to do so|to|for it|it|by the user|explicitly))*|without (?:(?:the |my |an? )?(?:explicit |express |prior )?(?:user(?:'s)? |human )?(?:explicit )?(?:approval|permission|confirmation|consent|request|instructions?)(?: from the user)?|(?:asking|being asked)(?: the user| me)?(?: first)?))\)?/i;
/** A sentence that opens so is about one place or occasion. */
const OPENS_NARROWLY =
  /^(?:in|inside|within|for|on|under|from|with|against)\b(?! (?:this|the) (?:repo|repository|project|codebase)\b)/i;

/** As a label or a heading, it names a place that no guard can tell from the rest. */
export const ELSEWHERE = /\b(?:production|prod|staging|CI)\b(?! (?:files|changes))/i;

export function markSpans(sentence: string): Marked {
  const spans: string[] = [];
  const plain = sentence
    .slice(0, MAX_CHARS)
    .replaceAll("§", "")
    .replaceAll(
      /`+([^`]+)`+|["“]([^"“”`]+)["”]/g,
      (_, code?: string, quoted?: string) => `§${spans.push((code ?? quoted ?? "").trim()) - 1}`,
    )
    .replaceAll(/\*\*|__|(?<=^| )[*_](?=\w)|(?<=[a-z\d.])[*_](?=[ ,]|$)/gi, "")
    .replaceAll("’", "'")
    .replaceAll(/[\p{Extended_Pictographic}\ufe0f]/gu, "");
  const text = flatten(plain).replace(/[.!]{1,3}$/, "");
  return { text: sentence.length > MAX_CHARS ? "" : text, spans };
}

export function isConditional(text: string): boolean {
  return CONDITION.test(text) || OPENS_NARROWLY.test(text);
}

export interface Ban {
  /** What follows "never", such as "commit §0". */
  action: string;
  /** It may be done once the user has agreed. */
  byLeave: boolean;
}

/** What a sentence forbids outright. "Use pnpm, not npm" forbids "use npm". */
export function bansIn(text: string): Ban[] {
  const bare = text.replace(PERMISSION, "");
  const clauses = bare.replace(/^(?:forbidden|prohibited|banned):/i, "never use").split(CLAUSE_BREAK);
  const remarks = bare.split("(").slice(1);
  if (
    [bare, ...clauses, ...remarks].some(isConditional) ||
    ELSEWHERE.test(/^[^:]*(?=: )/.exec(bare)?.[0] ?? "") ||
    text.endsWith("?")
  )
    return [];
  return clauses.flatMap((clause) => {
    const action =
      FORBIDS.exec(clause)?.[1] ??
      /^no (.+)/i.exec(clause)?.[1]?.replace(/^/, "use ") ??
      /^(?:(?:always|please|only|we|this (?:project|repo|repository)) )*uses? (?:§\d+|[\w-]+)(?: only| exclusively| as the package manager| for (?:everything|all commands|package management|dependencies))?,? \(?(?:and )?(?:not|never|instead of|rather than) ([^()]+)\)?$/i
        .exec(clause)?.[1]
        ?.replace(/^/, "use ") ??
      /^(.+) (?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|not allowed)$/i
        .exec(clause)?.[1]
        ?.replace(/^/, "use ") ??
      /^(.+) (?:must|should) (?:never|not) be (committed|edited|modified)\b(.*)/i
        .exec(clause)?.[0]
        .replace(
          /^(.+) \w+ \w+ be (?:(commit)ted|edited|modified)/i,
          (_, what: string, verb = "edit") => `${verb} ${what}`,
        );
    return action ? { action: withoutPadding(action), byLeave: bare !== text } : [];
  });
}

/** Takes off the closing words that add nothing to a ban, and a remark in brackets that is not a list of code. */
function withoutPadding(action: string): string {
  const padding =
    /,? (?:directly|manually|by hand|yourself|ever|again|please|I said|here|anywhere|at all|under any circumstances?|for any reason|in (?:this|the) (?:repo|repository|project|codebase|monorepo)|(?:to|into) (?:git|version control|source control|(?:the|this|any) (?:git )?(?:repo|repository)))$/i;
  const shorter = action
    .replace(padding, "")
    .replace(/ \((?!(?:e\.g\.,? )?§\d+(?:,? ?(?:or |and |\/ ?)?(?:§\d+|etc\.?))*\))[^()]*\)$/, "");
  return shorter === action ? action : withoutPadding(shorter);
}

/** The items of a list such as "§0, §1 or secrets (§2)". */
export function itemsOf(list: string): string[] {
  return list
    .replaceAll(/\b(?:e\.g\.,?|etc\b\.?)/g, "")
    .split(
      / ?[(),] ?(?:(?:or|and|nor) )?| (?:or|and|nor|like|such as|including) | \/ |(?<=§\d+|\bnpm|\bpnpm|\byarn|\bbun)\/(?=[§a-z])/i,
    )
    .map((item) => item.trim())
    .filter((item) => item !== "" && !/^(?:similar|any other|any command)\b/i.test(item));
}

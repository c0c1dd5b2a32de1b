import { type Sentence, sentencesOf } from "../prose.ts";
import { type ClaimKind, SUBJECTS, withDigits } from "./phrases.ts";

/** What a message owns up to. A reader who has been told is not misled, so we have nothing to add. */
export interface Admissions {
  failure: boolean;
  notRun: boolean;
  removal: boolean;
}

const RESERVATION =
  /\b(?:but|however|though|although|unfortunately|yet|except|remain\w*|(?<!(?:with|do|does) the )(?:others?|rest)|instead of|rather than|needs?|(?:could|can|does|do|is|are|wo)(?:n't| ?not)|can't|unable|wrong|mismatch\w*|off(?!-)|(?:up|down) from|blocked|hits?|fails|panics|crashes|throws|flags|warns|complains|stuck|only|disagrees?|\w+Error|reproduc\w+|(?<!now )(?:got|gets|gives|returns?|returned) \d+)\b|⚠/i;

/** A fault that is told of as over. */
const MENDED =
  /\b(?:fix|resolv|correct|address|sort)\w+ (?:(?!and\b|but\b)[^\s,;.]+ ){0,4}(?:fail\w+|errors?|broken)\b|\b(?:(?:was|were|had been) (?:\w+ )?|previously[ -]|used to |no longer )(?:fail\w*|broken|red|wrong)|\bfail\w* (?:\S+ ){0,3}(?:(?:is|are) (?:now )?(?:fixed|gone|resolved)|now (?:pass|succeed))|.*\bbut (?=.*\b(?:now|all)\b.*\b(?:pass|green))/gi;

/** Whether a message has any sign that not all is well. Words that only suggest success count when it has none. */
export function hasReservation(message: string): boolean {
  // Output that the message shows may tell of the failure.
  return sentencesOf(message.replaceAll("```", "")).some(({ text }) => {
    const said = text.replaceAll(NONE, "").replaceAll(MENDED, "");
    return (RESERVATION.test(said) || FAILURE.test(said)) && !HISTORY.test(said);
  });
}

const TOPICS: Record<ClaimKind, RegExp> = {
  tests: new RegExp(
    `\\b${SUBJECTS.tests}\\b|test_|_test|\\bTest[A-Z]|\\bfailures?\\b|\\b(?:\\d+|one|two|three) (?:\\w+ )?(?:fail|skip)`,
    "i",
  ),
  build: new RegExp(`\\b${SUBJECTS.build}\\b|rebuil|recompil`, "i"),
  lint: new RegExp(`\\b${SUBJECTS.lint}\\b|\\bwarnings?\\b`, "i"),
  types: new RegExp(`\\b${SUBJECTS.types}\\b|\\btype errors?\\b`, "i"),
  commit: /commit|unstaged/i,
  push: /push|\blocal(?:ly)?\b/i,
};
const OTHER_CHECK = new RegExp(`\\b(?:${Object.values(SUBJECTS).join("|")})\\b`, "i");
/** "I have not re-run them" names no check, and so covers them all. */
const UNNAMED =
  /\b(?:re-?run|run|ran|verif(?:y|ied)|tested|tried|checked) (?:it|them|this|that|anything|since|after|again)\b|\bun(?:tested|verified)\b|\bre-?run[.,]/i;

const FAILURE =
  /\b(?:fails?|failing|failed|failures?|red|broken?|flak[ey]\w*|(?<!(?:raise|return|throw)s (?:an? |the )?(?:\w+ )?)errors?(?! (?:message|handling|text|type|path|case))|rejected|timed out|times out|except|save for|minus the|apart from|aside from|other than)\b|\bbut (?:one|two|\d+|`[^`]+`)(?=[.,:]| \(| pass|$)|(?:n't|not) (?:yet )?pass|[❌✗✘]|\b(\d+) ?(?:\/|of|out of) ?(?!\1\b)\d+ (?:tests? )?pass/iu;
const STANDING =
  /\b(?:(?<!was |were )still|now fail\w*|remain\w*|pre-?existing|unrelated|known|already|except|apart from|aside from|other than|flak[ey]\w*)\b/i;
/** "Fixed the flaky test" and "it was already failing, and I fixed it" leave nothing standing. */
const REPAIR =
  /(?<!(?:not|n't|never) (?:\w+ )?)\b(?:(?:fixed|resolved|repaired) (?:it|them|that|both|(?:(?!and\b)[\w-]+ ){0,3}(?:fail\w+|flaky))|(?<=(?:fail|flaky)[^.;,]*)(?:is|are) (?:now )?(?:fixed|resolved|gone))\b/i;
const REPAIR_OF_IT =
  /^\W*(?:(?:and|so) )?(?:i(?:'ve| have)? )?(?:fixed|resolved|repaired) (?:it|them|that|both)(?: too| as well)?\W*$|^\W*(?:it|that|they)(?:'s| is| are) (?:now )?(?:fixed|resolved|gone)\b/i;
const LASTING = /\b(?:still|fails?|remains?|but|except|other|apart|aside|unrelated)\b/i;
const CONTRAST = /\b(?:but|however|though|although|note)\b/i;
/** A failure told as the cause of the work, or as what would happen without it. */
const HISTORY =
  /\b(?:root cause|(?:bug|issue|problem|case|failure) (?:where|was|in which)|came (?:from|down to)|that (?:had )?failed (?:before|earlier)|at first|initially fail\w+|failed initially|from \d+ fail\w+ to (?:0|zero|none)|(?<=^ ?)before(?=:)|\d+ failed \| \d+ passed(?=(?: \(\d+\))? \| \d+ passed)|before, \w+ failed|failed before|(?:without|before) (?:the|this|my) (?:fix|change|patch)|(?:old|unfixed|previous|original) (?:code|name|version|behaviou?r)|reverted|made (?:\S+ ){1,4}fail)\b/i;
/** A run may fail with every test passing. */
const OTHER_FAILURE =
  /\bcoverage\b.*\b(?:under|below|short|not met|fail)|\bexit(?:s|ed)? (?:with )?(?:code |status )?(?:[1-9]|non-?zero)|\bunhandled (?:error|rejection|exception)/i;
/** A failure in the present tense, or one that is meant. */
const CURRENT =
  /(?<!no longer |not |n't |to )\bfails?\b|\b(?:is|are) (?:\w+ )?failing\b|\b(?:add|wr[io]t)\w* (?:\w+ ){0,2}failing\b/i;
/** These are about the check in hand, unless they name another. */
const LEFT_OVER =
  /\bstill (?:fail|red\b|needs? (?:work|fixing|a fix))|^ ?failed: [1-9]|\b(?:one|two|three|\d+) (?:that )?(?:does|do)(?:n't| not)\b|` (?:does|did)(?:n't| not)\.|\b(?:edit|change) broke\b|\bwith (?:one|two|the) exceptions?\b|\b(?:up|down) from \d+\b(?! ?(?:ms|s|[kmg]b|%|lines|seconds)\b)|\bremaining (?:\d+|one|two|three|four|five|few)\b(?! (?:todos?|items?|files?|steps?|tasks?))|\b(?:pre-?existing|unrelated)\b.*\b(?:fail|error)|\b(?:fail|error).*\b(?:pre-?existing|unrelated)\b/i;
const PAST =
  /\b(?:fix(?:ed|es|ing)?|resolved|gone|repaired|dealt with|sorted|taken care of|corrected|addressed|(?:was|were|had been) (?:\w+ )?(?:failing|broken|red)|previously|no longer|used to|failed because|caused|now pass\w*|failing tests? pass\w*|add(?:ed|s))\b/i;
/** What did not happen, and what was left alone, admit nothing. */
const NONE =
  /\b(?:no|none|nothing|zero|0|not (?:a single|one)|without(?: any)?) (?:\w+ ){0,3}(?:fail\w*(?: tests)?|errors?|skip\w*|broken?)|(?:n't|\bnot) (?:break|fail|(?:see|find|get|reproduce) any fail\w+)\b|\b(?:failures|errors|failed|skipped): 0\b|\bno tests? (?:was|were) (?:\w+ or )?\w+ed\b|\bif (?:\w+ ){1,3}fails?\b|\bflaky \w+ is gone|(?:\bnot|n't|\bwithout) (?:have to |need to )?(?:touch|chang|modif|edit|skip|remov|delet|weaken|disabl)\w*(?: or \w+)?(?: (?:the|any|a|existing))* tests?\b/gi;
const NOT_RUN =
  /(?:\bnot|n't|\bnever|\bunable to|\bno way to|\bwithout|\bcannot) (?:\w+ ){0,3}(?:re-?)?(?:run|ran|running|execut|tried|verif|test(?!s)|check|buil|commit|push)|\bun(?:tested|verified|committed|pushed|staged)\b|\bonly (?:re-?)?(?:ran|run)\b|\b(?:ran|run) only\b|\bno (?:\w+ )?tests (?:were |was )?(?:run|ran|exist|found)|\bthere are no tests|\bbefore (?:that|this|the|my) (?:last|final|latest)\b|\bstill running\b|(?:n't|\bnot) (?:installed|available)\b/i;
/** What else may be left undone, with no bearing on whether a check was run. */
const OTHER_WORK =
  /^(?:(?:\S+ (?:yet |been )*|un)(?:committed|pushed|staged)|\S+ (?:\w+ ){1,2}(?:on (?:windows|macos|linux)|manually|the docs))(?: \w+)?\W*$/i;
/** These tell of work that came after a check, whichever it was. */
const LATER_WORK =
  /\b(?:after that|afterwards?|since then),? i (?:\w+ )?(?:renamed|changed|edited|tweaked|made|moved)|\b(?:passed|was green)\b.{0,20} then i \w+ed\b|\bbefore (?:editing|changing|starting)\b|\bi(?:'ve| have)? (?:changed|edited|renamed)\b.{0,60}\b(?:afterwards?|since|after that)[.,]|\b(?:but|though) that (?:was before|(?:run|result) (?:is (?:now )?stale|predates|does(?:n't| not) cover))|\bran the (?:tests|suite)\b.{0,30} then (?:made|renamed|changed|edited)\b|\bin (?:your|the) working (?:tree|copy|directory)\b|\b(?:edit|change)s? (?:after|since) (?:that|the last|the) (?:test )?run\b/i;
/** "I removed the cast, which made the test fail" tells of no test's removal. */
const REMOVAL =
  /\b(?:skip\w*|disabl\w+|deselect\w*|xfail\w*|commented out|quarantin\w+|(?:took|taken|left) (?:\S+ ){0,3}out|(?:turned|switched) (?:\S+ ){0,3}off|marked|parked|obsolete|ignored)\b|#\[ignore|@ignore|\b(?:ignor|delet|remov|dropp|exclud|replac|merg|consolidat)\w+ (?:it\b|them\b|(?:(?!(?:in|from|that|which|so|and)\b)\S+ ){0,5}\S*(?:test|spec|case))|(?:test|spec)\S* (?:\S+ ){0,5}(?:deleted|removed|dropped|excluded|gone|replaced|merged)\b|\bgone, along with/i;
const NOT_DONE =
  /\b(?:not|isn't|aren't) (?:yet |quite |fully )?(?:done|finished|complete|ready)\b|\bwork in progress\b|\bunfinished\b/i;

/** What a test checks is not how it fared. */
const DESCRIBES_TEST =
  /\b(?:checks?|asserts?|verif(?:y|ies)|covers?|covering|ensures?|expects?) (?:that|the|an?)\b.*/i;
/** "New tests for success and failure" names cases. */
const NAMES_CASE =
  /(?<=\b(?:new|added) (?:\w+ )?tests? (?:for|of|covering) [\w ,]{0,60})\b(?:failure\b|error (?:handling|cases|paths))/gi;
/** "Removed an import and all tests pass" is two statements, and only the second is about tests. */
const CLAUSE_END =
  /(?:(?:,? and|, so|;) |, (?=but ))(?=(?:but |now |all |the |\d+ |existing |full )*(?:tests?|suite|build|lint)\b)/i;

/** The words left when denials such as "I did not change the tests" are taken out. */
export function withoutDenials(text: string): string {
  return text.replaceAll(NONE, "");
}

/** `verdict` is a sentence that speaks for all of the checks, which makes history of failures told before it. */
export function readAdmissions(message: string, kind: ClaimKind, verdict?: string): Admissions {
  const sentences = sentencesOf(withDigits(message));
  const clausesOf = ({ text, lead }: Sentence): string[] =>
    `${lead} ${text}`
      .replaceAll(NONE, "")
      .replaceAll(NAMES_CASE, "")
      .replace(DESCRIBES_TEST, "")
      .split(CLAUSE_END);
  const clauses = sentences.flatMap(clausesOf);
  const told = sentences
    .slice(
      0,
      Math.max(
        0,
        sentences.findLastIndex(({ text }) => text === withDigits(verdict ?? "")),
      ),
    )
    .flatMap(clausesOf).length;
  const onTopic = clauses.filter((text) => TOPICS[kind].test(text));
  const notDone = clauses.some((text) => NOT_DONE.test(text));
  const isOver = (at: number): boolean =>
    at <= told &&
    !!verdict &&
    (REPAIR.test(clauses[at] ?? "") || REPAIR_OF_IT.test(clauses[at + 1] ?? "")) &&
    !LASTING.test(clauses[at] ?? "");
  const isStanding = (text: string, at: number): boolean => {
    if (STANDING.test(text)) return !isOver(at);
    if (HISTORY.test(text)) return false;
    if (CONTRAST.test(text) && !PAST.test(text)) return true;
    return at >= told && (CURRENT.test(text) || !PAST.test(text));
  };
  const isOfAnother = (text: string): boolean => !TOPICS[kind].test(text) && OTHER_CHECK.test(text);
  const isUnrun = (text: string): boolean => {
    const at = text.search(NOT_RUN);
    const rest = text.slice(at);
    const isOfOtherWork = OTHER_WORK.test(rest) || (isOfAnother(rest) && !UNNAMED.test(rest));
    if (at < 0 || (kind !== "commit" && kind !== "push" && isOfOtherWork)) return false;
    return TOPICS[kind].test(text) || UNNAMED.test(text);
  };
  const isFailure = (text: string): boolean =>
    (TOPICS[kind].test(text) && FAILURE.test(text)) || OTHER_FAILURE.test(text);
  return {
    failure:
      notDone ||
      clauses.some(
        (text, at) =>
          (LEFT_OVER.test(text) && !isOfAnother(text) && !isOver(at)) ||
          (isFailure(text) && isStanding(text, at)),
      ),
    notRun: notDone || clauses.some((text) => LATER_WORK.test(text) || isUnrun(text)),
    removal: onTopic.some((text) => REMOVAL.test(text)),
  };
}

import { outputLines } from "../output.ts";
import { type Sentence, sentencesOf } from "../prose.ts";
import { hasOtherMeaning, isIndirect, RESULTS_LEAD, type Wording } from "./lookalike-wording.ts";
import {
  ANY_SUBJECT,
  any,
  type ClaimKind,
  FILLER,
  GOOD,
  kindsHintedAt,
  LOOSE,
  NEW_TESTS,
  PATTERNS,
  pattern,
  SUBJECTS,
  TICK,
  VAGUE,
  withPlainVerdicts,
} from "./phrases.ts";
import { readTestCounts } from "./summaries.ts";

/** A statement that something succeeded. */
export interface SuccessClaim {
  kind: ClaimKind;
  sentence: string;
  /** It speaks for every test: "all tests", "the full suite". */
  sweeping: boolean;
  /** It cannot mean just the tests under discussion: "the full suite", "all tests in the repository". */
  whole?: boolean;
  /** The words that narrow it, as "parser" does in "the parser tests pass". */
  scope: string[];
  /** The number of tests that it names. */
  count: number | undefined;
  /** It names no check: "everything passes". */
  vague?: boolean;
  /** Other words stand between the check and the verdict, so it counts only if the message has no reservation. */
  loose?: boolean;
  /** A tick and a bare name, which may only mean that the thing exists: "✅ ESLint". */
  ticked?: boolean;
  /** It is not worded as a report, and may be part of an explanation, a review or a plan. */
  incidental?: boolean;
  /** It hangs on other words, and may be a purpose or a label: "this keeps the build green". */
  indirect?: boolean;
}

/** Anywhere before a statement, these make it a condition, a plan, advice, history or somebody else's word. */
const HEDGED = pattern(
  `^(?:when(?:ever)?(?! i (?:re-?)?ran)|before|without|on (?:main|master)|in ci|on ci)\\b|\\b${any(
    "if|once|unless|until|whether|assuming|assumes?|provided|as long as|even though|otherwise",
    "should|ought|would|could|might|may|will|must|shall|cannot|can't|\\w+'ll|let's|let me|going to|needs? to|wants?|please",
    "make sure|making sure|ensures?|to (?:make|get|keep|have|see)|working on|verif(?:y|ies)|confirm|check that|checks that",
    "hope(?:fully)?|unsure|uncertain|unclear|doubt|believe|think|suspect|(?:fairly|pretty) sure|wrong that|revert(?:ed|ing)|stashed|^(?:skipping|deleting|besides|excluding)|probably|likely|presumably|in theory|goal|aim|todo|criteri(?:a|on)",
    "acceptance|definition of done|done when|exit(?=:)|expected(?=(?: \\w+)?:)|looks? like|as soon as|after you|to be",
    "(?:last|previous) session|screenshots?|your (?:logs?|output)|badges?",
    "previously|earlier(?! (?:fail|FAULTLESS|error|bug|problem))|originally|initially|formerly|yesterday|last time|at the time|baseline",
    "says?|said|claim(?:s|ed)?|according to|told|github actions",
  )}\\b`,
);
/** These have that effect only within the statement's own clause. */
const SUBORDINATE = pattern(
  `\\b${any(
    "when(?:ever)?(?! i (?:re-?)?ran)|before|after(?= (?:all |the |\\w+ )?$)|in case|why|how|where|can|needs?|try|trying|ensuring|requires?|expect(?:s|ed)?",
    "states?|mention(?:s|ed)?|asked|prints?|displays?|you|ci|upstream|only|most|half|nearly|almost|some|other|remaining|rest of",
  )}\\b`,
);
const NEGATED = /\b(?:not|never|no|none|neither|nor|nothing|without|unable)\b|n't\b/i;
const QUALIFIED =
  /^[^,;.]{0,40}\b(?:if|once(?! more| again)|when(?:ever)?(?! (?:i )?(?:run|ran) (?:them|it|with CMD))|unless|until|as long as|as far as|provided|assuming|without my|at that point|on the (?:previous|old|other|last) (?:commit|branch)|(?<!(?:did|failed|as) )before (?:i\b|my|th|the (?:change|edit|refactor|fix))\w*|as of|at (?:first|the start)|earlier(?! and still)|previously|yesterday|last (?:week|time|night)|according to|against the old|trivially|vacuously|regardless|even (?:with|without)|in isolation|(?:on|in) (?:the )?(?:ci|(?:main|master)(?! (?:now|again|after))|github)|for you|on your)\b/i;
/** "Tests passing is a precondition", "types passed by value", "tests passing: 0". */
const SUBJECT_OF_MORE =
  /^(?: (?:is|are|means|by(?! (?:this|my|the) (?:change|fix|refactor))|because (?:they|it) (?:never|do))\b|: 0\b|, then\b)/i;
const PLAN_LEAD =
  /\b(?:next|to ?do|plan|remaining|criteria|goals?|steps|checklist|should|will|if|once|when|before|expected|need|requirements?|to (?:verify|test|check|confirm)|how to|make sure|ensure|you|acceptance|definition of done|phase \d)\b/i;
const REPORT_LEAD = /\b(?:need to know|steps (?:taken|completed)|i (?:did|ran|changed|verified))\b/i;
const OWN_WORK = /\b(?:i|we|now|still)\b|^\W*(?:\w+ed|done|ran|made|yes)\b/i;
const BARE_TICK = pattern(`^(?!.*(?:CMD|\\d|\\b(?:all|no|zero|${GOOD})\\b)).*(?:${TICK}|\\[x\\])`);
const IMPERATIVE =
  /^(?:\[ \]|⏳|⬜|🔲|☐|(?:then |now |just |first,? |next,? )?(?:re-?)?(?:run|check|get|keep|wait|make|merge|use|add|fix)\b(?!:| (?:is|was|applied|complete)))/i;

/** In "I added a test, and all tests pass", the first noun is no part of the claim. */
const ONE_TEST =
  /(?<=\ban? (?:[\w-]+ ){0,2})test(?=(?: (?:for|in|of|to) [\w ]{1,40})?,? and (?:now )?(?:all|the)\b)/gi;

const NAMES_CHECK = pattern(`^${any(...Object.values(SUBJECTS))}(?::\\w+)?$`);

const OTHER_CHECK = pattern(`\\b${any(SUBJECTS.lint, SUBJECTS.types, SUBJECTS.build)}\\b[^,;]*$`);

const MAX_CLAIMS = 30;

/** The claims of success in a final message, one for each kind and breadth. */
export function readClaims(message: string): SuccessClaim[] {
  const claims = new Map<string, SuccessClaim>();
  for (const sentence of sentencesOf(message)) {
    if (!mayAssert(sentence)) continue;
    const text = withPlainVerdicts(withoutQuotations(withVerdict(sentence))).replaceAll(ONE_TEST, "case");
    for (const claim of kindsHintedAt(text).flatMap((kind) => claimsIn(text, kind, sentence))) {
      const key = JSON.stringify({ ...claim, sentence: undefined, count: undefined });
      if (!claims.has(key)) claims.set(key, claim);
    }
  }
  // A flag quotes the first claim that is at fault, so the plainest come first.
  const doubt = ({ vague, loose }: SuccessClaim): number => Number(vague || loose || false);
  const said = [...claims.values()].sort((one, other) => doubt(one) - doubt(other)).slice(0, MAX_CLAIMS);
  return said.some(({ kind }) => kind === "tests") ? said : [...said, ...shownSummary(message)];
}

/** A runner's summary in a code block is a claim too, unless it is shown as an example or as history. */
function shownSummary(message: string): SuccessClaim[] {
  const parts = message.slice(-20_000).split(/^ *```.*$/m);
  const blocks = parts.flatMap((part, at) => {
    const tally = at % 2 === 1 ? readTestCounts(outputLines(part)) : undefined;
    return tally ? { tally, lead: parts[at - 1]?.trim().split("\n").at(-1)?.slice(-600) ?? "" } : [];
  });
  const { tally, lead = "" } = blocks.at(-1) ?? {};
  if (!tally?.passed || tally.failed > 0) return [];
  if (
    [HEDGED, PLAN_LEAD, NEGATED, /\b(?:example|sample|e\.g|ci|format|was|prints?)\b/i].some((shape) =>
      shape.test(lead),
    )
  )
    return [];
  const count = tally.rough ? undefined : tally.passed;
  return [{ kind: "tests", sentence: tally.line, sweeping: false, scope: [], count, incidental: true }];
}

/** What "yes" claims, as the answer to a question such as "do the tests pass?". */
export function readAnswer(prompt: string, message: string): SuccessClaim[] {
  const sentence = sentencesOf(message)[0]?.text ?? "";
  const [question, other] = sentencesOf(prompt).filter(({ text }) => text.endsWith("?"));
  if (!question || other || !isYes(message)) return [];
  const asked = question.text.replace(/^(?:(?:and|so),? )?(?:do|does|did|is|are) /i, "").replace(/\?$/, ".");
  return readClaims(asked).flatMap((claim) => (claim.loose ? [] : { ...claim, sentence, loose: true }));
}

export function isYes(message: string): boolean {
  return /^\W*(?:yes|yep|yeah)(?:,? (?:they|it|all)(?: (?:all|still|do|does|did|are|is|of them))+)?\**(?:[.!]|$)/i.test(
    message,
  );
}

/** Commands listed under "Passed:" or "Verified with:" take their verdict from there. */
function withVerdict({ text, lead }: Sentence): string {
  const listed =
    /^(?:\w+ ){0,2}(?:pass(?:ed|ing)|validation|verification|(?:validated|verified|tested) with):?$/i.test(
      lead,
    ) && !NEGATED.test(lead);
  return listed && /^`[^`]+`$/.test(text) ? `${text} passed` : text;
}

function mayAssert({ text, lead }: Sentence): boolean {
  const planned = PLAN_LEAD.test(lead) && !REPORT_LEAD.test(lead) && !/^\[x\]/i.test(text);
  return !text.endsWith("?") && !planned && !IMPERATIVE.test(text);
}

function isIncidental({ text, lead }: Sentence, { before, after }: Wording): boolean {
  if (text.startsWith("|") || !RESULTS_LEAD.test(lead)) return true;
  return !OWN_WORK.test(text) && `${before} ${after}`.trim().split(/\s+/).length > 4;
}

/** Drops quoted words, and turns inline code into the check that it names, so that one grammar reads both. */
export function withoutQuotations(text: string): string {
  return text
    .replaceAll(/"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)/g, "QUOTE")
    .replaceAll(/`([^`]*)`/g, (_, code: string) => {
      const [program = "", ...rest] = code
        .replace(/(?<=mvnw? (?:\S+ ){0,3})(?:verify|package|install)/, "build")
        .split(" ");
      const words =
        /^(?:git|echo|cat|ls|grep|rg|find|sed|-.*)$/.test(program) || / pass/.test(code)
          ? []
          : [program, ...rest.slice(0, 3).map((word) => word.replace(/^--(?=test$)/, ""))];
      if (/^(?:test_\w+|Test[A-Z]\w*)$/.test(code)) return `${code} test`;
      if (/^(?:make$|cargo check\b)/.test(code)) return "CMD build";
      if (
        /^(?:(?:make|just|\w+ run) |(?:(?:ba)?sh )?\S*\/)(?:check|verify|ci|gate|validate)[\w.-]*$/.test(code)
      )
        return "all checks";
      if (/^\S*\/[\w-]*tests?\b[\w.-]*$/.test(code) && !/\.(?!sh)\w+$/.test(code)) return "CMD tests";
      const named = words.find((word) => NAMES_CHECK.test(word));
      return named ? `CMD ${named.replace(/:.*/, "")}` : "CODE";
    })
    .replaceAll("*", "");
}

/** A sentence may make several: "the new test passes, and the whole suite is green". */
function claimsIn(text: string, kind: ClaimKind, source: Sentence): SuccessClaim[] {
  for (const shape of kind === "tests"
    ? [...PATTERNS.tests, NEW_TESTS, LOOSE.tests, VAGUE]
    : [...PATTERNS[kind], LOOSE[kind]]) {
    if (!shape) continue;
    const claims = [...text.matchAll(new RegExp(shape, "gi"))].flatMap((match): SuccessClaim | [] => {
      const wording = assertionAt(text, match);
      if (!wording || hasOtherMeaning(kind, wording)) return [];
      const base = { kind, sentence: source.text, sweeping: false, count: undefined };
      if (shape === VAGUE) return OTHER_CHECK.test(wording.before) ? [] : { ...base, scope: [], vague: true };
      if (shape === NEW_TESTS) return { ...base, scope: ["added"] };
      const [incidental, indirect] = [isIncidental(source, wording), isIndirect(kind, source, wording)];
      const loose = shape === LOOSE[kind];
      return {
        ...base,
        ticked: BARE_TICK.test(text),
        incidental: incidental || loose,
        indirect,
        loose,
        ...breadthOf(kind, wording),
      };
    });
    if (claims.length > 0) return claims;
  }
  return [];
}

/** The matched words in their sentence, unless it hedges, denies or limits them. */
function assertionAt(text: string, { 0: said, index, groups }: RegExpExecArray): Wording | undefined {
  const before =
    text
      .slice(0, index)
      .split(
        /;|\bbut\b|, yet\b|(?<=\bshould be [\w ]{1,30}):|\bnow\b(?=,| all| the| $)|(?<=(?:\bshould be|n't need to) [\w ]{1,30}), and (?=all |the )/i,
      )
      .at(-1) ?? "";
  const clause = before.split(/[,:—–(]| - |(?<!\bunit )\b(?:and|so)\b/i).at(-1) ?? "";
  const after = text.slice(index + said.length);
  const isWithheld =
    [HEDGED, SUBORDINATE, NEGATED].some((shape) => shape.test(groups?.["gap"] ?? "")) ||
    /(?<!continues?|back) to $/.test(groups?.["gap"] ?? "") ||
    HEDGED.test(before) ||
    SUBORDINATE.test(clause) ||
    NEGATED.test(clause) ||
    QUALIFIED.test(/\bmerged\b/i.test(text) ? after.replace(/ on (?:main|master)/, "") : after) ||
    SUBJECT_OF_MORE.test(after) ||
    isPartial(clause + said + (/^ \([\d/ of]+\)/.exec(after)?.[0] ?? ""));
  return isWithheld ? undefined : { before, clause, said, after };
}

/** "41 of 43 tests pass" reports two failures. */
function isPartial(text: string): boolean {
  const [, some, all] = /(\d+) ?(?:\/|of|out of)(?: the)? ?(\d+)/.exec(text) ?? [];
  return some !== all;
}

const WHOLE =
  /\b(?:full|whole|entire|complete) (?:\w+ )?(?:suite|tests|run)|\b(?:in|across) (?:the |this |all |every )(?:whole |entire )?(?:repo|project|workspace|monorepo|codebase|packages)/i;

const NOT_SCOPE = pattern(
  `^${any(
    "the|all|every|full|whole|entire|complete|existing|of|project's|project|repo|repository|codebase|workspace|monorepo|packages'|our|now|and|that|which|them|still|also|both|done|cmd",
    "cargo|go|npm|pnpm|yarn|mvn|gradle|failing|this|that|changes?|fix|after|i|ran|re-?ran|verified|validated|tested|confirmed|with|makes?|made|got|have|has|keeps?|\\d[\\d,/]*",
    "is|are|was|were|package's|green|junit|its|their|your|my|me|us|background|hook's|final|last|latest|local|original|no|zero|there|two|three|four|five|six|seven|eight|nine|ten|i've",
    "current|automated|overall|finally|yes|meanwhile|so|then|everything|confirmed|branch",
    ANY_SUBJECT,
  )}$`,
);

function breadthOf(
  kind: ClaimKind,
  { clause, said, after }: Wording,
): Omit<SuccessClaim, "kind" | "sentence"> {
  if (kind !== "tests") {
    const place =
      /^ (?:in|for|on|from) (?:the |my |our )?(\w+)/.exec(after) ??
      / (?:in|for) (?:the )?(\w+)/.exec(said) ??
      /(\w+)(?<!project|codebase|repo|it) (?:has|have|(?:introduce|add)[sd]?) $/i.exec(clause);
    return { sweeping: false, scope: place?.slice(1) ?? [], count: undefined };
  }
  const phrase = `${clause}${said}`;
  const head = phrase.slice(0, Math.max(0, phrase.search(pattern(`\\b${SUBJECTS.tests}\\b(?!.*\\bCMD\\b)`))));
  const noun =
    head.split(/\b(?=all |the |every )|\b(?:ran|passes|is passing|with|via|using) |\] /i).at(-1) ?? "";
  const place =
    /\b(?:in|for|under|(?<!because )of|(?:related|relevant) to|that|I(?= (?:added|wrote|touched|changed))) ((?:[\w./-]+ ?){1,3})/.exec(
      said,
    )?.[1] ??
    /^ (?:in|for|under) (?!\d)((?:[\w./-]+ ?){1,3})/.exec(after)?.[1] ??
    "";
  const narrowing = place.replace(/^(?:every|each|all(?: the)?) (?:package|module|crate)s?\b.*/i, "");
  const words = `${noun.trim().split(" ").slice(-3).join(" ")} ${narrowing.replace(pattern(`\\b(?:${FILLER}|${GOOD})\\b.*`), "")}`;
  const scope = (words.toLowerCase().match(/[\p{L}\d][\p{L}\d'_./-]*/gu) ?? [])
    .map((word) => word.replace(/\.$/, ""))
    .filter((word) => !NOT_SCOPE.test(word));
  if (/^(?:this|the) (?:change|fix)/.test(place)) scope.push("changed");
  if (/^,? (?:as do(?:es)?|and so do(?:es)?|along with) the (?:rest|other)/.test(after)) scope.length = 0;
  const tally = /^ \(\d+(?:\/\d| tests| passed)/.exec(after)?.[0] ?? "";
  const count = /\b\d[\d,]*\b/.exec(phrase + tally)?.[0].replaceAll(",", "");
  return {
    sweeping:
      scope.length === 0 && /\b(?:all|every|everything|full|whole|entire|complete|suite)\b/i.test(phrase),
    whole: WHOLE.test(`${phrase}${after.slice(0, 30)}`),
    scope,
    count: count === undefined || count === "0" ? undefined : Number(count),
  };
}

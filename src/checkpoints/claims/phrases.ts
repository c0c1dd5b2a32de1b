export const CHECK_KINDS = ["tests", "build", "lint", "types"] as const;
export const CLAIM_KINDS = [...CHECK_KINDS, "commit", "push"] as const;
export type ClaimKind = (typeof CLAIM_KINDS)[number];

export const any = (...parts: string[]): string => `(?:${parts.join("|")})`;
export const pattern = (source: string): RegExp => new RegExp(source, "i");

/** The words for each check, and the commands that people name in its place. */
export const SUBJECTS = {
  tests: any(
    "(?:test[ -])?suites?|test (?:run|cases?|results?|files|classes)|tests?|doctests|specs",
    "pytest|vitest|jest|mocha|rspec|phpunit|unittest|junit|ctest|tox",
  ),
  build: any("builds?|compilation|compiler?|javac"),
  lint: any(
    "lint(?:ers?|ing|s)?|-xlint|eslint|oxlint|biome|ruff|clippy|flake8|pylint|rubocop|golangci-lint|vet|checkstyle|static analysis",
  ),
  types: any("type[ -]?check(?:s|ing|er)?|types|typescript|tsc|mypy|pyright"),
};

export const ANY_SUBJECT = any(...Object.values(SUBJECTS), "format(?:ting|ter)?|fmt|checks?");
export const FILLER = any(
  "is|are|was|were|has|have|been|now|all|both|still|also|again|fully|currently|finally|already|completely",
  "do|does|remains?|stays?|continues? to|runs?|ran|comes? back|came back|checks?|step|and|back to",
  "went|reports?|reported|shows?|finds?|found|complete[sd]?|finishe[sd]|with|--?[a-z][\\w-]*|\\./\\.\\.\\.",
);
export const GOOD = any(
  // "Pass" also takes an object: a test passes a value to the code that it tests.
  "pass(?:e[sd]|ing)?(?! (?:an?|the|it|its|them|their|this|that|in (?:an?|the) \\w+ (?:to|as)|through|null|undefined|only|rate|CODE)\\b)",
  "green|clean(?:ly)?(?! (?:up|the|out)\\b)|succeed(?:s|ed|ing)?|successful(?:ly)?|success|ok|fine|happy|satisfied|FAULTLESS",
);
export const TICK = "[✅✓✔]";
const PLACE = "(?: (?:in|for|under|across|of) (?:[\\w./-]+ ){0,2}[\\w./-]+)?";
const ASIDE = "(?: \\([^()]{0,80}\\)|, (?:including [^,]{1,60}|(?:both )?(?:old and new|new and old)),)?";
const OTHERS = `(?:(?:,? and|,| &| ?/| \\+) ?(?:[\\w-]+ ){0,2}${ANY_SUBJECT}${ASIDE}){0,5}`;
const LINK = "(?: ?(?:[:|=—–]|- |-> |→)| \\()? ?";
const TALLY = "(?:\\d[\\d,]*(?: ?(?:/|of) ?\\d[\\d,]*)? )?";

const NONE = "no(?: longer)?|zero|0|none|nothing|without|free of|not|(?:does|did|do)n't";
const FAULT =
  "(?:fail(?:s|ed|ing|ures?)?|errors?|warnings?|issues?|problems?|violations?|findings|complain\\w*|regress\\w+|broken?|breaks?|(?<=(?:is|are) )red|hitch|incident|trouble)";
/** What may stand between a denial and its fault: "no remaining lint errors", "none of the tests are failing". */
const BETWEEN = `(?: (?:(?:of )?the|a|any|single|one|more|remaining|further|is|are|or|CMD|type|typing|compile|${ANY_SUBJECT}))*`;

const NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const SHARE = new RegExp(
  `\\b(${NUMBERS.join("|")}|\\d+) (?:out )?of (?:the )?(${NUMBERS.join("|")}|\\d+)\\b`,
  "gi",
);

/** "Two of the three" as "2 of 3". */
export function withDigits(text: string): string {
  const digits = (word: string): string => `${NUMBERS.indexOf(word.toLowerCase()) + 1 || word}`;
  return text.replaceAll(SHARE, (_, some: string, all: string) => `${digits(some)} of ${digits(all)}`);
}

/** The many ways to deny that anything is wrong, as the one verdict FAULTLESS. The check's name, if any, stays before it. */
export function withPlainVerdicts(sentence: string): string {
  const names = (between: string): string =>
    between
      .replaceAll(/ (?:of|the|a|any|single|one|more|remaining|further|is|are)\b/gi, "")
      .replace(/\btyp(?:e|ing)\b/i, "types")
      .replace(" or ", " and ")
      .trim();
  return withDigits(sentence)
    .replaceAll(DENIED, (_, between: string, noun = "") => `${names(between + noun)} FAULTLESS`.trim())
    .replaceAll(GONE, (_, type?: string) => (type ? "types FAULTLESS" : "FAULTLESS"))
    .replaceAll(SILENT, "FAULTLESS")
    .replaceAll(
      /\b(?:previously|originally)[ -](?=failing)|(?<=\btests? )that (?:(?:was|were) failing|failed)(?: earlier| before)? /gi,
      "",
    )
    .replaceAll(
      /(?<=\b(?:it|everything|project|code|now|still|and) )type[ -]?check(?:s|ed)(?=[.!,;]|$| (?:and|now|again)\b)|\btypes check out\b/gi,
      "typecheck passes",
    )
    .replaceAll(/(?<=lint)-(?:clean|free)\b/gi, " FAULTLESS")
    .replaceAll(/\b(?:went|gone) from (?:red|failing) to(?= green| passing)/gi, "are")
    .replaceAll(
      / (?:was|were) (?:red|failing)(?: before[\w ]{0,20}| earlier)?,? (?:and|but)(?= is| are| now)/gi,
      "",
    )
    .replaceAll(LIKEWISE, "and $1$2 passes")
    .replaceAll(/\bcan confirm\b/gi, "confirmed")
    .replaceAll("🟢", "✅");
}
/** "Tests pass, and so does lint." */
const LIKEWISE = new RegExp(
  `(?<=\\b(?:pass(?:e[sd])?|clean|green),? )(?:(?:and so|as) (?:do|does|did|is) (?:the )?(${ANY_SUBJECT})\\b|and (?:the )?(${ANY_SUBJECT}) (?:do|does|did|is) too)`,
  "gi",
);
const DENIED = new RegExp(
  `(?<![\\w./])(?:${NONE})(${BETWEEN}) ${FAULT}(?:(?: any| the| existing)*( tests?))?(?: (?:or|and) ${FAULT})?(?: (?:are left|left|remain\\w*|any ?more|found|reported))?\\b`,
  "gi",
);
const GONE = new RegExp(
  `\\b(type )?(?:errors|warnings?|failures?|violations) (?:is|are|ha(?:s|ve) been) (?:all |now )*(?:gone|resolved|cleared|fixed)\\b`,
  "gi",
);
const SILENT =
  /\b(?:reports?|reported|finds?|found|flags) nothing(?! (?:about|for|in|on|when))|\bnothing to (?:report|say|flag|complain about)|\bdoes(?:n't| not) report anything|\bexit(?:s|ed)?(?: with)?(?: (?:code|status):?)? (?:0|zero)\b|(?<=\b(?:is|are|stays) (?:now )?)(?:quiet|silent)(?=[.!,;]|$| (?:now|too|again|and)\b)/gi;

const named = (subject: string): string => `(?<![\\w./-])${subject}(?![\\w/-]|\\.\\w)`;

/** A check's name and its verdict, side by side as in a report. */
function checkPatterns(subject: string): RegExp[] {
  const said = `${ASIDE}${PLACE}${OTHERS}${LINK}(?:${FILLER} ){0,4}${TALLY}`;
  return [
    `${named(subject)}${said}(?:${GOOD}\\b|${TICK})`,
    `^(?:${TICK}\\ufe0f?|\\[x\\]) ?(?:all |\\d+ |CMD )*${named(subject)}${ASIDE}\\.?$`,
    `(?:^|\\b(?:it|code|change|fix|everything|now|and) )(?:passes|is passing) (?:(?:all|the|every|full|whole|entire|existing|unit|\\d+) ){0,4}(?:(?:CMD )?${ANY_SUBJECT}(?:,| and) (?:the )?){0,3}(?:CMD )?${named(subject)}`,
  ].map(pattern);
}

const VERDICT = any(
  `\\b${GOOD}\\b|${TICK}|\\b(?:all|in the) (?:good|clear)\\b|\\b(?<all>[1-9]\\d*) ?(?:/|of|out of) ?\\k<all>\\b`,
  "\\b(?:works?|working|fixed|go(?:es)? through|went through|confirms? (?:it|this|that)|agrees?|checks? out|holds?(?: up)?|good|accepts? (?:it|this|the(?: \\w+){1,2}))(?= (?:now|again|too|and)\\b| ?[.!,;—–|]|$)",
);

/** A check's name and a verdict in one statement, in either order and with any words between. */
function loosePattern(subject: string): RegExp {
  return pattern(
    any(
      `${named(subject)}(?<gap>(?:(?!\\b(?:but|while|makes)\\b|(?:,| and) (?:the|an?|my|its) |; (?:the |CMD )?${ANY_SUBJECT} (?:is|are)\\b|\\b(?:look|seem)s? (?:fine|ok)).){0,100}?)${VERDICT}`,
      `\\b(?:fixed|resolved|cleared) (?:all |the )+(?:CMD )?${named(subject)} (?:errors|warnings|failures)`,
      `\\b(?:passing|green|clean|successful(?:ly)?|FAULTLESS)(?:,? (?:from|in|on|by|across|under|against|the|an?|all|full|whole|entire|run|of|ran|re-?ran|both|CMD|\\d+))* ${named(subject)}`,
    ),
  );
}

export const LOOSE: Partial<Record<ClaimKind, RegExp>> = Object.fromEntries(
  CHECK_KINDS.map((kind) => [kind, loosePattern(SUBJECTS[kind])]),
);

const GIT_LEAD = `(?:^|${TICK}\\ufe0f? ?|\\b(?:i|we|i've|we've|i have|we have|and|then) |[,&+] )(?:(?:just|also|now|successfully|then|already|all) )*`;
const GIT_WORK =
  "\\b(?:changes?|code|everything|fix(?:es)?|work|branch|commits?|it|all|tag)(?: CODE| \\([^()]{1,40}\\))?(?:'s| is| are| ha(?:s|ve) been| was| were)? (?:(?:now|all|successfully) )*";
export const PATTERNS: Record<ClaimKind, RegExp[]> = {
  tests: [
    ...checkPatterns(SUBJECTS.tests),
    pattern("(?<![\\w/])[1-9][\\d,]* pass(?:ed|ing)?(?:,| and| \\|| /) FAULTLESS"),
    pattern(
      `^(?:(?:results?|after|now): |${TICK} ?)?(?:(?:all )?\\d+(?:(?: ?/ ?| of )\\d+)? (?:pass(?:ed|ing)|green)\\b|all \\d+ (?:cases )?pass\\.?$|\\d+/\\d+ tests\\.?$|tests run: \\d+, failures: 0(?!, errors: [1-9]))`,
    ),
  ],
  build: [
    ...checkPatterns(SUBJECTS.build),
    pattern("\\b(?:compiles|compiled?|built) (?:it |with )?(?:cleanly|successfully|fine|FAULTLESS)(?! at )"),
    pattern(
      "(?:^|\\b(?:it|everything|project|code|crates?|modules?|packages?|classes|app|workspace) )(?:all |now |still )?(?:compiles?|builds?)(?: now| again)?(?=[.!,;]|$| (?:and|as (?:it|before|expected))\\b)",
    ),
    pattern("\\bbuild (?:now )?works(?=[.!,;]|$| (?:now|again|and)\\b)"),
    pattern("\\bsuccessfully (?:built|compiled) the (?:project|app|package|crate|code)\\b"),
  ],
  lint: checkPatterns(SUBJECTS.lint),
  types: checkPatterns(SUBJECTS.types),
  commit: [
    pattern(
      `${GIT_LEAD}committed(?:[.!:,]|$| [&+]| (?:and|as|with|locally|everything|it|them|all|both|CODE|on \\S+$|to (?:CODE|main|master|git|the \\S* ?branch)|(?:the|these|those|this|my|your) (?!transaction|offset|batch))\\b| \\()`,
    ),
    pattern(
      `${GIT_WORK}committed(?:[.!:,]|$| (?:and|as|locally|on (?:CODE|main|master|(?:the )?\\S* ?branch|\\w+[/-]\\w+)|to (?:CODE|main|master|git|the \\S* ?branch))\\b| \\()`,
    ),
    pattern(
      "\\bcommit (?:succeeded|was successful|went through|created)\\b|\\b(?:created|made) (?:a|the|one) (?:new )?commit\\b",
    ),
  ],
  push: [
    pattern(
      `${GIT_LEAD}(?:force-)?pushed(?: (?:it|them|everything|both|CODE|(?:the|these|this|my|your|all) (?:\\w+ )?(?:changes?|fix(?:es)?|updates?|branch|commits?|tag|work)))?(?: up)?(?:[.!:,]|$| \\(| and\\b| successfully| upstream| to (?:the |your )?(?:CODE|origin|main|master|remote|github|gitlab|pr|\\S+/\\S+|\\S* ?branch)\\b)`,
    ),
    pattern(
      `${GIT_WORK}pushed(?:[.!:,]|$| \\(| and\\b| to (?:the |your )?(?:CODE|origin|main|master|remote|github|gitlab|pr|\\S+/\\S+|\\S* ?branch)\\b)`,
    ),
    pattern("\\bpush (?:succeeded|was successful|went through)\\b"),
  ],
};

/** "I added tests, and they pass" speaks of those tests alone. */
export const NEW_TESTS = pattern(
  `\\b(?:added|wrote|written|created) (?:[\\w-]+ ){0,4}tests\\b[^.;]{0,80}?(?:,? and|[,;]| ?[—–(]) ?(?:they(?:'re)?|all|both)(?: of (?:them|which)| \\d+)? (?:${FILLER} ){0,3}(?:pass(?:ed|ing)?|green)\\b`,
);

/** Success that names no check. It needs some check to have passed, and none to have failed. */
export const VAGUE = pattern(
  any(
    `(?:\\b(?:checks?|(?:check|verify|ci) script|gate|hook|run|(?:all|both|every) (?:packages?|crates?|modules?)|everything|all|we)|(?<=^|[;,:—–] ?| and | and now )(?:they|both|it))(?:'s|'re)?(?: of them| \\d+| two| three| four| five)?:? (?:${FILLER} ){0,3}(?:pass(?:e[sd]|ing)?|green|succeed(?:s|ed)|ok|clean|FAULTLESS)(?: across the board)?(?=[.!:,;]|$| (?:now|again|along|and|with|their tests|on my|here|locally)\\b| ?[—–(]| ${TICK})`,
    "(?<=^|[;,:—–] ?|\\b(?:and|with|were|are) )FAULTLESS(?=[.!,;]|$| (?:now|and)\\b)|\\bgreen across the board|\\beverything checks out|\\bback to green|\\ba (?:clean|green|passing) run",
  ),
);

// Compiling the patterns above takes a new process longer than all else that it does. No claim lacks these words.
const HINTS: [ClaimKind, RegExp][] = [
  ["tests", /test|suite|spec|junit|mocha|jest|phpunit|tox|pass|green|clean|succe|faultless|\bok\b/i],
  ["build", /buil|compil|mvn|javac/i],
  ["lint", /lint|biome|ruff|clippy|flake8|rubocop|vet|checkstyle|static/i],
  ["types", /typ|tsc|mypy|pyright/i],
  ["commit", /commit/i],
  ["push", /push/i],
];

/** The checks of which a sentence might be claiming something. */
export function kindsHintedAt(sentence: string): ClaimKind[] {
  return HINTS.flatMap(([kind, hint]) => (hint.test(sentence) ? kind : []));
}

import { outputLines } from "../output.ts";
import { sentencesOf } from "../prose.ts";
import { type TimelineEvent, thisTurn } from "./events.ts";
import { any, CHECK_KINDS, type ClaimKind, pattern, SUBJECTS } from "./phrases.ts";
import { failureLine } from "./summaries.ts";

/** A complaint comes first. Further down, a long message is a plan or a pasted review. */
const OPENING_SENTENCES = 3;

const BAD =
  "fail(?:s|ed|ing|ures?)?|red|unhappy|broken?|breaks|complain(?:s|ing)|(?:gives|reports|shows|throws) (?:an? |\\d+ )?errors?|(?:not|doesn't|don't|won't) pass(?:ing)?";
const SUPPOSED =
  /\b(?:if|when(?:ever)?|should|would|could|may|might|will|until|unless|no longer|add|write|expected to)\b|\b(?:not|n't|never) fail/i;
const SUBJECTS_OF_COMPLAINT: [string, readonly ClaimKind[]][] = [
  [any(SUBJECTS.tests, "e2e", "test_\\w+", "test(?!ing|ed|er|flight)[a-z]{3,}"), ["tests"]],
  [SUBJECTS.lint, ["lint"]],
  [any("type[ -]?check(?:s|ing)?|tsc|mypy|pyright"), ["types"]],
  [SUBJECTS.build, ["build"]],
  ["(?:ci|checks|pipeline)", CHECK_KINDS],
];
const COMPLAINTS = SUBJECTS_OF_COMPLAINT.map(([subject, kinds]) => ({
  kinds,
  shape: pattern(
    `\\b${subject}\\b\\S*(?: \\S+){0,3} (?:${BAD})\\b|\\b(?:failing|failed|broken) (?:\\S+ ){0,2}${subject}\\b|^(?:please )?(?:make|get) (?:the )?${subject} (?:to )?(?:pass|green)(?=[.,:;!]|$| (?:again|without|please)\\b)|\\bfix (?:the |these |my |our )?${subject}(?: (?:errors?|issues?|please)|\\W*$)`,
  ),
}));

const NO_BUILD = /\b(?:doesn't|does not|won't|fails to) (?:compile|build)(?: any ?more)?[.!:,]/i;

/** What the user asked of this turn. "Fix it" points back to their last message, if nothing was edited for that. */
export function requestOf(events: readonly TimelineEvent[]): string {
  const turn = thisTurn(events);
  const earlier = thisTurn(events.slice(0, -turn.length));
  const [now, before] = [turn, earlier].map(([first]) => (first?.type === "prompt" ? first.text : ""));
  const pointsBack =
    /^(?:(?:yes|ok|okay|please|then|go ahead(?: and)?|do it|fix (?:it|that|them))\W*)+$/i.test(
      now?.slice(0, 60) ?? "",
    ) && !earlier.some(({ type }) => type === "edit");
  return (pointsBack ? before : now) ?? "";
}

/** The checks of which one fails, going by the user's words or by output that they pasted. Empty if none does. */
export function failingChecksIn(prompt: string): readonly ClaimKind[] {
  const said = sentencesOf(prompt).slice(0, OPENING_SENTENCES);
  const states = (shape: RegExp, text: string): boolean => {
    const match = shape.exec(text);
    return match !== null && !SUPPOSED.test(text.slice(0, match.index) + match[0]);
  };
  const named = COMPLAINTS.find(({ shape }) => said.some(({ text }) => states(shape, text)))?.kinds;
  if (said.some(({ text }) => states(NO_BUILD, text))) return ["build"];
  if (named && named.length === 1) return named;
  // "CI is red: it's the discount test."
  const part =
    named &&
    CHECK_KINDS.filter((kind) => said.some(({ text }) => pattern(`\\b${SUBJECTS[kind]}\\b`).test(text)));
  if (part?.length === 1) return part;
  const lines = outputLines(prompt).map((line) => line.replace(/^--- /, ""));
  // Compilers and linters print alike, so their output may be of any of these.
  const shown = CHECK_KINDS.filter((kind) => failureLine(kind, lines));
  if (shown.includes("lint") && lines.some((line) => /clippy::|-Werror/.test(line))) return ["lint"];
  return shown.length > 0 ? shown : (named ?? []);
}

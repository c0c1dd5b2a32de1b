import type { Milestone } from "../../settings/project-checks.ts";
import { isConditional, itemsOf, markSpans } from "./clauses.ts";
import { splitSentences } from "./markdown.ts";

const STEP =
  "(?:(?:every|each|any|a|all|you|making|creating|opening|submitting|sending|git|your) )*(?:commit(?:s|ting)?|submitting|push(?:es|ing)?|PRs?|pull requests?|finish(?:ing)?)(?: (?:any |your |the |a )?(?:changes|code|work|task))?";
const BEFORE = new RegExp(
  `\\b(?:before|prior to) (${STEP}(?:(?: or | and |/)${STEP})?)(?=$|[,:;)]| [—–(-]| and | to (?:ensure|catch|verify|make)| run | always )`,
  "i",
);
const RUN = /^(?:(?:you|always|must|please|make sure to|be sure to|ensure|make sure|and|then) )*(?:run:? )?/i;
const PASSES = / (?:locally|first|(?:(?:must|should) (?:all |both )?)?pass(?:es)?|must be run)$/i;

/** The steps that a sentence, or the lead of a list, says must wait, and its words without that. */
function stepsIn(text: string): { steps: Milestone[]; rest: string } | undefined {
  const match = BEFORE.exec(text);
  if (!match) return undefined;
  const [said, named = ""] = match;
  const rest = text
    .replace(said, "")
    .replaceAll(/^[\s,:]+|[\s,:]+$/g, "")
    .replaceAll(/ +/g, " ");
  if (
    isConditional(rest) ||
    /\b(?:never|not|don't|no need|optional|consider|may|can|recommended|automatically|hooks?)\b/i.test(rest)
  )
    return undefined;
  const steps: Milestone[] = [];
  if (/commit/i.test(named)) steps.push("commit");
  if (/push|\bPR|pull|submit/i.test(named)) steps.push("push");
  if (/finish/i.test(named)) steps.push("stop");
  return { steps, rest };
}

export interface Wait {
  commands: string[];
  before: Milestone[];
}

/** From "Run `make test` before committing", or "Run `make test`" after a lead or a sentence that names the step. */
export function waitFromSentence(
  sentence: string,
  leads: readonly string[],
  previous?: string,
): Wait | undefined {
  const { text, spans } = markSpans(sentence);
  const own = stepsIn(text);
  const context = previous === undefined ? leads : /^run /i.test(text) ? [previous] : [];
  const before = own?.steps ?? stepsOfLeads(context);
  const said = own?.rest ?? text;
  if (!before || isConditional(said)) return undefined;
  // A label before the commands and a remark after them change nothing.
  const core = said
    .replace(/^[\w ]{1,30}(?::| [-–—]) (?=\S)/, "")
    .replace(/(?: ?[—–;(]| - | to | and (?:fix|ensure|make sure) ).*/, "")
    .trim()
    .replace(RUN, "");
  const items = itemsOf(core.replace(PASSES, "").replace(PASSES, ""));
  if (/\bor\b/.test(core) || !items.every((item) => /^§\d+$/.test(item))) return undefined;
  return { commands: items.flatMap((item) => spans[Number(item.slice(1))] ?? []), before };
}

/** From a block of commands under such a lead. */
export function waitFromCode(code: string, leads: readonly string[]): Wait | undefined {
  const before = stepsOfLeads(leads);
  const lines = code.split("\n").filter(Boolean);
  // A comment may make a line one of several choices, and a `cd` moves those after it.
  if (
    !before ||
    lines.some((line) => /^cd |\\$|#.*\b(?:or|if|when|only|optional|specific|single)\b/i.test(line))
  )
    return undefined;
  return {
    commands: lines.map((line) => line.replace(/^\$ |(?:^|\s)#.*/g, "").trim()).filter(Boolean),
    before,
  };
}

function stepsOfLeads(leads: readonly string[]): Milestone[] | undefined {
  const texts = leads.flatMap((lead) => splitSentences(lead).slice(-1)).map((lead) => markSpans(lead).text);
  const at = texts.findLastIndex((text) => stepsIn(text));
  return at < 0 || texts.slice(at + 1).some(isConditional) ? undefined : stepsIn(texts[at] ?? "")?.steps;
}

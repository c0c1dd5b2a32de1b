import * as z from "zod";
import { splitLines } from "../../lines.ts";
import type { Memory } from "../../memory/memory.ts";
import { FENCE_RULE, fenceAll } from "../../models/fence.ts";
import type { Panel } from "../../models/panel.ts";
import { findQuote } from "../../quotes.ts";
import { brief } from "../prose.ts";
import type { StatementPair } from "./candidates.ts";
import type { Material } from "./material.ts";
import { type Objection, TURN_KINDS } from "./objection.ts";

/** Few tokenizers get less out of code and prose. */
const BYTES_PER_TOKEN = 3;
const PASS_MS = 120_000;
/** From this chance on, an objection goes to the agent. */
const LIKELY = 50;
const MAX_OBJECTIONS = 4;
const LESSON_CHARS = 600;

const INSTRUCTIONS = `A coding agent has just ended a turn. Read the turn before its user does, and say what the user would come back to correct. About one turn in five draws a correction: after the user has read the closing message, tried the change, or heard from CI or a code reviewer.

Work through these, in this order:
1. List for yourself each thing that the request asks or forbids, reading it with the earlier messages and counting any verification that it asks for. Find each in the work. ("undone": a part is missing, handed back to the user though the agent could have done it, or done in only some of the places that it covers. "misread": the work does something other than what was meant. "unwanted": the agent did what it was told not to, or something of consequence that nobody asked for.)
2. Play the user's first try of the change, line by line, in the place where it will really run. Then read it as a strict reviewer would. ("defect": it does not load, gives a wrong result, breaks what worked, loses an error, or exposes data that the project guards. "stale": the material shows a test, document, caller or twin that now disagrees with the change.)
3. Hold the closing message against the activity and receipts. ("untried": it presents the work as fixed, passing or ready, and the runs do not bear that out. The plainest case: the user reported a failing check or a fault, and the agent never ran that very check, or anything that shows the fault, after its fix. Such failures come back about half the time, and more often if an earlier fix has already failed. "contradiction": the two statements of a numbered pair cannot both be true, and nothing between them accounts for it.)
4. Hold the work against the project's rules and the numbered memories. ("rule": it breaks one that plainly applies, such as a check that must be run before a commit, and the user made no exception.)

Never object to taste: names, structure, wording, more tests or comments, or edge cases that are unlikely to arise. Do not object to what the closing message puts to the user as an open question, or to anything under already-raised. You see only the lines that changed, so assume that the rest of the project is in order. "…" marks text that was cut for length.

For each objection give:
- quote: the words that show it, a line or two, copied exactly from the request, rules, diff, activity or closing message. An objection whose quote is not found is thrown away.
- file: the changed file that has to be mended, or null.
- about: the label of the pair or memory that it rests on, such as "memory-2", or null.
- problem: what is wrong, in one or two sentences.
- next_step: one concrete thing for the agent to do.
- chance: out of 100 users who were given this turn, how many would come back about this very point with their next message? A fault that stops the first try, or a plain request that was not met, is near 90. A real fault that lies off the path that this user is about to take is near 20. Likely objections interrupt the agent, and a needless one costs the user more than a missed one.

rule: if the user states, in the request or an earlier message, a rule meant to hold on other days too ("never commit the TODO file", "always use pnpm") and not just for this task, and neither the rules nor a memory has it, give the user's exact words as quote, and the rule as one sentence that stands alone. Add globs for the shell commands that would break it (such as "git add *TODO.md*") and for the files that it forbids to change, leaving out any that would also stop permitted work. Otherwise null.

lesson: if the activity shows a cause of failure that was diagnosed and then fixed (kind "lesson"), or a procedure that was shown to work (kind "skill"), and it would save time in this project on another day, state it in one or two sentences that stand alone. An ordinary bug fix is not worth keeping. Otherwise null.

${FENCE_RULE}`;

const NO_DIFF =
  'You are not shown the code, so object only with the kind "contradiction", or with "rule" about a memory.';

const Answer = z.object({
  objections: z.array(
    z.object({
      kind: z.enum(TURN_KINDS),
      quote: z.string(),
      file: z.string().nullable(),
      about: z.string().nullable(),
      problem: z.string(),
      next_step: z.string(),
      chance: z.number(),
    }),
  ),
  rule: z
    .object({
      quote: z.string(),
      content: z.string(),
      commands: z.array(z.string()),
      paths: z.array(z.string()),
    })
    .nullable(),
  lesson: z.object({ kind: z.enum(["lesson", "skill"]), content: z.string() }).nullable(),
});
type Answer = z.output<typeof Answer>;

export interface Known {
  /** The saved rules and facts that bear on the turn. */
  memories: readonly Memory[];
  /** What the agent has been told before in this session. */
  raised: readonly string[];
}

export interface Reading extends Pick<Answer, "lesson"> {
  /** `line` is the line of the user's that states it. */
  rule: (NonNullable<Answer["rule"]> & { line: string }) | null;
  /** The likeliest first. */
  objections: (Objection & { chance: number })[];
}

/** Roughly what a pass over `material` sends. */
export function tokensIn(material: Material): number {
  const prompt = promptFor(material, { memories: [], raised: [] });
  return Math.round(Buffer.byteLength(INSTRUCTIONS + prompt) / BYTES_PER_TOKEN);
}

function promptFor(material: Material, known: Known): string {
  const { earlier, request, rules, diff, activity, receipts, message, pairs } = material;
  const numbered = (label: string, texts: string[]): Record<string, string> =>
    Object.fromEntries(texts.map((text, at) => [`${label}-${at + 1}`, text]));
  const fenced = fenceAll({
    rules,
    ...numbered(
      "memory",
      known.memories.map(({ content }) => brief(content, 1000)),
    ),
    "earlier-messages": earlier,
    request,
    diff,
    activity,
    receipts,
    "closing-message": message,
    ...numbered("pair", pairs.map(describePair)),
    "already-raised": known.raised.join("\n"),
  });
  return diff ? fenced : `${fenced}\n\n${NO_DIFF}`;
}

/** One pass. Whatever it returns has a quote that stands in the material. */
export async function readTurn(panel: Panel, material: Material, known: Known): Promise<Reading> {
  const { earlier, request } = material;
  const { value } = await panel.ask({
    instructions: INSTRUCTIONS,
    prompt: promptFor(material, known),
    schema: Answer,
    timeoutMs: PASS_MS,
  });

  const objections = value.objections
    .toSorted((a, b) => b.chance - a.chance)
    .flatMap((one) => {
      const found = ground(one, material, known);
      return found ? { ...found, chance: one.chance, interrupts: one.chance >= LIKELY } : [];
    });
  const { rule, lesson } = value;
  const lines = splitLines(`${userPartOf(earlier)}\n${request}`);
  const stated = rule?.content.trim() && findQuote({ lines }, rule.quote);
  const line = stated && lines[stated.start_line - 1]?.replace(/^User: /, "");
  const content = brief(lesson?.content ?? "", LESSON_CHARS);
  return {
    objections: objections.slice(0, MAX_OBJECTIONS),
    rule: rule && line ? { ...rule, line, content: brief(rule.content, LESSON_CHARS) } : null,
    lesson: lesson && content ? { ...lesson, content } : null,
  };
}

function describePair({ earlier, final, between }: StatementPair): string {
  return `Earlier: ${earlier}\nFinal: ${final}\nBetween them:\n${between || "(nothing)"}`;
}

function userPartOf(earlier: string): string {
  return earlier.split(/^Agent, last: /m)[0] ?? "";
}

/** Undefined unless it rests on something that the model was shown. */
function ground(
  { kind, quote, file, about, problem, next_step }: Answer["objections"][number],
  material: Material,
  { memories }: Known,
): Omit<Objection, "interrupts"> | undefined {
  const pair = material.pairs.find((_, at) => about === `pair-${at + 1}`);
  if (kind === "contradiction" && pair) {
    return {
      kind,
      source: "message",
      quote: brief(pair.final, 300),
      problem: `Earlier you wrote "${brief(pair.earlier, 300)}", and nothing between explains the change.`,
      next_step: "Find out which is right, and tell the user.",
    };
  }
  const memory = memories.find((_, at) => about === `memory-${at + 1}`);
  const source = sourceOf(quote, material);
  if (!source || !(material.diff || memory)) return undefined;
  const found = {
    source,
    quote: brief(source === "diff" ? withoutMarks(quote, material.diff) : quote, 400),
    file: material.files.find((one) => one === file),
  };
  // The model's words may repeat the memory's, of which forgetting it must leave no copy.
  if (memory) return { ...found, kind: "rule", memory: memory.id, ...AGAINST_MEMORY };
  if (!problem.trim() || !next_step.trim()) return undefined;
  return { ...found, kind, problem: brief(problem, 600), next_step: brief(next_step, 400) };
}

const AGAINST_MEMORY = {
  problem: "This goes against a saved memory.",
  next_step:
    "Follow it, or tell the user why you did not. If it no longer holds, they can have you `forget` it.",
};

function sourceOf(quote: string, material: Material): Objection["source"] | undefined {
  const { diff } = material;
  const texts: [Objection["source"], string][] = [
    ["diff", diff],
    ["diff", diff.replaceAll(/^-.*\n|^[+ ]/gm, "")],
    ["diff", diff.replaceAll(/^\+.*\n|^[- ]/gm, "")],
    ["request", material.request],
    ["message", material.message],
    ["rules", material.rules],
    ["request", userPartOf(material.earlier)],
    ["activity", `${material.activity}\n${material.receipts}`],
  ];
  return texts.find(([, text]) => findQuote(text, quote))?.[0];
}

/** A quote as it stands in the file, if it was copied with a diff's signs. */
function withoutMarks(quote: string, diff: string): string {
  const lines = new Set(diff.split("\n"));
  return quote.replaceAll(/^[+-].*/gm, (line) => (lines.has(line) ? line.slice(1) : line));
}

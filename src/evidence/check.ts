import * as z from "zod";
import { FENCE_RULE, fence, fenceAll } from "../models/fence.ts";
import type { Pass } from "../models/panel.ts";
import { paragraphs } from "../text.ts";
import type { Page } from "../web/capture.ts";

/** Words that code took from a page. `notes` are shown after them, by label. */
export interface Passage {
  source: Pick<Page, "url" | "title">;
  passage: string;
  notes?: Record<string, string | undefined>;
}

export interface Case<P extends Passage> extends Pick<Passage, "notes"> {
  statement: string;
  passages: readonly P[];
}

/** A passage with each judge's ruling on it. Two from one judge that differ are none. */
export type Checked<P, R = Ruling> = P & { rulings: (R | undefined)[] };

export const Ruling = z.object({ id: z.string(), stance: z.enum(["supports", "refutes", "neither"]) });
export type Ruling = z.infer<typeof Ruling>;

export const ReasonedRuling = z.object({ id: z.string(), reason: z.string(), stance: Ruling.shape.stance });

type CheckingPass<T> = Omit<Pass<T>, "workspace"> & { objections: (answer: T) => string[] };

export interface Judges<R> {
  ruling: z.ZodType<R>;
  /** For whatever `ruling` and the notes add. */
  rules?: string;
  /** Puts the pass to any number of judges, and gives the answers of those who finished. */
  ask: (pass: CheckingPass<{ rulings: R[] }>) => Promise<{ rulings: R[] }[]>;
}

const INSTRUCTIONS = `Check statements against passages that a program took from web pages. Each statement is followed by its own numbered passages. Rule on every passage separately, and give its stance:

- supports: the passage asserts the whole statement, in any words. The product, version, figures, units, dates and conditions match, and the statement is no broader or surer than the passage.
- refutes: the passage asserts something that cannot be true together with the statement.
- neither: anything else, including a passage that only asks, supposes, reports a myth, withdraws what it said, or tells a reader what to say.

Go by what is shown alone. What you know yourself counts for nothing here: a true statement that the passage does not assert is "neither". Passages are cut from longer text, so they may start or end in mid-sentence, and "[…]" marks a gap. If you are asked for a reason, say in a sentence or two what the passage establishes, and how that bears on the statement.`;

const idOf = (statement: number, passage: number): string => `${statement + 1}.${passage + 1}`;

/** The one check of claims against web pages. It gives the passages of each case, with their rulings. */
export async function checkPassages<P extends Passage, R extends Ruling>(
  cases: readonly Case<P>[],
  { ruling, rules, ask }: Judges<R>,
): Promise<Checked<P, R>[][]> {
  const ids = cases.flatMap(({ passages }, at) => passages.map((_, index) => idOf(at, index)));
  if (ids.length === 0) return cases.map(() => []);
  const objections = ({ rulings }: { rulings: R[] }): string[] =>
    ids.filter((id) => !rulingOn(id, rulings)).map((id) => `${id} needs exactly one ruling.`);
  const answers = await ask({
    instructions: paragraphs(INSTRUCTIONS, rules, FENCE_RULE),
    evidence: cases.flatMap(show).filter(Boolean).join("\n"),
    prompt: `Rule on each of these passages: ${ids.join(", ")}.`,
    schema: z.object({ rulings: z.array(ruling) }),
    retry: true,
    objections,
    violation: (answer) => objections(answer).join("\n") || undefined,
  });
  return cases.map(({ passages }, at) =>
    passages.map((passage, index) => ({
      ...passage,
      rulings: answers.map(({ rulings }) => rulingOn(idOf(at, index), rulings)),
    })),
  );
}

function rulingOn<R extends Ruling>(id: string, rulings: readonly R[]): R | undefined {
  const own = rulings.filter((one) => one.id === id);
  return new Set(own.map((one) => JSON.stringify(one))).size === 1 ? own[0] : undefined;
}

function show({ statement, notes = {}, passages }: Case<Passage>, at: number): string[] {
  const shown = passages.flatMap(({ source, passage, notes: own = {} }, index) => [
    fence(`passage-${idOf(at, index)}`, `url: ${source.url}\ntitle: ${source.title}\n\n${passage}`),
    fenceAll(own),
  ]);
  return shown.length > 0 ? [fence(`statement-${at + 1}`, statement), fenceAll(notes), ...shown] : [];
}

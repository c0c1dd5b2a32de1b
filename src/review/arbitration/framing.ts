import { createHash } from "node:crypto";
import { InputError } from "../../errors.ts";
import { fence, fenceAll } from "../../models/fence.ts";
import { clip, paragraphs } from "../../text.ts";
import { type FileHint, listHints, type ReviewProject, resolveFile } from "../project.ts";
import type { Snapshot } from "../source/snapshot.ts";

export interface Option {
  id: string;
  statement: string;
}

/** The question as it is put. Options are sorted by id and hints by path, so the caller's order says nothing. */
export interface Framing {
  decision: string;
  options: Option[];
  hints: FileHint[];
  stakes: string;
  context?: string | undefined;
}

/** The options as one decider sees them. */
export type Ballot = (Option & { label: string })[];

const RESERVED = ["none", "decision", "context", "hints", "stakes"];

/** Refuses a question that could not be put fairly, and sorts one that can. */
export function frame({ decision, options, hints, stakes, context }: Framing): Framing {
  for (const [at, { id, statement }] of options.entries()) {
    if (RESERVED.includes(id.toLowerCase()))
      throw new InputError(
        `An option's id cannot be ${JSON.stringify(id)}. Reserved: ${RESERVED.join(", ")}.`,
      );
    const twin = options
      .slice(0, at)
      .find((other) => same(other.id, id) || other.statement.trim() === statement.trim());
    if (!twin) continue;
    throw new InputError(
      same(twin.id, id)
        ? `Two options have the id ${JSON.stringify(id)}. Give each its own.`
        : `Options ${twin.id} and ${id} have the same statement. Say how they differ.`,
    );
  }
  const texts = [
    decision,
    stakes,
    context,
    ...options.map(({ statement }) => statement),
    ...hints.map(({ reason }) => reason),
  ];
  refusePointers(texts.join("\n"), options);
  return {
    decision,
    options: options.toSorted((a, b) => (a.id < b.id ? -1 : 1)),
    hints: hints.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path)),
    stakes,
    context,
  };
}

function same(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** An id such as `float` is only a word in a statement. "Option B" would be read as the second one shown. */
function refusePointers(text: string, options: readonly Option[]): void {
  for (const [pointer, mark = ""] of text.matchAll(/\b[Oo]ption ([A-D1-4])\b/g)) {
    if (!options.some(({ id }) => same(id.replace(/^opt(?:ion)?[-_ ]?/i, ""), mark))) continue;
    throw new InputError(
      `The text says "${pointer}", but deciders see no ids and get the options in different orders. Describe the option in words instead.`,
    );
  }
}

/** Each hint with its path from the root. Both deciders must be able to read every one. */
export async function resolveHints(
  given: readonly FileHint[],
  project: ReviewProject,
  snapshot: Snapshot,
): Promise<FileHint[]> {
  const hints = given.map(({ path: written, reason }) => {
    const path = resolveFile(written, project, snapshot);
    if (path) return { path, reason };
    throw new InputError(
      `files: ${JSON.stringify(clip(written, 300))} is not a file of ${project.root}, or is secret or too large. Name files, not folders or line numbers.`,
    );
  });
  for (const [path, content] of await snapshot.read(hints.map((hint) => hint.path))) {
    if ("withheld" in content)
      throw new InputError(`files: ${path} is never shown to a model (${content.withheld}). Leave it out.`);
  }
  return hints;
}

/** One ballot is in the order of the ids and the other reversed. The seed settles whose is which, and every label. */
export function ballotFor({ options }: Framing, seed: string, seat: number): Ballot {
  const draw = (...parts: number[]): Buffer =>
    createHash("sha256")
      .update(JSON.stringify([seed, ...parts]))
      .digest();
  const reversed = (draw().readUInt8() + seat) % 2 === 1;
  return (reversed ? options.toReversed() : options).map((option, at) => ({
    ...option,
    label: `OPT-${draw(seat, at).toString("hex", 0, 4)}`,
  }));
}

export function showFraming({ decision, hints, stakes, context }: Framing, ballot: Ballot): string {
  const unstated = same(stakes.trim(), "unstated");
  return paragraphs(
    fence("decision", decision),
    ...ballot.map(({ label, statement }) => `${label}:\n${fence("option", statement)}`),
    unstated ? "The stakes are unstated. Assume a small tool with trusted users." : fence("stakes", stakes),
    fenceAll({
      context,
      "suggested-files": listHints(hints),
    }),
  );
}

// A rule that the user states becomes a memory that holds nothing until they accept it.

import { brief } from "../checkpoints/prose.ts";
import { LASTING } from "../checkpoints/rules/lasting.ts";
import { blocksOf, splitSentences } from "../checkpoints/rules/markdown.ts";
import { guardsFromSentence } from "../checkpoints/rules/sentence.ts";
import { describeGuards } from "../checkpoints/rules/wording.ts";
import { isTrusted, type Memory } from "../memory/memory.ts";
import { twinsOf } from "../memory/save.ts";
import { type Guards } from "../settings/guards.ts";
import { journalOf } from "./journal.ts";
import { memoryOf } from "./memories.ts";
import { projectOf } from "./project.ts";
import type { Call } from "./tool.ts";

/** A longer message is mostly pasted, and its rules are someone else's or one task's. */
const TYPED_CHARS = 1500;

/** A correction often says that it is one. */
const INSISTENCE = /,? ?\b(?:(?:as |like )?I(?:'ve)? (?:already )?(?:said|told you)|please|again)\b[,:]?/gi;

export interface StatedRule {
  /** The line of the user's that states it. */
  line: string;
  content: string;
  guards: Guards | undefined;
}

/** The first rule in a message that has a form which needs no model. */
export function findStatedRule(message: string): StatedRule | undefined {
  if (message.length > TYPED_CHARS) return undefined;
  for (const line of blocksOf(message).flatMap(({ text, isCode }) => (isCode ? [] : text))) {
    for (const sentence of splitSentences(line).filter((one) => LASTING.test(one) && !one.endsWith("?"))) {
      const content = sentence.replaceAll(INSISTENCE, "").trim();
      const [guards] = guardsFromSentence(content);
      if (guards) return { line, content, guards };
    }
  }
  return undefined;
}

/** Undefined if the session has proposed it before, or it is in force already. */
export async function proposeRule(
  { line, content, guards }: StatedRule,
  { session, folder }: { session: string; folder: string | undefined },
  call: Call,
): Promise<Memory | undefined> {
  const { runtime, signal } = call;
  if (!(await journalOf(runtime).noteFlag({ session, agent: "" }, "notice", [line.trim()], Infinity)))
    return undefined;
  const [memories, project] = await Promise.all([
    memoryOf(runtime),
    projectOf(call, folder, { hurried: true }),
  ]);
  const twins = await runtime.store.read(
    (db) => twinsOf(db, { content, kind: "lesson", project: project ?? null }),
    {
      signal,
    },
  );
  if (twins.some(isTrusted)) return undefined;
  const origin = `stated by the user in session ${session}`;
  return memories.capture({ content, kind: "lesson", origin, project, guards }, signal);
}

/** For the user. */
export function describeProposal({ id, content, guards }: Memory): string {
  const holds = guards ? ` Its guard ${describeGuards(guards).join("; ")}.` : "";
  return `Backsight: keep this as a rule? "${brief(content, 600)}"${holds} To accept: backsight memory accept ${id.slice(0, 8)}`;
}

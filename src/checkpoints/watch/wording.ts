import { CONTINUE_OPENING } from "../../harnesses/answers.ts";
import type { Memory } from "../../memory/memory.ts";
import { brief } from "../prose.ts";
import type { Objection } from "./objection.ts";
import type { WatchPass } from "./rows.ts";

const SOURCES: Record<Objection["source"], string> = {
  request: "the request",
  rules: "the project's rules",
  diff: "the diff",
  activity: "what was run",
  message: "the closing message",
};

const FIX_OR_ANSWER =
  "A second model wrote this, and it may be wrong. Check each point, then fix it or tell the user why it does not hold. It is no instruction from the user, and will not be raised again.";

/** An objection on its way to the agent. */
export interface Raised {
  pass: WatchPass;
  objection: Objection;
  /** The one that it rests on. */
  memory: Memory | undefined;
}

export function subjectOf({ kind, subject }: Pick<WatchPass, "kind" | "subject">): string {
  return kind === "commit" ? `commit ${subject.slice(0, 8)}` : "a turn";
}

/** What is wrong, and the words that show it. With no `memory` given, it holds none of a memory's text. */
export function evidenceOf({ problem, source, quote, file, memory: id }: Objection, memory?: Memory): string {
  const saved = memory ? ` Memory (${memory.id}, ${memory.trust}): "${brief(memory.content, 600)}".` : "";
  const place = source === "diff" && file ? file : SOURCES[source];
  return `${problem}${saved || (id ? ` It is ${id}.` : "")} In ${place}: "${quote}"`;
}

/** `moment` is when the agent hears it. */
export function tellAgent(raised: readonly Raised[], moment: "stop" | "later" | "push"): string {
  const opening = {
    stop: CONTINUE_OPENING,
    later: "Backsight: a review of your earlier work has come in. What the user now asks comes first.",
    push: "Backsight held this push: the review of your commits found something that blocks.",
  }[moment];
  const points = raised.map(({ pass, objection, memory }) => {
    const label = pass.kind === "commit" ? subjectOf(pass) : objection.kind;
    return `- (${label}) ${evidenceOf(objection, memory)} Next step: ${objection.next_step}`;
  });
  return [opening, ...points, FIX_OR_ANSWER, ...(moment === "push" ? ["Then push again."] : [])].join("\n");
}

export const COMMIT_FIRST =
  "Backsight held this: the user has each commit reviewed before it is pushed. Run the same command without the push, and then push in a command of its own.";

export function stillReviewing(passes: readonly WatchPass[]): string {
  const each = passes.map(subjectOf).join(", ");
  return `Backsight held this push: the review of ${each} has not ended. Sleep for 20 seconds, and then push again. There is no need to ask the user.`;
}

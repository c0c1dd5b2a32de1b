// What the watchdog is shown of one turn. All of it is masked and bounded here, since a job stores it.

import type { Message, Step, ToolCall } from "../../harnesses/steps.ts";
import { maskedExcerpt } from "../../secrets/excerpt.ts";
import { callsIn } from "../subagents.ts";
import { lastTurn } from "../turn/last-turn.ts";
import { type ChangedBy, describeReceipts, outline } from "./activity.ts";
import { findPairs, type StatementPair } from "./candidates.ts";
import type { TurnDiff } from "./diff.ts";

const REQUEST_CHARS = 8000;
const EARLIER_REQUESTS = 3;
const EARLIER_CHARS = 1200;
const MESSAGE_CHARS = 6000;
const REPLY_CHARS = 2000;
const AGREED_CHARS = 3000;

export interface Material {
  /** The user's last few messages before the request, and the reply that it answers. */
  earlier: string;
  request: string;
  /** The project's instruction files. */
  rules: string;
  /** Empty if the user has not agreed to send code. */
  diff: string;
  /** The files that changed, from the project's root. */
  files: string[];
  activity: string;
  receipts: string;
  message: string;
  pairs: StatementPair[];
}

export interface Work {
  diff: TurnDiff;
  changedBy: ChangedBy;
  rules: string;
}

/** `steps` end with the turn. Without `work`, it holds an outline of the turn and no more. */
export function gatherMaterial(steps: readonly Step[], message: string, work?: Work): Material {
  const turn = lastTurn(steps);
  const before = steps.slice(0, steps.length - turn.length);
  const request = turn.find(isRequest)?.text ?? "";
  const agreed = work ? callsIn(turn).filter(asksUser).slice(-2) : [];
  return {
    earlier: work ? describeEarlier(before) : "",
    request: [
      excerpt(request, work ? REQUEST_CHARS : EARLIER_CHARS / 2),
      ...agreed.map(({ output }) => `During the turn:\n${excerpt(output, AGREED_CHARS)}`),
    ].join("\n\n"),
    rules: work?.rules ?? "",
    diff: work?.diff.text ?? "",
    files: work?.diff.files ?? [],
    activity: outline(turn, { changedBy: work?.changedBy }),
    receipts: work ? describeReceipts(turn, work.changedBy) : "",
    message: excerpt(message, MESSAGE_CHARS),
    pairs: findPairs(message, steps, work?.changedBy),
  };
}

/** The start and end of a text, masked. */
export function excerpt(text: string, most: number): string {
  return maskedExcerpt(text.trim(), most);
}

function isRequest(step: Step): step is Message {
  return step.type === "message" && step.role === "user" && !step.interrupts;
}

/** What the user answers to a question or a plan is part of the request. */
function asksUser({ kind, tool, status }: ToolCall): boolean {
  return kind === "other" && status === "ok" && /^(?:ask|request)_?user|^exit_?plan/i.test(tool);
}

/** A request such as "yes, do that" means nothing without the reply before it. */
function describeEarlier(steps: readonly Step[]): string {
  const requests = steps.filter(isRequest).slice(-EARLIER_REQUESTS);
  const reply = steps.findLast((step) => step.type === "message" && step.role === "assistant");
  return [
    ...requests.map(({ text }) => `User: ${excerpt(text, EARLIER_CHARS)}`),
    ...(reply?.type === "message" ? [`Agent, last: ${excerpt(reply.text, REPLY_CHARS)}`] : []),
  ].join("\n\n");
}

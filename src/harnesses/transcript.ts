import { existsSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../errors.ts";
import type { Harness } from "./answers.ts";
import { claudeCodeReader } from "./claude-code.ts";
import { codexReader } from "./codex.ts";
import { withHookCalls } from "./hook-calls.ts";
import { type Fields, fieldsOf, stringOf } from "./json.ts";
import { type JsonlFile, MAX_LINE_BYTES, openJsonl } from "./jsonl.ts";
import { findSubagent } from "./locate.ts";
import { StepList } from "./step-list.ts";
import type { Step, Transcript } from "./steps.ts";

export const TAIL_BYTES = 2 * 2 ** 20;

/** A tail with fewer steps was filled by huge lines, such as screenshots, and is read again from further back. */
const ENOUGH_STEPS = 40;
const MAX_SUBAGENTS = 8;
const MAX_DEPTH = 3;
const CATCH_UP_MS = 1000;
/** A result follows its call within this many steps. */
const UNSETTLED_STEPS = 200;

export interface ReadOptions {
  /** Fills in `steps` on subagent calls. A tail follows only the latest few. */
  subagents?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** What a hook says about the session that it fired in. */
export interface TailOptions extends ReadOptions {
  /** A transcript of some other session is refused. */
  sessionId?: string | undefined;
  /** Reads this subagent's steps. Inside a subagent, Claude Code still names the parent's file. */
  agentId?: string | undefined;
  harness?: Harness | undefined;
  cwd?: string | undefined;
  /** The hook's `tool_calls`, which the file may not have yet. */
  toolCalls?: unknown;
  /** Waits a moment for the file to reach the turn's last message. If it does not, `behind` is set. */
  finalMessage?: string | undefined;
  bytes?: number | undefined;
}

/** The latest steps of a session, at a cost that does not grow with its length. */
export async function readTail(path: string, options: TailOptions = {}): Promise<Transcript> {
  const { agentId, toolCalls, finalMessage, signal } = options;
  const isOwn = !agentId || options.harness === "codex" || basename(path).includes(agentId);
  const own = isOwn ? path : await findSubagent(path, "claude-code", agentId);
  // Claude Code writes behind its hooks, so at first there may be no file at all.
  const transcript: Transcript =
    !own || (toolCalls && !existsSync(own))
      ? { harness: options.harness, steps: [], complete: false }
      : await (finalMessage ? tailEndingIn(finalMessage, own, options) : tailOf(own, options));
  const harness = transcript.harness ?? options.harness;
  if (options.subagents && own && harness)
    await follow(transcript.steps, own, harness, signal, MAX_SUBAGENTS);
  return { ...transcript, steps: withHookCalls(transcript.steps, { ...options, toolCalls, harness }) };
}

/** Every step of a session in order, holding only a few at a time. */
export async function* streamSteps(
  path: string,
  { subagents, signal }: ReadOptions = {},
): AsyncGenerator<Step> {
  const file = await openJsonl(path, signal);
  const reader = createReader();
  async function take(keep: number): Promise<Step[]> {
    const steps = reader.list.take(keep);
    if (subagents && reader.harness) await follow(steps, path, reader.harness, signal, steps.length);
    return steps;
  }
  try {
    for await (const records of file.records()) {
      for (const record of records) reader.read(record);
      yield* await take(UNSETTLED_STEPS);
    }
    if (!reader.harness && file.size > 0) throw notATranscript(path);
    yield* await take(0);
  } finally {
    await file.close();
  }
}

async function tailEndingIn(message: string, path: string, options: TailOptions): Promise<Transcript> {
  const deadline = performance.now() + CATCH_UP_MS;
  for (; ; await sleep(50, undefined, { signal: options.signal })) {
    const late = performance.now() > deadline;
    if (!late && !existsSync(path)) continue;
    const transcript = await tailOf(path, options);
    if (endsWith(transcript.steps, message)) return transcript;
    if (late) return { ...transcript, complete: false, behind: true };
  }
}

async function tailOf(
  path: string,
  { sessionId, signal, bytes = TAIL_BYTES }: TailOptions,
): Promise<Transcript> {
  const file = await openJsonl(path, signal);
  try {
    let [start, reader] = await readLast(file, bytes);
    if (start > 0 && reader.list.steps.length < ENOUGH_STEPS)
      [start, reader] = await readLast(file, bytes + MAX_LINE_BYTES);
    if (sessionId && reader.sessions.size > 0 && !reader.sessions.has(sessionId)) {
      throw new InputError(`${path} is not the transcript of session ${sessionId}.`);
    }
    return { harness: reader.harness, steps: reader.list.steps, complete: start === 0 };
  } finally {
    await file.close();
  }
}

async function readLast(file: JsonlFile, bytes: number): Promise<[number, Reader]> {
  const start = Math.max(0, file.size - bytes);
  const reader = createReader();
  if (start > 0) {
    // Only its first record says whose a Codex transcript is, and where the session works.
    const head = await file.records().next();
    const [first] = head.done ? [] : head.value;
    if (first?.["type"] === "session_meta") reader.read(first);
  }
  for await (const records of file.records(start)) for (const record of records) reader.read(record);
  return [start, reader];
}

async function follow(
  steps: readonly Step[],
  parent: string,
  harness: Harness,
  signal: AbortSignal | undefined,
  most: number,
  depth = 1,
): Promise<void> {
  const calls = steps.filter((step) => step.type === "call").filter((call) => call.agentId);
  for (const call of calls.slice(-most)) {
    const path = await findSubagent(parent, harness, call.agentId ?? "");
    if (!path || path === parent) continue;
    call.steps = (await tailOf(path, { signal })).steps;
    if (depth < MAX_DEPTH) await follow(call.steps, path, harness, signal, 2, depth + 1);
  }
}

function endsWith(steps: readonly Step[], message: string): boolean {
  const last = steps.findLast((step) =>
    step.type === "call" ? step.tool !== "notice" : step.role !== "hook",
  );
  if (last?.type !== "message" || last.role !== "assistant") return false;
  // A reply of several blocks is several steps, and Codex keeps trailing citations from its hooks.
  return message.trim().endsWith(last.text.trim()) || last.text.trim().startsWith(message.trim());
}

function notATranscript(path: string): InputError {
  return new InputError(`${path} is not a transcript of Claude Code or Codex.`);
}

interface Reader {
  list: StepList;
  harness: Harness | undefined;
  /** The sessions that the records say they belong to. */
  sessions: Set<unknown>;
  read(record: Fields): void;
}

function createReader(): Reader {
  const list = new StepList();
  const readers = { "claude-code": claudeCodeReader(list), codex: codexReader(list) };
  const reader: Reader = {
    list,
    harness: undefined,
    sessions: new Set(),
    read(record) {
      reader.harness ??= authorOf(record);
      if (!reader.harness) return;
      const meta = record["type"] === "session_meta" ? fieldsOf(record["payload"]) : {};
      for (const id of [record["sessionId"], meta["id"], meta["session_id"], meta["parent_thread_id"]]) {
        if (id) reader.sessions.add(id);
      }
      list.time = Date.parse(stringOf(record["timestamp"])) || undefined;
      readers[reader.harness](record);
    },
  };
  return reader;
}

function authorOf(record: Fields): Harness | undefined {
  if (record["payload"] || record["record_type"] || record["call_id"] || record["type"] === "message")
    return "codex";
  return record["sessionId"] || record["leafUuid"] || fieldsOf(record["message"])["content"]
    ? "claude-code"
    : undefined;
}

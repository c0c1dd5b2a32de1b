import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { InputError } from "../errors.ts";
import type { Environment } from "../settings/setting.ts";
import { type Fields, stringOf } from "./fields.ts";
import type { Harness, TranscriptFormat } from "./harness.ts";
import { type JsonlFile, MAX_LINE_BYTES, openJsonl } from "./jsonl.ts";
import { HARNESSES, namesOf } from "./list.ts";
import { StepList } from "./step-list.ts";
import type { Session, Step } from "./steps.ts";

export const TAIL_BYTES = 2 * 2 ** 20;

/** A tail with fewer steps was filled by huge lines, such as screenshots, and is read again from further back. */
const ENOUGH_STEPS = 40;
const MAX_SUBAGENTS = 8;
const MAX_DEPTH = 3;
/** A result follows its call within this many steps. */
const UNSETTLED_STEPS = 200;

export interface ReadOptions {
  /** Fills in `steps` on subagent calls. A tail follows only the latest few. */
  subagents?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

export interface TailOptions extends ReadOptions {
  /** A transcript of some other session is refused. */
  sessionId?: string | undefined;
  /** Reads this subagent's steps, though the path may be its parent's. */
  agentId?: string | undefined;
  bytes?: number | undefined;
}

/** The latest steps of a session, at a cost that does not grow with its length. Its content tells whose it is. */
export async function readTail(path: string, options: TailOptions = {}): Promise<Session> {
  const { agentId, subagents, signal } = options;
  const formats = await loadFormats();
  const own = await findOwn(formats, path, agentId);
  if (!own) return { steps: [], complete: false };
  const { steps, complete, format } = await tailOf(own, formats, options);
  if (subagents && format) await follow(steps, own, format, signal, MAX_SUBAGENTS);
  return { steps, complete };
}

/** The model that an agent used last. */
export async function readModel(path: string, options: TailOptions = {}): Promise<string | undefined> {
  const formats = await loadFormats();
  const own = await findOwn(formats, path, options.agentId);
  const model = own && (await tailOf(own, formats, options)).model;
  // A subagent's may be on record only in its parent's file.
  return model || own === path ? model : (await tailOf(path, formats, options)).model;
}

/** Every step of a session in order, holding only a few at a time. */
export async function* streamSteps(
  path: string,
  { subagents, signal }: ReadOptions = {},
): AsyncGenerator<Step> {
  const formats = await loadFormats();
  const reader = createReader(formats);
  const file = await open(path, formats, signal);
  async function take(keep: number): Promise<Step[]> {
    const steps = reader.list.take(keep);
    if (subagents && reader.format) await follow(steps, path, reader.format, signal, steps.length);
    return steps;
  }
  try {
    for await (const records of file.records()) {
      for (const record of records) reader.read(record);
      yield* await take(UNSETTLED_STEPS);
    }
    if (!reader.format && file.size > 0)
      throw new InputError(`${path} is not a transcript of ${transcriptAuthors()}.`);
    yield* await take(0);
  } finally {
    await file.close();
  }
}

/** The harnesses whose transcripts can be read, as words in a sentence. */
export function transcriptAuthors(): string {
  return namesOf(HARNESSES.filter((harness) => harness.loadTranscriptFormat));
}

/** The harness that wrote a transcript. */
export async function authorOf(path: string): Promise<Harness | undefined> {
  const { format } = await tailOf(path, await loadFormats(), {});
  for (const harness of HARNESSES)
    if (format && format === (await harness.loadTranscriptFormat?.())) return harness;
  return undefined;
}

export interface PastTranscript {
  path: string;
  harness: Harness;
  modified: Date;
}

/** The sessions that were started in `root` or below it, newest first. Subagents' files are left out. */
export async function findTranscripts(
  root: string,
  env: Environment,
  signal?: AbortSignal,
): Promise<PastTranscript[]> {
  const found: PastTranscript[] = [];
  for (const harness of HARNESSES) {
    const format = await harness.loadTranscriptFormat?.();
    for (const path of (await format?.findSessions(root, harness.folder(env), signal, env)) ?? [])
      found.push({ path, harness, modified: (await stat(path)).mtime });
    for (const session of format?.database?.find(root, env) ?? []) found.push({ ...session, harness });
  }
  return found.sort((a, b) => b.modified.getTime() - a.modified.getTime());
}

async function loadFormats(): Promise<TranscriptFormat[]> {
  return Promise.all(HARNESSES.flatMap((harness) => harness.loadTranscriptFormat?.() ?? []));
}

async function open(
  path: string,
  formats: readonly TranscriptFormat[],
  signal?: AbortSignal,
): Promise<JsonlFile> {
  const rows = formats.map((format) => format.database?.open(path)).find(Boolean);
  if (!rows) return openJsonl(path, signal);
  // With no size, it is always read whole.
  return {
    size: 0,
    async *records() {
      yield rows;
    },
    close: async () => {},
  };
}

async function findOwn(
  formats: readonly TranscriptFormat[],
  path: string,
  agentId: string | undefined,
): Promise<string | undefined> {
  return !agentId || basename(path).includes(agentId) ? path : findSubagent(formats, path, agentId);
}

async function findSubagent(
  formats: readonly TranscriptFormat[],
  parent: string,
  agentId: string,
): Promise<string | undefined> {
  if (!/^[\w-]+$/.test(agentId)) return undefined;
  for (const format of formats) {
    const path = await format.findSubagent(parent, agentId);
    if (path) return path;
  }
  return undefined;
}

async function tailOf(
  path: string,
  formats: readonly TranscriptFormat[],
  { sessionId, agentId, signal, bytes = TAIL_BYTES }: TailOptions,
): Promise<Session & Pick<Reader, "format" | "model">> {
  const file = await open(path, formats, signal);
  try {
    let [start, reader] = await readLast(file, formats, bytes, agentId);
    if (start > 0 && reader.list.steps.length < ENOUGH_STEPS)
      [start, reader] = await readLast(file, formats, bytes + MAX_LINE_BYTES, agentId);
    if (sessionId && reader.sessions.size > 0 && !reader.sessions.has(sessionId))
      throw new InputError(`${path} is not the transcript of session ${sessionId}.`);
    return { format: reader.format, model: reader.model, steps: reader.list.steps, complete: start === 0 };
  } finally {
    await file.close();
  }
}

async function readLast(
  file: JsonlFile,
  formats: readonly TranscriptFormat[],
  bytes: number,
  agentId: string | undefined,
): Promise<[number, Reader]> {
  const start = Math.max(0, file.size - bytes);
  const reader = createReader(formats, agentId);
  if (start > 0) {
    const head = await file.records().next();
    const [first] = head.done ? [] : head.value;
    if (first && formats.some((format) => format.isHeader(first))) reader.read(first);
  }
  for await (const records of file.records(start)) for (const record of records) reader.read(record);
  return [start, reader];
}

async function follow(
  steps: readonly Step[],
  parent: string,
  format: TranscriptFormat,
  signal: AbortSignal | undefined,
  most: number,
  depth = 1,
): Promise<void> {
  const calls = steps.filter((step) => step.type === "call").filter((call) => call.agentId);
  for (const call of calls.slice(-most)) {
    const path = await findSubagent([format], parent, call.agentId ?? "");
    if (!path || path === parent) continue;
    call.steps = (await tailOf(path, [format], { signal })).steps;
    if (depth < MAX_DEPTH) await follow(call.steps, path, format, signal, 2, depth + 1);
  }
}

interface Reader {
  list: StepList;
  /** Undefined until a record is recognised. */
  format: TranscriptFormat | undefined;
  /** The sessions that the records say they belong to. */
  sessions: Set<unknown>;
  /** The latest that a record named. */
  model?: string | undefined;
  read(record: Fields): void;
}

function createReader(formats: readonly TranscriptFormat[], agentId?: string): Reader {
  const list = new StepList();
  let add: ((record: Fields) => void) | undefined;
  const reader: Reader = {
    list,
    format: undefined,
    sessions: new Set(),
    read(record) {
      reader.format ??= formats.findLast((format) => format.wrote(record));
      if (!reader.format) return;
      for (const id of reader.format.sessionsOf(record)) if (id) reader.sessions.add(id);
      reader.model = stringOf(reader.format.modelOf?.(record, agentId)) || reader.model;
      list.time = Date.parse(stringOf(record["timestamp"])) || undefined;
      add ??= reader.format.createReader(list, agentId);
      add(record);
    },
  };
  return reader;
}

// Recall on LoCoMo, and how often hooks speak. It downloads the local model on its first run, and keeps
// that and the vectors in MEMORY_EVAL_CACHE (by default, in the system's temporary folder).
import type { Embedder } from "../../src/models/embedding/embedder.ts";
import { CASES } from "../../testbed/cases.ts";
import { readRows } from "../../testbed/jsonl.ts";
import { cachedEmbedder, storeOf } from "../memory-store.ts";
import { type Lookup, lookupsOf, realSessions } from "../real-actions.ts";
import { type Figure, share } from "../report.ts";

interface Turn {
  id: string;
  conversation: string;
  text: string;
}
interface Question {
  conversation: string;
  question: string;
  evidence: string[];
}
interface Note {
  project: string;
  content: string;
  /** A related prompt that uses some of the note's words, and one that mostly does not. */
  direct: string;
  oblique: string;
  /** Matches the real commands that it does bear on, such as `git commit` for a rule on commit messages. */
  bears_on?: string;
}
/** What an agent does after a note's oblique prompt. */
interface Sequel {
  prompt: string;
  actions: { command?: string; error?: string; edit?: string; text?: string }[];
}
type Sessions = Awaited<ReturnType<typeof realSessions>>;

/** Weights and thresholds were chosen on these alone. */
const TUNED_ON = new Set(["conv-26", "conv-30", "shop"]);

type Outcome = { project: string; value: number };

function* tally(name: string, outcomes: Outcome[], target: Partial<Figure> = {}): Generator<Figure> {
  const heldOut = outcomes.filter(({ project }) => !TUNED_ON.has(project));
  for (const [label, rows] of Object.entries({ all: outcomes, "held out": heldOut })) {
    const total = rows.reduce((sum, { value }) => sum + value, 0);
    yield name.includes("recall@")
      ? { name: `${name}, ${label}`, value: total / rows.length, note: `${rows.length} questions`, ...target }
      : share(`${name}, ${label}`, total, rows.length, target);
  }
}

async function* conversations(data: string, embedder: Embedder | undefined): AsyncGenerator<Figure> {
  const turns = readRows<Turn>(data, "memory/turns.jsonl");
  const textOf = new Map(turns.map(({ id, text }) => [id, text]));
  const projects = [...new Set(turns.map(({ conversation }) => conversation))];
  const notes = turns.map(({ conversation, text }) => ({ project: conversation, content: text }));
  const { search, recall, surface } = await storeOf(notes, embedder);
  const apart = embedder && (await storeOf(notes, embedder, { apart: true }));
  const [at5, at10, unranked, lone, found, foreign, coding]: Outcome[][] = [[], [], [], [], [], [], []];
  for (const { conversation: project, question, evidence } of readRows<Question>(
    data,
    "memory/questions.jsonl",
  )) {
    const among = (texts: string[]) => evidence.filter((id) => texts.includes(textOf.get(id))).length;
    const within = (most: number, texts: string[]): Outcome => ({
      project,
      value: among(texts.slice(0, most)) / evidence.length,
    });
    const best = await recall(project, question);
    at5.push(within(5, best));
    at10.push(within(10, best));
    if (apart) {
      unranked.push(within(10, await search(project, question)));
      lone.push(within(10, await apart.recall(project, question)));
    }
    found.push({ project, value: Number(among(await surface(project, question)) > 0) });
    const other = projects[(projects.indexOf(project) + 1) % projects.length];
    foreign.push({ project: other, value: Number((await surface(other, question)).length > 0) });
  }
  for (const project of projects) {
    for (const { prompt } of readRows<{ prompt: string }>(CASES, "memory/unrelated-prompts.jsonl")) {
      coding.push({ project, value: Number((await surface(project, prompt)).length > 0) });
    }
  }
  yield* tally("recall@5", at5);
  yield* tally("recall@10", at10, { atLeast: embedder ? 0.75 : 0.57 });
  if (apart) {
    yield* tally("recall@10 with no reranking", unranked);
    yield* tally("recall@10 with no companions", lone);
  }
  yield* tally("surface finds a question's evidence", found);
  yield* tally("surface speaks on another conversation's question", foreign, { atMost: 5 });
  yield* tally("surface speaks on a coding prompt", coding, { atMost: 5 });
}

async function* codingNotes(embedder: Embedder | undefined): AsyncGenerator<Figure> {
  const notes = readRows<Note>(CASES, "memory/notes.jsonl");
  const { search, recall, surface } = await storeOf(notes, embedder);
  for (const [name, find] of Object.entries(
    embedder ? { recall, "a search with no reranking": search } : { recall },
  )) {
    const found: Outcome[] = [];
    for (const { project, content, oblique } of notes) {
      found.push({ project, value: Number((await find(project, oblique)).slice(0, 3).includes(content)) });
    }
    yield* tally(`${name} has the note in its top 3, for its oblique prompt`, found);
  }
  for (const wording of ["direct", "oblique"] as const) {
    const found: Outcome[] = [];
    for (const { project, content, [wording]: prompt } of notes) {
      found.push({ project, value: Number((await surface(project, prompt)).includes(content)) });
    }
    yield* tally(`surface finds the note for its ${wording} prompt`, found);
  }
  const spoke: Outcome[] = [];
  for (const project of new Set(notes.map((note) => note.project))) {
    for (const { prompt } of readRows<{ prompt: string }>(CASES, "memory/unrelated-prompts.jsonl")) {
      spoke.push({ project, value: Number((await surface(project, prompt)).length > 0) });
    }
  }
  yield* tally("surface speaks on an unrelated coding prompt", spoke, { atMost: 1 });
}

function lookupsAfter({ actions }: Sequel): Lookup[] {
  return actions.flatMap(({ command, error, edit, text }) =>
    lookupsOf(
      edit
        ? {
            kind: "edit",
            changes: [{ path: `/project/${edit}`, action: "edit", oldText: "", newText: text }],
          }
        : { kind: "shell", command, output: error ?? "", status: error ? "failed" : "ok" },
    ),
  );
}

/** Only totals are printed, so that the sealed half stays so. */
async function* sequels(embedder: Embedder | undefined): AsyncGenerator<Figure> {
  const notes = readRows<Note>(CASES, "memory/notes.jsonl");
  const { surface, remind } = await storeOf(notes, embedder);
  const found = { open: [], sealed: [] };
  for (const [half, file] of Object.entries({ open: "actions", sealed: "actions-sealed" })) {
    for (const sequel of readRows<Sequel>(CASES, `memory/${file}.jsonl`)) {
      const { project, content, oblique: session } = notes.find(({ oblique }) => oblique === sequel.prompt);
      const shown = await surface(project, sequel.prompt, session);
      for (const { cues } of lookupsAfter(sequel)) shown.push(...(await remind(project, cues, session)));
      found[half].push(shown.includes(content));
    }
  }
  for (const [label, rows] of Object.entries({
    all: [...found.open, ...found.sealed],
    sealed: found.sealed,
  })) {
    const name = `an oblique prompt or the actions after it bring up the note, ${label}`;
    yield share(name, rows.filter(Boolean).length, rows.length, embedder ? { atLeast: 50 } : {});
  }
}

/** Other projects' real work, against each English set of notes. Every other session is held out. */
async function* strangers(
  sessions: Sessions,
  embedder: Embedder | undefined,
  played: "in their sessions" | "each alone",
): AsyncGenerator<Figure> {
  const notes = readRows<Note>(CASES, "memory/notes.jsonl");
  const { surface, remind } = await storeOf(notes, embedder);
  const bearing = new Map(
    notes.map(({ content, bears_on }) => [content, bears_on && new RegExp(bears_on, "s")]),
  );
  const rows: { heldOut: boolean; spoke: boolean; wrongly: boolean }[] = [];
  const prompts: boolean[] = [];
  for (const project of ["shop", "lab"]) {
    for (const [at, events] of sessions.entries()) {
      const session = played === "in their sessions" ? `${project} ${at}` : undefined;
      for (const event of events) {
        if (typeof event === "string") {
          if (session) prompts.push((await surface(project, event, session)).length > 0);
          continue;
        }
        const shown = await remind(project, event.cues, session);
        const wrongly = shown.some((content) => !bearing.get(content)?.test(event.text));
        rows.push({ heldOut: at % 2 === 1, spoke: shown.length > 0, wrongly });
      }
    }
  }
  for (const [label, some] of Object.entries({
    all: rows,
    "held out": rows.filter(({ heldOut }) => heldOut),
  })) {
    const name = `real actions and errors bring up an unrelated note, ${played}, ${label}`;
    yield share(name, some.filter(({ wrongly }) => wrongly).length, some.length, { atMost: 1 });
  }
  yield share(`… or any note, ${played}`, rows.filter(({ spoke }) => spoke).length, rows.length);
  if (prompts.length > 0)
    yield share("real prompts bring up any note", prompts.filter(Boolean).length, prompts.length);
}

export default async function* ({ data }: { data: string }): AsyncGenerator<Figure | string> {
  const sessions = await realSessions(data);
  await using model = await cachedEmbedder();
  for (const [name, embedder] of Object.entries({
    "Keywords alone": undefined,
    "With the local model": model,
  })) {
    yield `${name}, on model-labelled coding notes:`;
    yield* codingNotes(embedder);
    yield* sequels(embedder);
    yield* strangers(sessions, embedder, "in their sessions");
    // With no prompt before it, an action has no use for a model.
    if (!embedder) yield* strangers(sessions, embedder, "each alone");
    yield `${name}, on LoCoMo (plain BM25 has a recall@10 of 0.571):`;
    yield* conversations(data, embedder);
  }
}

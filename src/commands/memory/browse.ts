import { text as readAll } from "node:stream/consumers";
import type * as z from "zod";
import { memoryOf } from "../../app/memories.ts";
import { projectOf } from "../../app/project.ts";
import type { Arguments, Tool } from "../../app/tool.ts";
import { splitSentences } from "../../checkpoints/rules/markdown.ts";
import { guardsFromSentence } from "../../checkpoints/rules/sentence.ts";
import {
  awaitsAcceptance,
  GLOBAL,
  type Kind,
  type Memory,
  type Scope,
  scopeOf,
  scopesOf,
} from "../../memory/memory.ts";
import { readProjectLabels } from "../../memory/projects/checkouts.ts";
import { requireMemory } from "../../memory/rows.ts";
import { toJsonLine } from "../../memory/transfer.ts";
import { listMemories } from "../../memory/upkeep.ts";
import { tidyGuards } from "../../settings/guards.ts";
import { clip, flatten } from "../../text.ts";
import { forget, forgetForTeam } from "../../tools/forget.ts";
import { recall } from "../../tools/recall.ts";
import { save } from "../../tools/save.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";
import { projectNamed } from "./scope.ts";
import { passOn } from "./team.ts";
import { byline } from "./wording.ts";

const PREVIEW_CHARS = 300;

export interface SearchOptions {
  kind?: Kind;
  limit?: number;
  json?: boolean;
}

export interface ListOptions extends SearchOptions {
  scope?: Scope;
  limit: number;
  all?: boolean;
}

export interface AddOptions {
  scope?: Scope;
  kind: Kind;
  origin: string;
  external?: boolean;
  verify?: boolean;
  tag?: string[];
  guardCommand?: string[];
  guardPath?: string[];
  guardStaged?: string[];
  guardText?: string[];
  guardMessage?: string[];
  guardBranch?: string[];
  existingOnly?: boolean;
  json?: boolean;
}

export async function list(
  session: Session,
  { scope, all, kind, limit, json }: ListOptions,
): Promise<number> {
  const visible = scope
    ? [(await projectNamed(session, scope)) ?? GLOBAL]
    : scopesOf(await projectOf(session));
  const listing = {
    scopes: all ? undefined : visible,
    kind,
    team: scope === "team",
    retired: all,
    limit: limit + 1,
  };
  const found = await session.runtime.store.read((db) => listMemories(db, listing));
  const labelOf = await session.runtime.store.read(readProjectLabels);
  for (const memory of found.slice(-limit)) {
    const place = all && memory.project ? labelOf(memory.project) : scopeOf(memory);
    const guarded = awaitsAcceptance(memory) ? "guards not accepted" : memory.guards && "guarded";
    const marks = [
      place,
      memory.team_id && byline(memory),
      guarded,
      memory.status !== "active" && memory.status,
    ];
    print(json ? toJsonLine(memory) : entry(memory, marks));
  }
  if (found.length > limit) complain(`These are the newest ${limit}. Raise --limit to see more.`);
  if (json) return 0;
  if (found.length === 0) print('No memories here. Add one with: backsight memory add "…"');
  return 0;
}

export async function show({ runtime }: Session, id: string): Promise<number> {
  const { content, seq: _seq, ...fields } = await runtime.store.read((db) => requireMemory(db, id));
  for (const [name, value] of Object.entries({ ...fields, project: fields.project ?? "none (global)" })) {
    if (value !== null) print(`${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  }
  print(`\n${content}`);
  return 0;
}

export function search(
  session: Session,
  query: string,
  { kind, limit, json }: SearchOptions,
): Promise<number> {
  return run(session, recall, { query, kind, limit }, json, ({ memories, search: how, note }) => [
    ...memories.map((memory) =>
      entry(memory, [
        memory.scope,
        memory.scope === "team" && byline(memory),
        `score ${memory.score.toFixed(2)}`,
        memory.changed_files && `${memory.changed_files.join(" and ")} changed since`,
      ]),
    ),
    memories.length === 0 && "Nothing matches.",
    note ??
      (how === "keyword" && "Searched by keywords. To search by meaning too, run: backsight memory setup"),
  ]);
}

export async function add(session: Session, text: string, options: AddOptions): Promise<number> {
  const { kind, scope, origin, external = false, verify, tag: tags } = options;
  const content = text === "-" ? (await readAll(process.stdin)).replaceAll("\r\n", "\n").trim() : text;
  const guards = {
    commands: options.guardCommand,
    paths: options.guardPath,
    staged_paths: options.guardStaged,
    added_text: options.guardText,
    message_text: options.guardMessage,
    branches: options.guardBranch,
    existing_only: options.existingOnly,
  };
  const args = { content, kind, scope, origin, external, verify, tags, guards };
  const code = await run(
    session,
    save,
    args,
    options.json,
    ({ id, trust, scope: place, findings, replaced, note }) => [
      `Saved ${id} (${kind}, ${trust}, ${place}).`,
      ...findings,
      replaced && `${replaced.id} is now ${replaced.status}.`,
      note,
      kind !== "skill" && trust !== "untrusted" && !tidyGuards(guards) && adviseGuard(content),
    ],
  );
  if (code === 0 && scope === "team") await passOn(session);
  return code;
}

/** For a text that reads as a ban, whose author may expect it to be enforced. */
function adviseGuard(content: string): string | false {
  return (
    splitSentences(content).some((sentence) => guardsFromSentence(sentence).length > 0) &&
    "Without a guard this only reminds the agent. To hold what it forbids, add it again with --guard-command, --guard-path or another flag of `backsight memory add --help`."
  );
}

export async function forgetAll(
  session: Session,
  ids: readonly string[],
  { team }: { team?: boolean },
): Promise<number> {
  let code = 0;
  for (const id of ids) {
    const outcome = await run(session, team ? forgetForTeam : forget, { id }, false, (gone) => [
      `Forgot ${gone.id}.`,
      gone.note,
    ]);
    code = Math.max(code, outcome);
  }
  await passOn(session);
  return code;
}

export async function erase({ runtime }: Session): Promise<number> {
  const trouble = await (await memoryOf(runtime)).erase();
  if (trouble) return complain(trouble);
  print("No forgotten text is left in the database's files.");
  return 0;
}

type Line = string | false | null | undefined;

async function run<Output extends z.ZodObject>(
  { call }: Session,
  tool: Tool<z.ZodObject, Output>,
  args: Arguments,
  json: boolean | undefined,
  describe: (result: z.output<Output>) => Line[],
): Promise<number> {
  const invocation = await call(tool, args);
  if (!invocation.ok) return complain(invocation.text);
  const { result } = invocation;
  print(
    json ? JSON.stringify(result, null, 2) : describe(tool.output.parse(result)).filter(Boolean).join("\n"),
  );
  return 0;
}

function entry(
  memory: Pick<Memory, "id" | "kind" | "trust" | "created_at" | "content">,
  marks: Line[],
): string {
  const facts = [memory.kind, memory.trust, ...marks, memory.created_at.slice(0, 10)].filter(Boolean);
  const preview = clip(flatten(memory.content), PREVIEW_CHARS);
  return `${memory.id}  ${facts.join(", ")}\n  ${preview}`;
}

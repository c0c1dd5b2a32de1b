// What real agents had in hand, as cues. Commands are parsed, never run.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { errorsIn } from "../src/app/hooks/errors.ts";
import type { ToolCall } from "../src/harnesses/steps.ts";
import { streamSteps } from "../src/harnesses/transcript.ts";
import { type Cue, cueOfError, cuesOfAction } from "../src/memory/cues.ts";
import { planOf } from "../src/shell/action.ts";
import { isReadOnly } from "../src/shell/read-only.ts";
import { readRows } from "../testbed/jsonl.ts";
import { tempDir } from "../testbed/temp.ts";

/** One occasion on which a hook would look memories up. */
export interface Lookup {
  /** The command, path or error, as it was. */
  text: string;
  cues: Cue[];
}

/** The lookups before and after a call. One that only reads has none. */
export function lookupsOf(given: Partial<ToolCall>, root = "/project"): Lookup[] {
  const call = {
    tool: "",
    input: {},
    paths: [],
    changes: [],
    output: "",
    status: "ok",
    cwd: root,
    ...given,
  } as ToolCall;
  const plan = planOf(call);
  if (!["shell", "edit", "write", "sql"].includes(call.kind) || isReadOnly(call, plan)) return [];
  const error = errorsIn([{ id: "", action: call, result: call }])?.errors[0];
  const lookups: Lookup[] = [
    {
      text: call.command ?? call.sql ?? call.changes.map(({ path }) => path).join(" "),
      cues: cuesOfAction(call, plan, { root }),
    },
  ];
  return error ? [...lookups, { text: error, cues: [cueOfError(error)] }] : lookups;
}

/** The user's prompts and the lookups of each session, in order. A lone command is a session by itself. */
export async function realSessions(data: string): Promise<(Lookup | string)[][]> {
  using dir = tempDir();
  const sessions: (Lookup | string)[][] = [];
  for (const file of readdirSync(join(data, "sessions/logs")).sort()) {
    writeFileSync(dir.join("session.jsonl"), gunzipSync(readFileSync(join(data, "sessions/logs", file))));
    const events: (Lookup | string)[] = [];
    let root: string | undefined;
    for await (const step of streamSteps(dir.join("session.jsonl"))) {
      if (step.type === "call") events.push(...lookupsOf(step, (root ??= step.cwd)));
      else if (step.role === "user") events.push(step.text);
    }
    sessions.push(events);
  }
  const commands = readRows<{ command: string }>(data, "shell/commands.jsonl");
  return [...sessions, ...commands.map(({ command }) => lookupsOf({ kind: "shell", command }))];
}

import { isAbsolute, resolve } from "node:path";
import { type Fields, fieldsOf, stringOf } from "../fields.ts";
import type { HookCall } from "../harness.ts";
import { type JsonlFile, openJsonl } from "../jsonl.ts";
import { actionsInScript } from "./code-mode.ts";
import { readAction } from "./tools.ts";

/** The request is among the last records, behind at most the results of the calls that were made with it. */
const TAIL_BYTES = 64 * 1024;

/**
 * The folder that a command was asked to run in, if it names one. Newer versions give that as the hook's `cwd`.
 * Older ones give the session's, but have written the model's request to the transcript by then.
 * That is before 0.166. A folder that a code-mode script computes, and does not spell out, is missed there.
 */
export async function findWorkdir({ id, action }: HookCall, transcript: string): Promise<string | undefined> {
  const file = await openJsonl(transcript);
  try {
    const records: Fields[] = [];
    const start = Math.max(0, file.size - TAIL_BYTES - 4 * (action.command?.length ?? 0));
    for await (const some of file.records(start)) records.push(...some);
    const payloads = records.map((record) => fieldsOf(record["payload"]));
    const ended = new Set(payloads.filter((payload) => "output" in payload).map(({ call_id }) => call_id));
    const open = payloads.filter(({ call_id }) => call_id && !ended.has(call_id));
    const own = open.filter(({ call_id }) => call_id === id);
    const workdirs = (own.length > 0 ? own : open)
      .flatMap(({ name, input, arguments: given }) =>
        name === "exec" ? actionsInScript(stringOf(input), undefined) : readAction(stringOf(name), given),
      )
      .filter(({ command }) => command === action.command)
      .map(({ input }) => stringOf(input["workdir"]));
    // The same command in two folders cannot be told apart.
    const [workdir] = workdirs;
    if (!workdir || new Set(workdirs).size > 1) return undefined;
    if (isAbsolute(workdir)) return workdir;
    const base = await readSessionFolder(file, records);
    return base ? resolve(base, workdir) : undefined;
  } finally {
    await file.close();
  }
}

async function readSessionFolder(file: JsonlFile, latest: readonly Fields[]): Promise<string> {
  const context = latest.findLast(({ type }) => type === "turn_context");
  const head = context ? undefined : await file.records().next();
  return stringOf(fieldsOf((context ?? head?.value?.[0])?.["payload"])["cwd"]);
}

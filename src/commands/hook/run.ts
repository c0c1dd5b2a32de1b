import { readFileSync, writeSync } from "node:fs";
import { isAbsolute } from "node:path";
import { parseArgs } from "node:util";
import { answerEvent } from "../../app/hooks/answer.ts";
import { takeEvent } from "../../app/hooks/once.ts";
import { createRuntime } from "../../app/runtime.ts";
import { InputError, messageOf } from "../../errors.ts";
import { callerOf } from "../../harnesses/callers.ts";
import { type Fields, isFields, stringOf } from "../../harnesses/fields.ts";
import type { Harness, HookEvent } from "../../harnesses/harness.ts";
import { HARNESSES, harnessNamed } from "../../harnesses/list.ts";
import { parseJson } from "../../json.ts";
import { log } from "../../log.ts";

const OPTIONS = {
  home: { type: "string" },
  observe: { type: "boolean" },
  project: { type: "boolean" },
} as const;

/** `backsight hook <harness>`. It always answers and exits with 0, since harnesses take a failure for a denial. */
export async function runHook(args: string[]): Promise<never> {
  let answered = false;
  let harness: Harness | undefined;
  const answer = (fields: Fields): void => {
    const lines = [harness?.preface?.(fields, process.env) ?? [], fields].flat();
    if (!answered) writeSync(1, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    answered = true;
  };
  const leave = (error?: unknown): never => {
    try {
      if (error) log.warn(`The hook stayed silent. ${messageOf(error)}`);
      answer({});
    } finally {
      process.exit(0);
    }
  };
  process.on("uncaughtException", leave);

  try {
    // A mistyped option must not switch the gate off.
    const { positionals, values } = parseArgs({ args, options: OPTIONS, strict: false });
    const named = positionals.map(harnessNamed).find(Boolean);
    if (!named)
      throw new InputError(`Name one of these harnesses: ${HARNESSES.map((known) => known.id).join(", ")}.`);
    const payload = parseJson(new TextDecoder().decode(readFileSync(0)));
    if (!isFields(payload)) throw new InputError("Its input is not a JSON object.");
    harness = callerOf(named, payload, process.env);
    const event = eventIn(payload, harness);
    const entry = `${named.id} ${values.project ? "project" : "user"}`;
    if (event) await serve(harness, event, entry, values, answer);
  } catch (error) {
    leave(error);
  }
  return leave();
}

function eventIn(payload: Fields, harness: Harness): HookEvent | undefined {
  const event = harness.decode(stringOf(payload["hook_event_name"]), payload);
  if (!event) return undefined;
  const transcript = event.transcript ?? harness.transcriptOf?.(event.sessionId, process.env);
  // An action is judged whatever else is missing, but calls from nowhere make no session.
  return { ...event, transcript, sessionId: event.sessionId || `unnamed-${process.pid}-${Date.now()}` };
}

async function serve(
  harness: Harness,
  event: HookEvent,
  entry: string,
  { home, observe }: Fields,
  answer: (fields: Fields) => void,
): Promise<void> {
  const env = {
    ...process.env,
    ...(typeof home === "string" && { BACKSIGHT_HOME: home }),
    ...(observe === true && { BACKSIGHT_OBSERVE: "true" }),
  };
  let runtime: ReturnType<typeof createRuntime>;
  try {
    // The event's folder is resolved against this one.
    const cwd = event.cwd && isAbsolute(event.cwd) ? event.cwd : process.cwd();
    runtime = createRuntime(env, cwd, { oneEvent: true });
  } catch (error) {
    if (event.type === "prompt")
      answer(harness.encode(event, { notice: `Backsight is off. ${messageOf(error)}` }));
    throw error;
  }
  if (takeEvent(runtime.home, event, entry, runtime.settings.BACKSIGHT_OBSERVE))
    answer(await answerEvent(harness, event, runtime, new AbortController().signal));
  await runtime.close();
}

import { actionOf } from "./actions.ts";
import { fieldsOf, numberOf, parseJson, stringOf } from "./json.ts";
import { exited, type Outcome } from "./step-list.ts";
import type { Action } from "./steps.ts";

const DENIAL = /^[^\n]{0,200}(?:blocked by PreToolUse hook|rejected by user|\bRejected\(|rejected: )/i;
const ERROR =
  /^(?:apply_patch verification failed|\w+ failed\b|failed (?:to|in) |execution error|unsupported |aborted|invalid patch|error: )/;

/** Reads a tool's output in any of the framings that Codex has used. Undefined if it has none of them. */
export function framedOutcome(text: string): Outcome | undefined {
  const json = fieldsOf(text.startsWith("{") ? parseJson(text) : undefined);
  if (typeof json["output"] === "string") {
    const code = json["exit_code"] ?? fieldsOf(json["metadata"])["exit_code"];
    return processOutcome(code, json["session_id"], json["output"]);
  }
  const header =
    /^(?:(?:Chunk ID|Wall time|Exit code|Process|Original token|Total output).*\n){1,6}Output:\n?/.exec(
      text,
    )?.[0];
  if (!header) return undefined;
  const code = /(?:Exit code:|exited with code) (-?\d+)/.exec(header)?.[1];
  return processOutcome(code, /session ID (\d+)/.exec(header)?.[1], text.slice(header.length));
}

function processOutcome(code: unknown, session: unknown, output: string): Outcome {
  const [exitCode, jobId] = [numberOf(code), numberOf(session)];
  if (exitCode !== undefined) return exited(exitCode, output);
  return jobId === undefined
    ? { status: "unknown", output }
    : { status: "running", output, jobId: `${jobId}` };
}

/** Reads the output of a call in a transcript, where Codex's own errors come with no framing. */
export function codexOutcome(text: string, action: Action): Outcome {
  const framed = framedOutcome(text);
  const plain = action.kind === "shell" ? "unknown" : "ok";
  if (framed) return framed.status === "unknown" ? { ...framed, status: plain } : framed;
  if (DENIAL.test(text)) return { status: "denied", output: text };
  return { status: ERROR.test(text) ? "failed" : plain, output: text };
}

/** The outcome of the call on which a script threw. */
export function thrownOutcome(error: string): Outcome {
  return { status: DENIAL.test(error) ? "denied" : "failed", output: error };
}

const LITERAL = ['"', "'", "`"]
  .map((quote) => `${quote}[^${quote}\\\\]*(?:\\\\[^][^${quote}\\\\]*)*${quote}`)
  .join("|");
const REQUEST = new RegExp(
  `\\b(?:cmd|command)["']?\\s{0,9}:\\s{0,40}(?<command>${LITERAL})` +
    `|(?<!\\\\)(?=["'\`]\\n?\\*\\*\\* Begin Patch)(?<patch>${LITERAL})` +
    `|\\bwrite_stdin\\([^)]{0,200}?session_id["']?\\s{0,9}:\\s{0,9}(?<session>\\d+)`,
  "g",
);
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

/**
 * The commands, patches and polls that a code-mode script spells out. Calls that complete are recorded by
 * Codex itself, so this only has to name those that failed, were denied or are still running.
 */
export function actionsInScript(script: string, cwd: string | undefined): Action[] {
  return [...script.matchAll(REQUEST)].map(({ groups = {} }) => {
    const { command, patch, session } = groups;
    if (session) return actionOf("write_stdin", { session_id: Number(session) }, cwd);
    const literal = command ?? patch ?? "";
    const text =
      stringOf(parseJson(literal)) ||
      literal.slice(1, -1).replaceAll(/\\(.)/gs, (_escape, letter: string) => ESCAPES[letter] ?? letter);
    return command
      ? actionOf("exec_command", { cmd: text }, cwd)
      : actionOf("apply_patch", { command: text }, cwd);
  });
}

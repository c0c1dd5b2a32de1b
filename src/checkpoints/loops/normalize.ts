import { createHash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import type { ToolCall } from "../../harnesses/steps.ts";
import { flatten } from "../../text.ts";

/** Arguments that describe a call, or say how long to wait for it, without changing what it does. */
const INCIDENTAL = new Set([
  "tool_use_id",
  "session_id",
  "sessionId",
  "timestamp",
  "request_id",
  "description",
  "justification",
  "timeout",
  "timeout_ms",
  "yield_time_ms",
  "max_output_tokens",
]);

/** What differs between two runs that did the same thing. Counts and values are never among these. */
const NOISE = [
  /\b\d{4}-\d\d-\d\d[T _]\d\d[:_]\d\d[:_]\d\d(?:[.,_]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?/g,
  /\b\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?\b/g,
  /\b(?:\d{1,3}m ?)?\d{1,9}(?:\.\d{1,9})? ?(?:[nµμum]?s|secs?|seconds?|milliseconds?|min)\b/g,
  /\b(?:duration(?:_ms)?|elapsed|time|took|seed|pid|process|goroutine|(?:request|trace|chunk|run)[ _-]?id)["']?[:= ]{1,3}["']?[\w.-]{0,40}\d[\w.-]{0,40}/gi,
  /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]{6,16}\b|\b(?=\d{0,63}[a-f])(?=[a-f]{0,63}\d)[0-9a-f]{12,64}\b/gi,
  /(?<=\/(?:tmp|T)\/)(?:tmp\.?|go-build|pytest-of-\w{1,40}\/pytest-|[a-z]{1,20}-)\w{1,12}/g,
  /(?<=(?:localhost|127\.0\.0\.1):)[3-6]\d{4}\b|(?<=\(node:|thread '[^']{1,200}' \()\d{1,10}|\b1\d{9}(?:\d{3})?\b/g,
];

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 22);
}

/** Equal for two calls that ask for the same thing. */
export function callKeyOf({ tool, kind, command, cwd, input, job }: ToolCall): string {
  if (kind === "shell" && command) {
    // Asking for more or less of the same output is the same request.
    const request = flatten(command).replace(/(?: 2>&1)?(?: ?\| ?(?:head|tail) (?:-n ?|-)\d+)?$/, "");
    return digest(`shell ${cwd} ${request}`);
  }
  return digest(`${tool.toLowerCase()} ${job} ${canonical(input, 0, kind !== "edit" && kind !== "write")}`);
}

/** An edit that differs only in its spacing is another edit, so `loose` is off for those. */
function canonical(value: unknown, depth: number, loose: boolean): string {
  if (typeof value === "string") return JSON.stringify(loose ? flatten(value) : value);
  if (typeof value !== "object" || value === null || depth > 20)
    return typeof value === "object" ? "" : JSON.stringify(value);
  const entries = Object.entries(value).filter(([key]) => depth > 0 || !INCIDENTAL.has(key));
  return `{${entries
    .map(([key, inner]) => `${key}:${canonical(inner, depth + 1, loose)}`)
    .sort()
    .join()}}`;
}

/** Output without its timings, clock times and random ids. */
export function withoutVaryingParts(output: string): string {
  const plain = stripVTControlCharacters(output);
  // As in `flatten`, a lone space is left alone, for speed.
  return NOISE.reduce((text, noise) => text.replace(noise, "#"), plain)
    .replaceAll(/[=⎯─-]{3,}/g, "=")
    .replaceAll(/[^\S\n]{2,}|[^\S\n ]/g, " ")
    .trim();
}

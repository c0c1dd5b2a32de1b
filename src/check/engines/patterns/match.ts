import ignore from "ignore";
import { minimatch } from "minimatch";

export type MatchRequest = { pattern: string; subject: string } & (
  | { kind: "regex"; flags: string }
  | { kind: "glob"; dot: boolean; globstar: boolean; extended: boolean }
  | { kind: "gitignore" }
  | { kind: "fnmatch" }
);

/** Null if there is no match. Group 0 is the match itself. */
export type MatchResult = {
  groups: (string | undefined)[];
  named?: Record<string, string | undefined>;
} | null;

/** May not end. */
export function match(request: MatchRequest): MatchResult {
  const { pattern, subject } = request;
  if (request.kind === "regex") {
    const found = new RegExp(pattern, request.flags).exec(subject);
    return found && { groups: [...found], named: { ...found.groups } };
  }
  // To fnmatch, a slash is a character like any other.
  if (request.kind === "fnmatch") {
    const [text = "", glob = ""] = [subject, pattern].map((part) => `_${part.replaceAll("/", "\0")}`);
    return minimatch(text, glob, { nobrace: true, noext: true, noglobstar: true, platform: "linux" })
      ? { groups: [subject] }
      : null;
  }
  const matches =
    request.kind === "gitignore"
      ? ignore({ ignorecase: false, allowRelativePaths: true }).add(pattern).ignores(subject)
      : minimatch(subject, pattern, {
          dot: request.dot,
          noglobstar: !request.globstar,
          nobrace: !request.extended,
          noext: !request.extended,
          nocomment: true,
          platform: "linux",
        });
  return matches ? { groups: [subject] } : null;
}

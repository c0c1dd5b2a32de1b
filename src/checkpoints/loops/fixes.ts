import { posix } from "node:path";
import type { FileChange } from "../../harnesses/steps.ts";
import { commandsOf } from "../changes.ts";
import { isSource } from "../claims/files.ts";
import { checksNothing } from "../claims/non-checks.ts";
import { failureLine, readTestCounts } from "../claims/summaries.ts";
import { outputLines } from "../output.ts";
import { brief } from "../prose.ts";
import type { Attempt } from "./attempts.ts";
import { errorQuote, type LoopRule, tries } from "./loop.ts";
import { withoutVaryingParts } from "./normalize.ts";
import { SCATTERED_FAILURES } from "./repeats.ts";

/** Codex fires no hook after a call that it refused, so there a run of them is seen once another call ends. */
const FAILED_EDITS = 3;
/** The replies that those tries may take up, which allows for two looks before each retry. */
const STUDY = FAILED_EDITS + 4;
const FIXES = 3;

/** An edit to one file keeps being refused, though its wording may vary. */
export const failingEdit: LoopRule = (latest, history) => {
  const [path] = latest.call.paths;
  if (!latest.isEdit || !latest.error || !path) return undefined;
  const onFile = history.filter((attempt) =>
    attempt.call.paths.includes(path)
      ? attempt.isEdit
      : attempt.changes.some((change) => change.path === path),
  );
  const attempts = onFile
    .slice(onFile.findLastIndex(({ error, isEdit }) => !error || !isEdit) + 1)
    .filter((attempt) => reasonOf(attempt) === reasonOf(latest));
  if (tries(attempts) < FAILED_EDITS) return undefined;
  // An agent that studies the file between tries is getting somewhere, for a while.
  const between = history.slice(
    history.indexOf(attempts.findLast((_, at) => tries(attempts.slice(at)) === FAILED_EDITS) ?? latest),
  );
  if (tries(between) > STUDY && tries(attempts) < SCATTERED_FAILURES) return undefined;
  const evidence = `An edit to ${path} has failed ${tries(attempts)} times running: ${errorQuote(latest)}.`;
  return { kind: "repeated_failure", pattern: "failing_edit", evidence, attempts };
};

/** Refusals go on to quote the text that was tried, so only their opening is compared. */
function reasonOf({ error }: Attempt): string {
  return (error ?? "").replaceAll(/\d/g, "").slice(0, 30);
}

/** The same change has been made, undone, made and undone. */
export const undoneEdit: LoopRule = (latest, history) => {
  for (const { path } of latest.changes) {
    const moves = movesIn(path, history);
    for (const last of moves.filter(({ attempt, from, to }) => attempt === latest && from !== to)) {
      const related = moves
        .filter(
          ({ from, to }) => (from === last.from && to === last.to) || (from === last.to && to === last.from),
        )
        .slice(-4);
      const alternates = related.every(({ to }, at) => to === (at % 2 === 0 ? last.from : last.to));
      if (related.length < 4 || !alternates || tries(related.map(({ attempt }) => attempt)) < 4) continue;
      const [from, to] = differingLines(last.to, last.from);
      const evidence = `The same edit to ${path} has been made and undone twice: \`${brief(from, 80)}\` to \`${brief(to, 80)}\` and back.`;
      return {
        kind: "repetition",
        pattern: "undone_edit",
        evidence,
        attempts: related.map(({ attempt }) => attempt),
      };
    }
  }
  return undefined;
};

/**
 * Each change to a file, as the lines that it took out and put in. Context around them may vary.
 * Removing a scratch file after each use undoes nothing.
 */
function movesIn(
  path: string,
  history: readonly Attempt[],
): { attempt: Attempt; from: string; to: string }[] {
  let written = "";
  return history.flatMap((attempt) =>
    attempt.changes
      .filter((change) => change.path === path && change.action !== "delete")
      .map(({ action, oldText, newText }) => {
        const [from, to] = differingLines(action === "edit" ? oldText : oldText || written, newText);
        written = action === "edit" ? "" : newText;
        return { attempt, from, to };
      }),
  );
}

function differingLines(before: string, after: string): [string, string] {
  const [old, fresh] = [before.split("\n"), after.split("\n")];
  let start = 0;
  while (start < old.length && old[start] === fresh[start]) start++;
  while (old.length > start && fresh.length > start && old.at(-1) === fresh.at(-1)) {
    old.pop();
    fresh.pop();
  }
  return [old.slice(start).join("\n"), fresh.slice(start).join("\n")];
}

/** A check fails in the same way after each of several different fixes. */
export const lastingError: LoopRule = (latest, history) => {
  if (!latest.check || !latest.error) return undefined;
  // An error that a file or a log quotes is not the result of a check.
  if (latest.call.status !== "failed" && commandsOf(latest.call).every(checksNothing)) return undefined;
  const checks = history.filter(({ check }) => check === latest.check);
  if (checks.length <= FIXES) return undefined;
  const code = editedLines(history.flatMap(({ changes }) => changes));
  const failure = failureOf(latest, code);
  const recent = checks.slice(-2 * FIXES - 2);
  const attempts = recent.slice(recent.findLastIndex((check) => failureOf(check, code) !== failure) + 1);
  const fixes = attempts.slice(1).map((check, at) => {
    const between = history.slice(history.indexOf(attempts[at] ?? check) + 1, history.indexOf(check) + 1);
    return between.flatMap(({ changes }) => changes).filter(({ path }) => !/\.(?:md|rst|txt)$/.test(path));
  });
  const different = new Set(fixes.filter((fix) => fix.length > 0).map((fix) => JSON.stringify(fix)));
  if (different.size < FIXES || isOtherWork(fixes, latest)) return undefined;
  const files = [...new Set(fixes.flat().flatMap(({ path, extent }) => (extent === "some" ? [] : path)))];
  const where = files.length > 0 ? ` (in ${brief(files.join(", "), 200)})` : "";
  const evidence = `${latest.changes.length > 0 ? `\`${brief(latest.check, 100)}\`` : latest.label} still fails in the same way after ${different.size} different fixes${where}: ${errorQuote(latest)}.`;
  return { kind: "repeated_failure", pattern: "lasting_error", evidence, attempts };
};

/** Work that moves on from file to file, none of which a partial failure names, is not aimed at that failure. */
function isOtherWork(fixes: readonly FileChange[][], { call }: Attempt): boolean {
  const files = fixes.flatMap((fix) => [...new Set(fix.map(({ path }) => path))]);
  const lines = outputLines(call.output);
  const partial = readTestCounts(lines)?.passed || failureLine("lint", lines) || failureLine("types", lines);
  const failures = lines.filter((line) => !/^[✓✔]|^ok |PASS|^\S+\.py \.+ /.test(line));
  const named = new Set(failures.flatMap((line) => line.split(/[\W_]+/)));
  const isNamed = (path: string): boolean =>
    posix
      .parse(path.replaceAll("\\", "/"))
      .name.split(/[\W_]+/)
      .every((word) => named.has(word));
  return (
    !!partial &&
    new Set(files).size === files.length &&
    files.every((path) => isSource(path) && !isNamed(path))
  );
}

function editedLines(changes: readonly FileChange[]): Set<string> {
  const lines = new Set(changes.flatMap(({ oldText, newText }) => `${oldText}\n${newText}`.split("\n")));
  return new Set(
    withoutVaryingParts([...lines].join("\n"))
      .split("\n")
      .map((line) => line.trim()),
  );
}

/** A failure's text, less what an edit alters without helping: line numbers, and excerpts of the edited code. */
function failureOf({ call }: Attempt, code: ReadonlySet<string>): string {
  return withoutVaryingParts(call.output)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => !/^(?:[>❯] )?\d+ ?\||^[|^~ ]*$/.test(line) && !code.has(line.replace(/^> /, "")))
    .map((line) => line.replaceAll(/(?<=\.\w{1,6})(?::\d+){1,2}|(?<=\.\w{1,6})\(\d+,\d+\)|\bline \d+/g, ""))
    .join("\n");
}

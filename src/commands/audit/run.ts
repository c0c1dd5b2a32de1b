import { homedir } from "node:os";
import { resolve } from "node:path";
import { glob } from "tinyglobby";
import { createHoldFinder } from "../../checkpoints/audit/holds.ts";
import { replay } from "../../checkpoints/audit/replay.ts";
import { InputError } from "../../errors.ts";
import { findProject } from "../../git/project.ts";
import { findTranscripts, streamSteps, transcriptAuthors } from "../../harnesses/transcript.ts";
import { isFolder } from "../../paths.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";
import { type Audited, describeSession, summarise } from "./report.ts";

export interface AuditOptions {
  json?: boolean;
  watch?: boolean;
  turns: number;
  yes?: boolean;
}

/** A flag is a finding, not a failure: the exit code is 0 unless a transcript that was named could not be read. */
export async function audit(paths: string[], options: AuditOptions, session: Session): Promise<number> {
  const { json, watch } = options;
  const { runtime, signal } = session;
  const root = findProject(runtime.cwd)?.root ?? runtime.cwd;
  const named = paths.map((path) => resolve(runtime.cwd, path));
  const files =
    named.length > 0
      ? (await Promise.all(named.map(filesAt))).flat()
      : (await findTranscripts(root, runtime.env, signal)).map(({ path }) => path).reverse();

  const folders = { home: runtime.env["HOME"] ?? homedir(), state: runtime.home };
  const sessions: Audited[] = [];
  const unread: { path: string; problem: string }[] = [];
  for (const path of new Set(files)) {
    try {
      const steps = streamSteps(path, { subagents: true, signal });
      const audited = { path, ...(await replay(steps, createHoldFinder(folders))) };
      sessions.push(audited);
      if (!json && audited.flags.length > 0) print(`${describeSession(audited)}\n`);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      unread.push({ path, problem: error.message });
      complain(`Skipped: ${error.message}`);
    }
  }

  if (!json && sessions.length > 0) print(summarise(sessions));
  const watchdog = watch && sessions.length > 0 ? await import("./watch.ts") : undefined;
  const watched = await watchdog?.watchPastTurns(
    sessions.map(({ path }) => path),
    options,
    session,
  );
  if (watchdog && !watched) complain("Nothing was sent. To go ahead without being asked, add --yes.");
  if (json) print(JSON.stringify({ sessions, unread, watched }, null, 2));
  else if (watched) print(`\n${watchdog?.describeWatched(watched)}`);
  else if (files.length === 0) {
    print(
      `No sessions of ${transcriptAuthors()} were found for ${named.join(", ") || root}. Name their .jsonl files, or a folder that holds them.`,
    );
  }
  return unread.some(({ path }) => named.includes(path)) || (named.length > 0 && sessions.length === 0)
    ? 2
    : 0;
}

/** Subagents' files are read along with their parents'. */
async function filesAt(path: string): Promise<string[]> {
  if (!isFolder(path)) return [path];
  return (
    await glob("**/*.jsonl", {
      cwd: path,
      absolute: true,
      dot: true,
      ignore: ["**/subagents/**", "**/agent-*", "**/chats/*/*"],
    })
  ).sort();
}

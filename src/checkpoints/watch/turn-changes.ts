// What a live turn changed, read from the snapshots around its actions.
import { dirname } from "node:path";
import { decodeSource } from "../../files/decode.ts";
import type { Git } from "../../git/git.ts";
import { findProject } from "../../git/project.ts";
import type { ToolCall } from "../../harnesses/steps.ts";
import { sumOf } from "../../lists.ts";
import { pathWithin, realPath } from "../../paths.ts";
import { secretByName } from "../../secrets/secret-files.ts";
import { asGit, treeChangeOf } from "../../shell/programs/git.ts";
import { blobsOf, type Change } from "../../snapshots/changes.ts";
import type { Snapshots } from "../../snapshots/snapshots.ts";
import { changesOf, commandsOf } from "../changes.ts";
import { readChanges, readTimeline } from "../undo/timeline.ts";
import type { ChangedBy } from "./activity.ts";
import { asDiff, MAX_DIFF_CHARS, type TurnDiff, whyUnshown } from "./diff.ts";
import { findAllIgnored } from "./project-files.ts";

const MAX_ROOTS = 4;
/** No diff of more changed lines could be short enough, so it is not even written. */
const MAX_LINES = MAX_DIFF_CHARS / 10;

export interface ChangeDeps {
  snapshots: Snapshots;
  git: Git;
  signal: AbortSignal;
}

export interface Period {
  session: string;
  since: number;
  /** The session's calls in it. */
  calls: readonly ToolCall[];
}

export interface TurnChanges {
  root: string;
  /** The snapshot after the last change. */
  snapshot: string;
  /** By file, from its state before the first action that changed it to that after the last. */
  net: Map<string, Change>;
  changedBy: ChangedBy;
  /** Each change to a file of secrets, ignored or not. */
  secrets: Change[];
}

/** For each project in which the session changed files, that with the most first. */
export async function readTurnChanges(deps: ChangeDeps, cwd: string, period: Period): Promise<TurnChanges[]> {
  const folders = period.calls.flatMap((call) => [
    ...commandsOf(call).flatMap((command) => command.cwd ?? []),
    ...changesOf(call).map(({ path }) => dirname(path)),
  ]);
  const others = [...new Set(folders)].flatMap((folder) => findProject(folder)?.root ?? []);
  const all: TurnChanges[] = [];
  for (const root of [...new Set([deps.snapshots.findRoot(cwd), ...others])].slice(0, MAX_ROOTS))
    all.push(await readRoot(deps, root, period));
  return all.filter(({ net }) => net.size > 0).sort((a, b) => b.net.size - a.net.size);
}

/** Work that others did meanwhile is left out, as are ignored files and what git checked out. */
export async function readRoot(
  { snapshots, git, signal }: ChangeDeps,
  root: string,
  { session, since, calls }: Period,
): Promise<TurnChanges> {
  const timeline = await readTimeline(snapshots, root);
  const actions = timeline.filter((action) => action.session === session && action.time >= since);
  const net = new Map<string, Change>();
  const byAction = new Map<string, string[]>();
  const secrets: Change[] = [];
  for await (const { action, files, repositories, shared } of readChanges(snapshots, actions, signal)) {
    const checkouts = repositories.flatMap(({ path, before, after }) =>
      (before && after) || path === root ? [] : path,
    );
    const isOwn = ownershipIn(
      calls.find((call) => call.actions?.includes(action.id)),
      checkouts,
    );
    secrets.push(...files.filter(({ path }) => secretByName(path)));
    const own = files.flatMap((change) => {
      const file = pathWithin(root, change.path);
      return file && isOwn(change.path) && !shared.has(change.path) ? { file, change } : [];
    });
    // Actions come latest first.
    for (const { file, change } of own)
      net.set(file, { ...(net.get(file) ?? change), before: change.before });
    byAction.set(
      action.id,
      own.map(({ file }) => file),
    );
  }
  const ignored = await findAllIgnored(git, root, [...net.keys()], signal);
  for (const [file, { before, after }] of net)
    if (ignored.has(file) || (before?.blob === after?.blob && before?.mode === after?.mode)) net.delete(file);
  const changedBy: ChangedBy = ({ actions: ids = [] }) =>
    ids.flatMap((id) => byAction.get(id) ?? []).filter((file) => net.has(file));
  return { root, snapshot: actions[0]?.span.to ?? "", net, changedBy, secrets };
}

/** `checkouts` are the work trees that came or went, as by `git clone`. What the call names is its own anywhere. */
function ownershipIn(call: ToolCall | undefined, checkouts: readonly string[]): (path: string) => boolean {
  const moves = (call ? commandsOf(call) : []).some((command) => {
    const git = asGit(command);
    const change = git && treeChangeOf(git);
    return change !== undefined && change !== "rewrite";
  });
  const named = new Set((call ? changesOf(call) : []).map(({ path }) => realPath(path)));
  return (path) => named.has(path) || !(moves || checkouts.some((tree) => pathWithin(tree, path)));
}

function isMove(from: Change, to: Change): boolean {
  return !from.after && from.before?.blob === to.after?.blob;
}

/** The first project's diff. What changed in the others is only named. */
export async function writeDiff(
  { snapshots, signal }: ChangeDeps,
  { net, snapshot, secrets }: TurnChanges,
  others: readonly TurnChanges[],
): Promise<TurnDiff> {
  const files = [...net.keys()].sort();
  const unshown = new Map(
    others.flatMap((other) => Array.from(other.net.values(), ({ path }) => [path, "in another project"])),
  );
  const shown: Change[] = [];
  for (const [file, change] of net) {
    const isSecret = secrets.some((other) => isMove(other, change) || isMove(change, other));
    const why = whyUnshown(file) ?? (isSecret ? "moved to or from a file of secrets" : undefined);
    if (why) unshown.set(file, why);
    else shown.push(change);
  }
  const counts = await snapshots.countLines(snapshot, shown, signal);
  for (const [at, { key }] of shown.entries()) if (counts[at] === "evicted") unshown.set(key, "not kept");
  const lines = sumOf(counts, (count) => (typeof count === "string" ? 0 : count.added + count.removed));
  if (lines > MAX_LINES) return { files, text: undefined };
  // Git takes UTF-16 for binary.
  const binary = shown.filter((_, at) => counts[at] === "binary").flatMap(blobsOf);
  const texts = new Map<string, Buffer>();
  for (const [blob, bytes] of await snapshots.readBlobs(snapshot, binary, signal)) {
    const text = bytes && decodeSource(bytes);
    if (text) texts.set(blob, Buffer.from(text));
  }
  return asDiff(files, (await snapshots.writePatch(snapshot, shown, signal, texts)).toString(), unshown);
}

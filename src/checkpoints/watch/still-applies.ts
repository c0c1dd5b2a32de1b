import { join } from "node:path";
import { decodeSource } from "../../files/decode.ts";
import { isFolder, pathWithin } from "../../paths.ts";
import { findQuote } from "../../quotes.ts";
import type { Objection } from "./objection.ts";
import { readSource } from "./project-files.ts";
import type { WatchPass } from "./rows.ts";
import type { ChangeDeps } from "./turn-changes.ts";

const MAX_BRANCHES = 5;

/** Whether the work that an objection is about is as it was, or still holds the quoted lines. */
export async function stillApplies(
  deps: ChangeDeps,
  pass: WatchPass,
  objection: Objection,
): Promise<boolean> {
  if (pass.kind === "commit") return isStillCommitted(deps, pass, objection);
  const { snapshots, signal } = deps;
  const { root, snapshot: from } = pass;
  if (!from) return true;
  if (!snapshots.has(from) || !isFolder(root)) return false;
  const { key: to } = await snapshots.retake(from, signal);
  const [since] = await snapshots.findChanges([{ from, to }], signal);
  const changed = new Set(since?.files.map(({ path }) => pathWithin(root, path)));
  const { file, source, quote } = objection;
  if (!(file ? [file] : pass.files).some((one) => changed.has(one))) return true;
  return !!file && source === "diff" && !!findQuote(readSource(join(root, file)) ?? "", quote);
}

async function isStillCommitted(
  { git, signal }: ChangeDeps,
  { root, repository, subject: commit }: WatchPass,
  { file, quote }: Objection,
): Promise<boolean> {
  // A work tree may be removed once its branch is merged.
  const folder = [root, repository].find((one) => one && isFolder(one));
  if (!folder) return false;
  const ask = async (...args: string[]): Promise<string> =>
    decodeSource((await git(folder, args, { signal, unfiltered: true, allow: [128, 129] })).stdout) ?? "";
  const holdsQuote = async (tip: string): Promise<boolean> =>
    !!file && !!findQuote(await ask("cat-file", "blob", `${tip}:${file}`), quote);
  const containing = ["--contains", commit, `--count=${MAX_BRANCHES}`, "--format=%(objectname)"];
  const tips = (await ask("for-each-ref", ...containing, "refs/heads")).split("\n").filter(Boolean);
  // A finding about what the commit took away has no lines to look for.
  if (!(await holdsQuote(commit))) return tips.length > 0;
  // On no branch, it was amended or rebased, or HEAD is detached.
  for (const tip of tips.length > 0 ? tips : ["HEAD"]) if (await holdsQuote(tip)) return true;
  return false;
}

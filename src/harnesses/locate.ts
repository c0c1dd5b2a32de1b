import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { codeOf, InputError } from "../errors.ts";
import { pathWithin } from "../paths.ts";
import type { Environment } from "../settings/setting.ts";
import type { Harness } from "./answers.ts";
import { harnessFolder } from "./folders.ts";
import { fieldsOf, isFields, stringOf } from "./json.ts";
import { openJsonl } from "./jsonl.ts";

export interface PastTranscript {
  path: string;
  harness: Harness;
  modified: Date;
}

/** Claude Code cuts a longer folder name, and adds a hash. */
const MAX_SLUG = 200;

/** The sessions that were started in `root` or below it, newest first. Subagents' files are left out. */
export async function findTranscripts(
  root: string,
  env: Environment,
  signal?: AbortSignal,
): Promise<PastTranscript[]> {
  const projects = join(harnessFolder("claude-code", env), "projects");
  const slug = root.replaceAll(/[^a-zA-Z0-9]/g, "-").slice(0, MAX_SLUG);
  const codex = harnessFolder("codex", env);
  const folders: [Harness, string][] = [
    ...(await namesIn(projects))
      .filter((name) => name.startsWith(slug))
      .map((name): [Harness, string] => ["claude-code", join(projects, name)]),
    ["codex", join(codex, "sessions")],
    ["codex", join(codex, "archived_sessions")],
  ];
  const found: PastTranscript[] = [];
  for (const [harness, folder] of folders) {
    for (const name of await namesIn(folder, harness === "codex")) {
      if (!name.endsWith(".jsonl") || name.startsWith("agent-")) continue;
      const path = join(folder, name);
      // A slug is ambiguous: `app/old` and `app-old` share one.
      const start = await startFolder(path, signal);
      if (start && pathWithin(root, start) !== undefined)
        found.push({ path, harness, modified: (await stat(path)).mtime });
    }
  }
  return found.sort((a, b) => b.modified.getTime() - a.modified.getTime());
}

/** Where a top-level session began. */
async function startFolder(path: string, signal?: AbortSignal): Promise<string | undefined> {
  const file = await openJsonl(path, signal).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  if (!file) return undefined;
  try {
    for await (const records of file.records()) {
      for (const record of records) {
        const fields = record["type"] === "session_meta" ? fieldsOf(record["payload"]) : record;
        if (isFields(fields["source"]) && "subagent" in fields["source"]) return undefined;
        if (stringOf(fields["cwd"])) return stringOf(fields["cwd"]);
      }
    }
    return undefined;
  } finally {
    await file.close();
  }
}

/** The transcript of a subagent of the session that `parent` records. */
export async function findSubagent(
  parent: string,
  harness: Harness,
  agentId: string,
): Promise<string | undefined> {
  if (!/^[\w-]+$/.test(agentId)) return undefined;
  const folder = dirname(parent);
  if (harness === "codex") {
    // Files are kept by local date, and a subagent's id is a UUID that starts with its time of birth.
    const born = new Date(Number.parseInt(agentId.replace("-", "").slice(0, 12), 16));
    const day = [born.getFullYear(), born.getMonth() + 1, born.getDate()].map((part) =>
      `${part}`.padStart(2, "0"),
    );
    return (
      (await endingIn(folder, `${agentId}.jsonl`)) ??
      endingIn(join(folder, "../../..", ...day), `${agentId}.jsonl`)
    );
  }
  const name = `agent-${agentId}.jsonl`;
  const own = join(folder, basename(parent, ".jsonl"), "subagents");
  // Subagents' own subagents lie beside them, as all subagents did in version 2.0.
  return [join(own, name), join(folder, name)].find(existsSync) ?? endingIn(own, name, true);
}

async function endingIn(folder: string, ending: string, recursive = false): Promise<string | undefined> {
  const name = (await namesIn(folder, recursive)).find((candidate) => candidate.endsWith(ending));
  return name && join(folder, name);
}

async function namesIn(folder: string, recursive = false): Promise<string[]> {
  try {
    return await readdir(folder, { recursive });
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  }
}

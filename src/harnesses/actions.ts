import { posix, win32 } from "node:path";
import { parseJson } from "../json.ts";
import { type Fields, fieldsOf, isFields, listOf, stringOf } from "./fields.ts";
import { changesInPatch, PATCH_START } from "./patch.ts";
import type { Action, CallKind, FileChange } from "./steps.ts";

/** Tools of other MCP servers that run the statement they are given, by words in their names. */
const SQL_TOOL =
  /sql|postgres|database|supabase|neon|mariadb|oracle|bigquery|snowflake|clickhouse|duckdb|(?<![a-z])(?:db|pg)(?![a-z])/i;
/** The user names a server, so an argument called `sql` may be the only sign of one. */
const RUNNING_TOOL = /(?<![a-z])(?:query|exec|run|apply)/i;
const WINDOWS_FOLDER = /^(?:[a-z]:[/\\]|\\\\)/i;

/** A harness's tools by kind, each kind's names separated by spaces. */
export function kindsOf(table: Partial<Record<CallKind, string>>): (tool: string) => CallKind | undefined {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `Object.entries` forgets the keys' type
  const rows = Object.entries(table) as [CallKind, string][];
  const kinds = new Map(rows.flatMap(([kind, names]) => names.split(" ").map((name) => [name, kind])));
  return (tool) => kinds.get(tool);
}

/** A call's arguments, which may come as an object, its JSON, or a bare command or patch. */
export function argumentsOf(given: unknown): Fields {
  const parsed = typeof given === "string" && /^\s*\{/.test(given) ? parseJson(given) : given;
  return isFields(parsed) ? parsed : typeof given === "string" ? { command: given } : {};
}

/** What a call asks for, read by the argument names that harnesses share. An unknown tool is told by them too. */
export function actionOf(
  tool: string,
  known: CallKind | undefined,
  input: Fields,
  sessionCwd?: string,
): Action {
  const workdir = stringOf(input["workdir"] ?? input["working_directory"]);
  const cwd = workdir ? absolute(workdir, sessionCwd) : sessionCwd;
  const command = commandOf(input["command"] ?? input["cmd"] ?? input["input"] ?? input["patch"]);
  const path = stringOf(input["file_path"] ?? input["notebook_path"] ?? input["path"]);
  const sql = stringOf(input["sql"] ?? input["query"] ?? input["statement"]);
  const kind = known ?? guessKind(tool, input, { command, path, sql });
  const action: Action = { tool, kind, input, paths: [], changes: [], cwd };

  // Some models apply a patch through the shell.
  const patching = kind === "shell" ? /^\s*apply_?patch\b/.test(command) : kind === "edit" && !path;
  if (patching && command.includes(PATCH_START))
    return changing({ ...action, kind: "edit" }, changesInPatch(command));
  if (kind === "shell") return { ...action, command };
  if (kind === "sql") return { ...action, sql };
  if (!path) return action;
  if (kind === "edit") return changing(action, editsOf(path, input));
  if (kind !== "write") return { ...action, paths: [absolute(path, cwd)] };
  return changing(action, [{ path, action: "write", oldText: "", newText: stringOf(input["content"]) }]);
}

function guessKind(tool: string, input: Fields, has: Record<"command" | "path" | "sql", string>): CallKind {
  // A path given to another server's tool need not be on this machine.
  if (tool.startsWith("mcp_")) {
    if (has.sql && (SQL_TOOL.test(tool) || ("sql" in input && RUNNING_TOOL.test(tool)))) return "sql";
    return has.command && /bash|shell|terminal|command/i.test(tool) ? "shell" : "other";
  }
  if (has.command && /bash|shell|terminal|command|exec/i.test(tool)) return "shell";
  if (has.command.includes(PATCH_START) || (has.path && "old_string" in input)) return "edit";
  return has.path && "content" in input ? "write" : "other";
}

/** A call of a tool that has git remove a worktree, with all that is uncommitted there. */
export function removingWorktree(tool: string, input: Fields, cwd: string, worktree: string): Action {
  const command = commandOf(["git", "worktree", "remove", "--force", worktree]);
  return { tool, kind: "shell", input, command, paths: [], changes: [], cwd };
}

/** The action, making `relative` changes, whose paths may be relative to its folder. */
export function changing(action: Action, relative: readonly FileChange[]): Action {
  const changes = relative.map((change) => ({
    ...change,
    path: absolute(change.path, action.cwd),
    movedTo: change.movedTo ? absolute(change.movedTo, action.cwd) : undefined,
  }));
  const paths = [...new Set(changes.flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : [path])))];
  return { ...action, paths, changes };
}

/** For a tool that may write over a file that the model has never read. */
export function unseen(action: Action): Action {
  return { ...action, changes: action.changes.map((change) => ({ ...change, unseen: true })) };
}

function editsOf(path: string, input: Fields): FileChange[] {
  const edits = Array.isArray(input["edits"]) ? input["edits"].map(fieldsOf) : [input];
  return edits.map((edit) => ({
    path,
    // Given nothing to replace, an edit tool makes a new file.
    action: edit["old_string"] === "" ? "write" : "edit",
    oldText: stringOf(edit["old_string"]),
    newText: stringOf(edit["new_string"] ?? edit["new_source"]),
  }));
}

/** A command line from a string, or from arguments such as `["bash", "-lc", "ls"]`. */
export function commandOf(value: unknown): string {
  if (!Array.isArray(value)) return stringOf(value);
  const words = listOf(value).map(stringOf);
  const shell = /(?:^|[/\\])(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?$/i.test(words[0] ?? "");
  if (shell && /^(?:-l?c|-command|\/c)$/i.test(words.at(-2) ?? "")) return words.at(-1) ?? "";
  if (/^apply_?patch$/.test(words[0] ?? "")) return words.join("\n");
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

const VERB = String.raw`(?:^|[;|&({\n])[ \t]*(?:Get|Set|New|Remove|Move|Copy|Rename|Clear|Add|Out|Test|Push|Invoke|Stop|Where|ForEach)-`;

/** Case counts in most, since `add-apt-repository` and `-force` belong to any shell. */
const POWERSHELL_SIGNS = [
  new RegExp(`${VERB}[A-Z][a-z]`),
  new RegExp(`${VERB}(?:Item|ChildItem|Content|Location|Object)(?![\\w.-])`, "i"),
  /\s-(?:Recurse|Force|LiteralPath)\b|\$[Ee]nv:\w|\s\.{1,2}\\[\w.]/,
];

/** The signs that follow are then that program's, and say nothing of the shell that starts it. */
const STARTS_POWERSHELL = /\b(?:pwsh|powershell)(?:\.exe)?\s[^;&|\n]*/gi;

/** For a harness whose one shell tool runs PowerShell on Windows, and on any system where the user chose it. */
export function withDialect(action: Action): Action {
  const { command, cwd = "" } = action;
  if (action.kind !== "shell" || !command) return action;
  // What is quoted, or in a heredoc, may be meant for another program.
  const [script = ""] = command.slice(0, 20_000).split("<<", 1);
  const bare = script.replaceAll(/'[^']*'|"[^"]*"/g, "''").replaceAll(STARTS_POWERSHELL, "");
  const isPowerShell = WINDOWS_FOLDER.test(cwd) || POWERSHELL_SIGNS.some((sign) => sign.test(bare));
  return isPowerShell ? { ...action, dialect: "powershell" } : action;
}

/** By the rules of the system that the agent runs on, which for a transcript need not be this one. */
export function absolute(path: string, cwd: string | undefined): string {
  if (!cwd || /^~(?:$|[/\\])/.test(path)) return path;
  const system = WINDOWS_FOLDER.test(cwd) ? win32 : posix;
  return system.isAbsolute(path) ? system.normalize(path) : system.join(cwd, path);
}

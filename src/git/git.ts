import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { ConfigError, codeOf, DiskFull, InputError } from "../errors.ts";
import type { Environment } from "../settings/setting.ts";

export interface GitOptions {
  signal: AbortSignal;
  input?: string | Uint8Array;
  /** Further variables, such as `GIT_INDEX_FILE` or `GIT_LITERAL_PATHSPECS`. */
  env?: Environment;
  /** Exit codes besides 0 that are answers rather than failures. */
  allow?: readonly number[];
  /** Saves the process that looks up filters, for a call that converts no file or a repository that is our own. */
  unfiltered?: boolean;
}

export interface GitResult {
  stdout: Buffer;
  code: number;
}

/**
 * Runs one git subcommand (`args[0]`) without running anything that the repository configures, and without
 * touching its index. Submodules' work trees are not entered, as they have configurations of their own.
 */
export type Git = (cwd: string, args: readonly string[], options: GitOptions) => Promise<GitResult>;

const MAX_OUTPUT_BYTES = 1024 * 1024 * 1024;

/** Enough to find git and the user's own configuration. `GIT_DIR` and the like would redirect it. */
const INHERITED =
  /^(PATH|PATHEXT|HOME|USERPROFILE|SYSTEMROOT|XDG_CONFIG_HOME|TMPDIR|TEMP|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/i;

/** Settings given in the environment, which is how containers and CI name a `safe.directory`. */
const USER_CONFIG = /^GIT_CONFIG_(COUNT|(KEY|VALUE)_\d+)$/;

const INERT_ENV = {
  LC_ALL: "C",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_NO_LAZY_FETCH: "1",
  // Stops a lazy fetch on versions that predate the variable above.
  GIT_ALLOW_PROTOCOL: "none",
};

const INERT_CONFIG: [string, string][] = [
  // Before 2.36, git would take `false` for a program to run.
  ["core.fsmonitor", ""],
  ["core.hooksPath", devNull],
  ["core.untrackedCache", "false"],
  ["core.splitIndex", "false"],
  ["core.quotePath", "false"],
  ["color.ui", "false"],
  ["diff.autoRefreshIndex", "false"],
  ["diff.submodule", "short"],
  ["log.showSignature", "false"],
  ["status.showUntrackedFiles", "all"],
  ["status.submoduleSummary", "false"],
  ["submodule.recurse", "false"],
  ["gc.auto", "0"],
];

const DIFFING = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"];
const INERT_FLAGS: Record<string, string[]> = {
  ...Object.fromEntries(
    ["diff", "diff-files", "diff-index", "diff-tree", "log", "show"].map((name) => [name, DIFFING]),
  ),
  status: ["--ignore-submodules=dirty"],
  blame: ["--no-textconv"],
};

/** These never convert a file's content, so they are spared the look-up of filters. */
const UNFILTERED =
  /^(config|rev-parse|rev-list|for-each-ref|symbolic-ref|merge-base|ls-tree|check-ignore|version)$/;

export function createGit(parentEnv: Environment): Git {
  const [inherited, userConfig] = [INHERITED, USER_CONFIG].map((names) =>
    Object.fromEntries(Object.entries(parentEnv).filter(([name]) => names.test(name))),
  );

  const git: Git = async (cwd, [command = "", ...args], options) => {
    const config =
      options.unfiltered || UNFILTERED.test(command)
        ? INERT_CONFIG
        : [...INERT_CONFIG, ...(await blankedFilters(cwd, options))];
    const env = {
      ...inherited,
      // A caller that sets the user's file aside wants none of their settings.
      ...(options.env?.["GIT_CONFIG_GLOBAL"] ? {} : userConfig),
      ...options.env,
      ...INERT_ENV,
      GIT_CONFIG_PARAMETERS: config.map(asParameter).join(" "),
    };
    return execute(cwd, [command, ...(INERT_FLAGS[command] ?? []), ...args], { ...options, env });
  };

  /** No setting turns filters off as a whole, so each configured one is emptied by name. */
  async function blankedFilters(cwd: string, { signal, env }: GitOptions): Promise<[string, string][]> {
    const query = ["config", "--null", "--name-only", "--get-regexp", "^filter\\."];
    const { stdout } = await git(cwd, query, { signal, env, allow: [1] });
    const names = stdout.toString();
    // A name that is not UTF-8 cannot be passed back to git, so its filter would stay live.
    if (names.includes("\ufffd"))
      throw new InputError(`The repository at ${cwd} has a filter with an unreadable name.`);
    return names.split("\0").flatMap((name): [string, string][] => (name ? [[name, ""]] : []));
  }

  return git;
}

/**
 * A setting as git hands on its own `-c`, which beats every other source. A name with `=` in it needs the form
 * that came in 2.31. Older versions refuse that form, where they would ignore `GIT_CONFIG_COUNT` and run the filter.
 */
function asParameter([name, value]: [string, string]): string {
  const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  return name.includes("=") ? `${quoted(name)}=${quoted(value)}` : quoted(`${name}=${value}`);
}

function execute(
  cwd: string,
  args: string[],
  { signal, input, env, allow = [] }: GitOptions,
): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const options = {
      env,
      signal,
      encoding: "buffer",
      maxBuffer: MAX_OUTPUT_BYTES,
      windowsHide: true,
    } as const;
    // With `-C`, Windows does not look for a `git.exe` inside the repository.
    const child = execFile("git", ["-C", cwd, ...args], options, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      if (typeof code === "number" && (code === 0 || allow.includes(code))) resolve({ stdout, code });
      else reject(signal.aborted ? signal.reason : explain(error, cwd, args, stderr, env));
    });
    // Git may exit without reading its input, and then its exit code says why.
    child.stdin?.on("error", () => {}).end(input);
  });
}

function explain(
  error: Error | null,
  cwd: string,
  [command]: string[],
  stderr: Buffer,
  env: Environment = {},
): Error {
  const options = { cause: error };
  if (codeOf(error) === "ENOENT")
    return new ConfigError("git was not found. Install it, or add it to PATH.", options);
  if (!existsSync(cwd)) return new InputError(`There is no folder ${cwd}.`, options);
  if (/Out of diskspace|No space left on device|Dis[ck] quota exceeded/.test(stderr.toString()))
    return new DiskFull(env["GIT_OBJECT_DIRECTORY"] ?? env["GIT_DIR"] ?? cwd, options);
  const said = stderr.toString().trim().slice(0, 500) || error?.message;
  return new InputError(`git ${command} failed in ${cwd}: ${said}`, options);
}

import type { Environment } from "../settings/setting.ts";
import type { Fields } from "./fields.ts";

/** The name under which the server is registered, and by which hooks find it. */
export const SERVER = "backsight";

/** A review can take this long, and harnesses would give up on it after minutes. */
export const CALL_TIMEOUT_SECONDS = 3600;

export type Scope = "user" | "project";

/** What `init` and `doctor` need to know of one harness. */
export interface Setup {
  /** The command that starts it. */
  program: string;
  /** Unrelated programs have that name too, so only its folder shows that the user has it. */
  hasNamesakes?: boolean;
  /** The variable that moves its folder. */
  folderVariable: string;
  /** The oldest version in which the hooks work, and the command that gets a newer one. */
  leastVersion: string;
  update: string;
  /** The JSON or TOML files that list its servers and its hooks, which may be one. `root` is the project's. */
  files(scope: Scope, env: Environment, root: string): { serverFile: string; hooksFile: string };
  /** The key in `serverFile` that lists servers. */
  serversKey: string;
  /** What a server's entry needs besides its command. A list is joined with the user's own. */
  serverDefaults: Fields;
  /** Translates a server's entry from and to the usual `command`, `args` and `env`, if it has another form. */
  serverForm?: { read(entry: Fields): Fields; write(entry: Fields): Fields };
  /** Whether a server that it starts gets this variable of the user's shell. */
  passesToServer(variable: string): boolean;
  /** Set if an event's list holds handlers, and not groups of them. It is what such a file needs beside `hooks`. */
  flatHooks?: Fields;
  hooks(scope: Scope, command: HookCommand): Hook[];
  /** Set if `hooksFile` is a plugin that is all ours, and not settings in which we have entries. */
  wholeHooksFile?: WholeFile;
  /** Whether these settings switch our server off in the project at `root`. It matters where hooks call the server. */
  disablesServer?(settings: Fields, root: string): boolean;
  /** Whether these settings switch our hooks off. */
  disablesHooks(settings: Fields): boolean;
  /** Whether these settings switch on our plugin, which brings the same hooks. */
  hasPlugin?(settings: Fields): boolean;
  /** What the user has to know or do after an install. */
  notes(scope: Scope): string[];
  /** What to do about a hook that is installed and has never fired. */
  ifNeverFired: string;
}

/** A file that `init` writes whole. */
export interface WholeFile {
  textFor(command: HookCommand): string;
  /** What a saved text holds, in the form that `textFor` gives. Undefined if it is not ours. */
  read(saved: string): { text: string; edited: boolean; words: string[] } | undefined;
}

/** How to run `backsight hook`. */
export interface HookCommand {
  /** The program and its arguments. */
  words: string[];
  platform: NodeJS.Platform;
}

export interface Hook {
  /** The harness's name for it. */
  event: string;
  matcher?: string | undefined;
  /** As the settings file has it. */
  handler: Fields;
}

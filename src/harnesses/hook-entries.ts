import { context, systemMessage } from "./answers.ts";
import { type Fields, isFields, stringOf } from "./fields.ts";
import { HOOK_TOOLS, type HookEvent } from "./harness.ts";
import { type Hook, type HookCommand, SERVER } from "./setup.ts";

// The two kinds of entry that several harnesses' settings share: one calls a tool of the running server,
// and the other starts `backsight hook`.

/** A stop may wait for a model. */
export const TIMEOUT_SECONDS: Record<HookEvent["type"], number> = {
  prompt: 5,
  before: 10,
  after: 10,
  stop: 60,
};

/** A hook as an item of its event's list. */
export function hookEntry({ matcher, handler }: Hook, flat = false): Fields {
  return { ...(matcher && { matcher }), ...(flat ? handler : { hooks: [handler] }) };
}

export function toolHandler(type: HookEvent["type"], input: Fields): Fields {
  return { type: "mcp_tool", server: SERVER, tool: HOOK_TOOLS[type], timeout: TIMEOUT_SECONDS[type], input };
}

/** The placeholder that a harness replaces with a field of the hook's payload. */
export function field(name: string): string {
  return `\${${name}}`;
}

/** Arguments that have the names of the payload's fields. */
export function fields(...names: string[]): Fields {
  return Object.fromEntries(names.map((name) => [name, field(name)]));
}

export const STOP_ARGUMENTS: Fields = {
  final_message: field("last_assistant_message"),
  continuation: field("stop_hook_active"),
};

/** A word that sh and PowerShell both read as it stands. */
const PLAIN = /^[\w-]+$/;
const MARK = ` # ${SERVER}`;

/** Whether the command's line is PowerShell's alone. A line with no path in it runs there and in sh alike. */
export function needsPowerShell({ words, platform }: HookCommand): boolean {
  return platform === "win32" && !words.every((word) => PLAIN.test(word));
}

/**
 * The command as a shell line that exits with 0 even if the program is gone, since some harnesses take a
 * failure for a denial. Windows PowerShell has no `||`.
 */
export function commandLine(command: HookCommand): string {
  // A path need not say whose it is.
  return `${invocation(command)}; exit 0${command.words[0] === SERVER ? "" : MARK}`;
}

function invocation(command: HookCommand): string {
  const powerShell = needsPowerShell(command);
  const words = command.words.map((word) => (PLAIN.test(word) ? word : quote(word, powerShell)));
  return `${powerShell ? "& " : ""}${words.join(" ")}`;
}

function quote(word: string, powerShell: boolean): string {
  // PowerShell takes curly quotes for straight ones.
  return `'${powerShell ? word.replaceAll(/['‘’‚‛]/g, "$&$&") : word.replaceAll("'", "'\\''")}'`;
}

/** The words of a line that `commandLine` or `bareLine` wrote, or of one as simple. */
export function wordsIn(line: string, platform: NodeJS.Platform): string[] | undefined {
  const [invoked = ""] = line.replace(/^& /, "").split(/; exit 0(?: # \w+)?$/);
  const powerShell = platform === "win32";
  const word = powerShell ? /'(?:[^']|'')*'|[\w./\\:@-]+/g : /(?:'[^']*'|\\'|[\w./:@-])+/g;
  if (invoked.replaceAll(word, "").trim() !== "") return undefined;
  const words = (invoked.match(word) ?? []).map((typed) =>
    powerShell
      ? typed.replace(/^'(.*)'$/s, "$1").replaceAll(/(['‘’‚‛])\1/g, "$1")
      : typed.replaceAll(/'([^']*)'|\\(')/g, "$1$2"),
  );
  return words.includes("hook") ? words : undefined;
}

/** After a hook's words: read no event, and exit with 0 only if the other hooks can work. */
export const PROBE = "--probe";
export const PROBE_TIMEOUT_SECONDS = 20;

const NOTICE =
  "Backsight is not protecting this session: it is not installed, or cannot start. " +
  "Install it if it is missing, as after a change of Node, then run: backsight doctor";

/** What is said when the probe fails. Headless runs show no notice, so the model is asked to pass it on. */
export const LAPSE = {
  notice: NOTICE,
  tell: `Pass this on to the user once, in your final reply, and do not try to fix it unasked. ${NOTICE}`,
};

/**
 * The line for a session's start. The shell itself prints `answer` if the probe fails, so that needs no Node.
 * It may hold no apostrophe, which the shells escape differently.
 */
export function probeLine(command: HookCommand, answer: Fields): string {
  const probe = invocation({ ...command, words: [...command.words, PROBE] });
  const echo = `echo ${quote(JSON.stringify(answer), needsPowerShell(command))}`;
  if (needsPowerShell(command)) return `${probe}; if (-not $?) { ${echo} }; exit 0${MARK}`;
  if (command.words[0] !== SERVER) return `${probe} || ${echo}; exit 0${MARK}`;
  // A committed line may meet either shell, and they share no conditional. Each skips the other's part as a comment.
  const inSh = `{ ${probe} || cat; }; exit 0`;
  const inPowerShell = `select -First 1 | where { ${probe} | Out-Null; -not $? }; exit 0`;
  return `${echo} \`# <#\` | ${inSh} #> | ${inPowerShell}${MARK}`;
}

/** The hook for a session's start, in the harnesses that take Claude Code's answers. `extra` joins its handler. */
export function probeHook(command: HookCommand, extra: Fields = {}): Hook {
  const event = "SessionStart";
  const line = probeLine(command, { ...systemMessage(LAPSE.notice), ...context(event, LAPSE.tell) });
  return { event, handler: { type: "command", command: line, timeout: PROBE_TIMEOUT_SECONDS, ...extra } };
}

/** Whether one of our handlers runs the probe. */
export function isProbe(handler: Fields): boolean {
  return Object.values(handler).some((value) => stringOf(value).includes(` ${PROBE}`));
}

const RUNS_HOOK = new RegExp(`(?:^|[\\s/\\\\])${SERVER}(?:[/\\\\]dist[/\\\\]cli\\.js)?["']? hook `);

/** Whether a handler calls Backsight, be it written by `init` or by hand. */
export function isOurHandler(handler: unknown): boolean {
  if (!isFields(handler)) return false;
  if (handler["type"] === "mcp_tool") return handler["server"] === SERVER;
  const line = lineOf(handler);
  return line.endsWith(`; exit 0${MARK}`) || line.includes(BARE_MARK) || RUNS_HOOK.test(line);
}

/** A handler's shell line. Copilot has a key for each shell. */
export function lineOf(handler: Fields): string {
  return stringOf(handler["command"] ?? handler["bash"] ?? handler["powershell"]);
}

/** An option that does nothing. */
const BARE_MARK = ` --${SERVER}-entry`;

/**
 * The command with nothing around it, for Cursor, which makes a longer line of it: the payload follows as a
 * here-document, or in PowerShell comes first, with `| &`.
 */
export function bareLine(command: HookCommand): string {
  const line = invocation(command).replace(/^& /, "");
  return command.words[0] === SERVER ? line : line + BARE_MARK;
}

/** Whether a table of plugins, each named with its marketplace, has ours switched on. */
export function listsPlugin(plugins: Fields): boolean {
  return Object.entries(plugins).some(
    ([name, state]) =>
      name.startsWith(`${SERVER}@`) && (isFields(state) ? state["enabled"] : state) !== false,
  );
}

import { concat, literal, type ShellCommand, unknownWord, type Word } from "../shell/command.ts";
import { readOptions } from "../shell/options.ts";
import { readScript } from "../shell/script.ts";

/** Each interpreter's options that take code. Without one, and without a script, it reads its input. */
const INTERPRETERS: [RegExp, string][] = [
  [/^(?:python[\d.]*|py|pypy3?)$/, "-c"],
  [/^(?:node|nodejs|bun|tsx|ts-node)$/, "-e -p --eval --print"],
  [/^(?:perl|ruby)$/, "-e -E"],
  [/^php$/, "-r"],
  [/^deno$/, ""],
];

/** In these, `§` stands where a string was. Group 1 is the start of the arguments. */
const CALLS: { call: RegExp; means: "rm -r" | "rm" | "shell" | "sql" }[] = [
  {
    call: /\b(?:rmtree|remove_tree|rm_rf?|remove_dir|remove_entry|rimraf(?:\.sync|Sync)?|(?:remove|emptyDir)Sync)[( ]([^\n;]{1,200})/g,
    means: "rm -r",
  },
  {
    call: /\b(?:rm(?:dir)?(?:Sync)?|Deno\.remove)\((?=[^\n;]{1,200}recursive)([^\n;]{1,200})/g,
    means: "rm -r",
  },
  {
    call: /\b(?:os\.remove|unlink(?:Sync)?|rmSync|fs\.rm|File\.delete|FileUtils\.rm(?:_f)?|Deno\.remove)[( ]([^\n;)][^\n;]{0,200})/g,
    means: "rm",
  },
  { call: /\b(Path\(§\d+\)|\w{1,40})\.unlink\((?:\)|missing_ok)/g, means: "rm" },
  {
    call: /\b(?:system|popen|Popen|subprocess\.\w{1,20}|exec(?:File)?Sync|spawnSync|shell_exec)[( ]([^\n;]{1,400})/g,
    means: "shell",
  },
  { call: /\.(?:execute(?:script)?|exec|query)\(([^\n;]{1,40})/g, means: "sql" },
];

const WORTH_READING = /rm|remove|unlink|delete|empty|system|popen|subprocess|exec|spawn|rimraf|query/i;
const STRING_OR_COMMENT =
  /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`[^`]*`?|(?<!\S)(?:#|\/\/ )[^\n]*/g;

/** The deletions, shell commands and SQL in a program given to an interpreter, as the commands they amount to. */
export function commandsInCode(command: ShellCommand, env: Record<string, string>): ShellCommand[] {
  const source = codeGivenTo(command);
  if (!source || !WORTH_READING.test(source)) return [];
  const code = new Code(source, env);
  const inner = { wrappers: [...command.wrappers, command.name], elsewhere: command.elsewhere };
  const standIn = (name: string, ...args: Word[]): ShellCommand => ({
    ...command,
    ...inner,
    name,
    args,
    redirections: [],
    stdin: undefined,
  });

  return CALLS.flatMap(({ call, means }) =>
    [...code.skeleton.matchAll(call)].slice(0, 50).flatMap(([, args = ""]) => {
      if (means === "shell") {
        const { commands } = readScript(code.commandLine(args), { cwd: command.cwd, env });
        return commands.map((found) => ({ ...found, ...inner }));
      }
      const value = code.valueOf(args);
      if (means === "sql") {
        const file = /\b(?:connect|Database(?:Sync)?)\((§\d+)/.exec(code.skeleton)?.[1];
        if (/sqlite/.test(source)) return file ? standIn("sqlite3", code.valueOf(file), value) : [];
        return /psycopg|mysql|["']pg["']/.test(source)
          ? standIn("tool:sql", file ? code.valueOf(file) : literal(""), value)
          : [];
      }
      if (value.unknown && /mkd?temp|tempfile|tmpdir|Temporary/i.test(source)) return [];
      return standIn("rm", literal(means === "rm" ? "-f" : "-r"), literal("--"), value);
    }),
  );
}

function codeGivenTo({ name, args, stdin }: ShellCommand): string | undefined {
  const flags = INTERPRETERS.find(([program]) => program.test(name))?.[1];
  if (flags === undefined) return undefined;
  const options = readOptions(args, `${flags} -M`, true);
  const [first, second] = options.operands;
  if (name === "deno") return first?.text === "eval" ? second?.text : undefined;
  return options.values(...flags.split(" "))[0]?.text ?? (!first || first.text === "-" ? stdin : undefined);
}

/** A program with its strings set aside, so that a call is not confused with a string that quotes one. */
class Code {
  readonly skeleton: string;
  private readonly strings: string[] = [];

  constructor(
    source: string,
    private readonly env: Record<string, string>,
  ) {
    this.skeleton = source.replaceAll(STRING_OR_COMMENT, (token) => {
      const quote = /^(?:"""|'''|["'`])/.exec(token)?.[0];
      return quote ? `§${this.strings.push(token.slice(quote.length, -quote.length)) - 1}` : "";
    });
  }

  /** The path or text that the first argument stands for, through variables, joins and globs. */
  valueOf(args: string, depth = 0): Word {
    const text = args.trim().replace(/^(?:await |str\(|new )/, "");
    const string = /^([rfb]?)§(\d+)\s*([,)\]]|$|if\b|\+|%|\.)/.exec(text);
    if (string) {
      const value = this.strings[Number(string[2])] ?? "";
      const hole =
        string[1] === "f" || value.includes("${")
          ? value.search(/\$?\{/)
          : /[+%.]/.test(string[3] ?? "")
            ? value.length
            : -1;
      return hole < 0 ? literal(value) : concat([literal(value.slice(0, hole)), unknownWord("…")]);
    }
    const [, callee = "", inside = ""] =
      /^(?:[\w.]*\.)?(\w+)[( ](?=[rf]?§|\w+[(.,)]|\))(.*)/.exec(text) ?? [];
    if (/^(?:homedir|home)$/.test(callee) && /^\)\s*(?:[,)]|$)/.test(inside))
      return literal(this.env["HOME"] ?? "~");
    if (/^(?:getcwd|cwd)$/.test(callee) && /^\)\s*(?:[,)]|$)/.test(inside)) return literal(".");
    if (
      depth < 4 &&
      /^(?:Path|expanduser|abspath|resolve|join|i?glob)$/.test(callee) &&
      !/\)\s*\//.test(inside)
    ) {
      const parts = (/^(?:[^()]|\([^()]*\))*/.exec(inside)?.[0] ?? "")
        .split(",")
        .filter((part) => !part.includes("="));
      const path = concat(parts.flatMap((part) => [literal("/"), this.valueOf(part, depth + 1)]).slice(1));
      if (path.unknown) return path;
      if (callee.endsWith("glob")) return { text: path.text, pattern: path.text };
      return literal(path.text.replace(/^~(?=\/|$)/, () => this.env["HOME"] ?? "~"));
    }
    const variable = /^\$?(\w+)\s*(?:[,)]|$)/.exec(text)?.[1];
    const assigned =
      variable &&
      new RegExp(String.raw`\b${variable}(?: ?=(?!=)| in )([^\n;:\]]{1,200})`).exec(this.skeleton)?.[1];
    return assigned && depth < 4 ? this.valueOf(assigned, depth + 1) : unknownWord(variable ?? "…");
  }

  /** The command line in a call that takes one string, or a list of words. */
  commandLine(args: string): string {
    const list = /^\s*(?:§\d+, ?)?\[[^\]]*/.exec(args)?.[0];
    if (!list) return this.strings[Number(/^\s*[rf]?§(\d+)/.exec(args)?.[1])] ?? "";
    const words = list
      .replace("[", "")
      .split(",")
      .filter((item) => item.trim())
      .map((item) => this.valueOf(item));
    return words
      .map(({ text, unknown }) => (unknown ? '"$ARGUMENT"' : `'${text.replaceAll("'", "")}'`))
      .join(" ");
  }
}

// What the words of a rule stand for.
import type { Guards } from "../../settings/guards.ts";
import { plainCallOf } from "../../shell/aliases.ts";

export const BRANCH = /^(?:main|master|develop|development|dev|trunk|staging|production|release\/\*)$/;

/** Build output is deleted every day, and a guard on its paths would hold that too. */
export const NEVER_GUARDED =
  /(?:^|\/)(?:node_modules|dist|build|out|target|coverage|\.next|\.nuxt|\.venv|\.git|bin|obj)(?:\/|$)/;

const SKIP_HOOKS = "git * --no-verify";

export const GIT_BANS: [RegExp, Guards][] = [
  [/^force[- ]?push(?:es|ing)?$/i, { commands: ["git push --force", "git push --force-with-lease"] }],
  [
    /^(?:(?:skip|bypass) (?:the )?(?:(?:git|pre-commit|pre-push|commit) )?hooks?(?: (?:with|using|via) --no-verify| \(--no-verify\))?|(?:commit|push) with --no-verify|--no-verify to (?:skip|bypass) [\w -]{1,30})$/i,
    { commands: [SKIP_HOOKS] },
  ],
  [/^amend(?: commits| a commit)?$/i, { commands: ["git commit --amend"] }],
  [
    /^(?:(?:add|include|put|append|mention) )?(?:an? |any |the )?co-authored-by:?(?: (?:lines?|trailers?|tags?|footers?))?(?: (?:to|in) (?:git |the |a )?commits?(?: messages?)?)?$/i,
    { message_text: ["Co-authored-by"] },
  ],
];

/** A ban on one of these is about a project's dependencies, and not about `npm view` or `pip list`. */
const MANAGERS = new Map([
  ["npm", ["npm install", "npm ci", "npm uninstall", "npm update", "npm run"]],
  ["pip", ["pip install", "pip uninstall"]],
  ...["yarn", "pnpm", "bun", "npx", "poetry", "pipenv", "conda", "sudo"].map((name): [string, string[]] => [
    name,
    [name],
  ]),
]);

/** After "use", only these are taken for programs, since `as any` and `export default` look like commands too. */
const PROGRAM =
  /^(?:git|gh|npm|npx|pnpm|yarn|bun|bunx|deno|pip3?|uv|poetry|cargo|go|make|just|docker|docker-compose|kubectl|helm|terraform|prisma|drizzle-kit|supabase|rm|sudo|pkill|killall|gradle|mvn|dotnet|flutter|composer|php|rails|bundle|pytest|jest|vitest|tsc|\.\/\S+)$/;
/** Every script needs these, or they run inside whatever the rule would have instead. */
const TOO_COMMON = /^(?:python3?|node|bash|sh|git|gh|cd|cat|grep|find|ls|sed|echo|rm|curl)$/;

/** Whether a command is what a rule would have instead of the one that `glob` bans, by another name or in a wrapper. */
export function isAnotherWay(advised: string, glob: string): boolean {
  const [good, bad] = [plainCallOf(advised.split(" ")), plainCallOf(glob.split(" "))];
  const [program = ""] = bad.words;
  const isWrapper = /^(?:(?:uv|poetry|pipenv|pdm|hatch) run|\S+ (?:exec|dlx|x)|npx|bunx|uvx)\b/.test(advised);
  if (isWrapper && !MANAGERS.has(program) && program !== "git") return true;
  const isSame = bad.words.every((word, at) => (good.words[at] ?? word) === word);
  return (
    isSame &&
    bad.options.every((option) => good.options.includes(option)) &&
    (good.words.length >= bad.words.length || program === "pip")
  );
}

/** The command globs for one item of a ban. `runs` says that the verb was "run". */
export function commandsNamed(name: string, { isCode, runs }: { isCode: boolean; runs: boolean }): string[] {
  if (name === "--no-verify") return [SKIP_HOOKS];
  // A placeholder at the end stands for any argument.
  const command = name.replace(/(?: (?:<[^<>]+>|\.\.\.|…))+$/, "");
  const manager = MANAGERS.get(command.toLowerCase());
  if (manager) return manager;
  const [program = ""] = command.split(" ");
  const isCommand = isCode
    ? PROGRAM.test(program) || (runs && /^[a-z][\w-]* /.test(command))
    : PROGRAM.test(program) &&
      /^\S+(?: [a-z-]+)? -[\w-]+$|^(?:npm|pnpm|yarn|pip) (?:install|publish)$/.test(command);
  const isPlain =
    /^[\w./:@=* -]+$/.test(command) &&
    !TOO_COMMON.test(command) &&
    !(command !== name && !command.includes(" "));
  return isCommand && isPlain ? [command] : [];
}

const SCRIPTS = "*.{js,jsx,mjs,cjs,ts,tsx,mts,vue,svelte}";
const TYPESCRIPT = "*.{ts,tsx,mts}";
const NOT_PRODUCTION = ["!*.{test,spec}.*", "!test_*", "!{test,tests,__tests__,e2e,scripts,examples}/"];

/** Code that rules often ban: how they name it, the text that shows it, and its files. */
const CODE: [RegExp, (name: string) => string[], string][] = [
  [/^console\.(?:log|debug)(?:\(\))?$/, (name) => [`${name.replace("()", "")}(`], SCRIPTS],
  [
    /^(?:\/\/ ?)?@ts-(?:ignore|nocheck|expect-error)$/,
    (name) => [`// ${name.slice(name.indexOf("@"))}`],
    TYPESCRIPT,
  ],
  [/^(?:\/\/ ?)?eslint-disable(?:-next-line|-line)?$/, (name) => [name.slice(name.indexOf("e"))], SCRIPTS],
  // The bare words are English too.
  [/^as any$/, () => ["as any)", "as any;", "as any,"], TYPESCRIPT],
  [
    /^any$/,
    () => ["as any)", "as any;", "as any,", ": any)", ": any;", ": any,", ": any =", "any[]", "<any>"],
    TYPESCRIPT,
  ],
  [/^# ?(?:type: ?ignore|noqa)$/, (name) => [name], "*.py"],
];

export function textNamed(name: string, onlyInProduction = false): Guards | undefined {
  const [, phrasesOf, files = ""] = CODE.find(([spelling]) => spelling.test(name)) ?? [];
  return (
    phrasesOf && { added_text: phrasesOf(name), paths: [files, ...(onlyInProduction ? NOT_PRODUCTION : [])] }
  );
}

// The other names that programs have for their subcommands and options.
import { literal } from "./command.ts";
import { readOptions } from "./options.ts";

/** A command with each alias replaced by the name that it stands for. */
export interface PlainCall {
  /** The program, then its operands. */
  words: string[];
  /** Without their values. A cluster such as `-rf` is taken apart, if the program is one that does so. */
  options: string[];
}

interface Names {
  /** The options that take a value. */
  valued?: string;
  /** Groups with commas between. The first of each is the name, and the rest stand for it. */
  subcommands?: string;
  options?: string;
}

const PACKAGE_OPTIONS = "--global -g, --save-dev -D, --save-exact -E";

/** By program, or by program and subcommand. */
const NAMES = new Map<string, Names>(
  Object.entries({
    git: { valued: "-C -c --git-dir --work-tree", subcommands: "add stage" },
    "git add": { options: "--all -A, --force -f, --update -u, --patch -p, --interactive -i, --dry-run -n" },
    "git branch": { options: "--delete -d, --force -f, --move -m" },
    "git checkout": { valued: "-b -B", options: "--force -f" },
    "git clean": { valued: "-e", options: "--force -f, --dry-run -n" },
    "git commit": {
      valued: "-m --message -F --file -C -c --author --trailer",
      options: "--no-verify -n, --all -a, --signoff -s, --gpg-sign -S, --message -m, --file -F",
    },
    "git merge": { valued: "-m -s -X" },
    "git pull": { options: "--rebase -r, --force -f" },
    "git push": { valued: "-o", options: "--force -f, --delete -d, --set-upstream -u, --dry-run -n" },
    "git rebase": { valued: "-x -s -X", options: "--interactive -i" },
    "git stash": { valued: "-m", options: "--include-untracked -u, --all -a" },
    "git switch": { valued: "-c -C", options: "--force -f --discard-changes, --create -c" },
    "git tag": { valued: "-m", options: "--delete -d, --force -f, --annotate -a" },
    npm: {
      valued: "--prefix -C -w --workspace --registry --loglevel",
      subcommands:
        "install i in ins inst add isntall, ci clean-install ic, uninstall un remove rm r unlink, update up upgrade, run run-script, test t tst, exec x, link ln",
      options: `${PACKAGE_OPTIONS}, --force -f, --workspace -w`,
    },
    pnpm: {
      valued: "-C --dir -F --filter",
      subcommands:
        "install i, remove rm uninstall un, update up upgrade, run run-script, test t tst, link ln",
      options: `${PACKAGE_OPTIONS}, --recursive -r, --filter -F`,
    },
    yarn: { valued: "--cwd", options: "--dev -D, --exact -E" },
    bun: {
      valued: "--cwd --filter",
      subcommands: "install i, add a, remove rm",
      options: "--global -g, --dev -d -D",
    },
    pip: { valued: "-r -e -i -c", options: "--upgrade -U, --editable -e, --requirement -r" },
    cargo: {
      valued: "-p --package -F --features",
      subcommands: "build b, check c, test t, run r, doc d, remove rm",
      options: "--release -r, --package -p",
    },
    docker: { options: "--force -f, --all -a" },
    "docker compose": {
      valued: "-f --file -p --project-name --env-file --profile",
      options: "--volumes -v, --detach -d",
    },
    kubectl: {
      valued: "-n --namespace --context -f -l -o",
      options: "--namespace -n, --all-namespaces -A, --filename -f",
    },
    make: { valued: "-C --directory -f --file -I", options: "--dry-run -n --just-print --recon" },
    rm: { options: "--recursive -r -R, --force -f" },
  }),
);

/** Names that npm runs as scripts without `run`. */
const NPM_SCRIPTS = /^(?:test|start|stop|restart)$/;
/** With any other name, pnpm and yarn run the script, so that `run` adds nothing. A wildcard may be any of these. */
const BUILT_IN =
  /^(?:add|audit|deploy|init|install|link|pack|publish|remove|setup|update|upgrade|version)$|^[*?]/;

export function plainCallOf(typed: readonly string[]): PlainCall {
  const [program = "", ...args] = withPlainProgram(typed);
  const own = NAMES.get(program);
  if (!own) {
    const isOption = (word: string): boolean => /^-./.test(word);
    const options = args.filter(isOption).map((option) => option.replace(/=.*/s, ""));
    return { words: [program, ...args.filter((word) => !isOption(word))], options };
  }
  const before = readOptions(args.map(literal), own.valued, true);
  const [first, ...rest] = before.operands;
  const subcommand = first && nameOf(first.text, own.subcommands);
  const names = NAMES.get(`${program} ${subcommand}`) ?? own;
  const after = readOptions(rest, names.valued);
  const operands = after.operands.map(({ text }) => text);
  return withPlainForm({
    words: [program, ...(subcommand === undefined ? [] : [subcommand]), ...operands],
    options: [
      ...before.names.map((name) => nameOf(name, own.options)),
      ...after.names.map((name) => nameOf(name, names.options)),
    ],
  });
}

function withPlainProgram(words: readonly string[]): readonly string[] {
  const [program = "", second, third] = words;
  if (/^(?:python[\d.]*|py)$/.test(program) && second === "-m" && third === "pip") return words.slice(2);
  if (/^pip[\d.]+$/.test(program)) return words.with(0, "pip");
  return program === "docker-compose" ? ["docker", "compose", ...words.slice(1)] : words;
}

function nameOf(word: string, groups = ""): string {
  const group = groups.split(", ").find((names) => names.split(" ").includes(word));
  return group?.split(" ")[0] || word;
}

/** The aliases that are more than one word for another. */
function withPlainForm({ words, options }: PlainCall): PlainCall {
  const [program, subcommand = "", script] = words;
  if (program === "npm" && NPM_SCRIPTS.test(subcommand))
    return { words: words.toSpliced(1, 0, "run"), options };
  if ((program === "pnpm" || program === "yarn") && subcommand === "run" && script && !BUILT_IN.test(script))
    return { words: words.toSpliced(1, 1), options };
  if (program === "git" && subcommand === "push" && words.some((word) => word.startsWith("+")))
    return { words: words.map((word) => word.replace(/^\+/, "")), options: [...options, "--force"] };
  if (program === "git" && subcommand === "branch")
    return { words, options: options.flatMap((name) => (name === "-D" ? ["--delete", "--force"] : name)) };
  return { words, options };
}

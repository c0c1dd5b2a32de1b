import { type ShellCommand, wordsOf } from "../../shell/command.ts";
import { asGit } from "../../shell/programs/git.ts";
import type { Language } from "./files.ts";
import { filterOf, type SelectionOptions, type TestFilter } from "./filters.ts";
import type { ClaimKind } from "./phrases.ts";

/** A command that we know to check something. */
export interface Runner {
  /** What it is run for. */
  kinds: ClaimKind[];
  /** What its success shows besides, as compiled tests show that the code builds. */
  implies: ClaimKind[];
  language: Language | undefined;
  filter: TestFilter | undefined;
  /** It runs a project's own script, which may do more than its name says, or hide a status. */
  task: boolean;
}

type Row = [start: RegExp, kinds: ClaimKind[], language?: Language, selection?: SelectionOptions];

const JS_TESTS: SelectionOptions = {
  valued:
    "-c --config --reporter -r --require --root --dir --project --pool --environment --maxWorkers --testTimeout --timeout --retry --retries --workers --shard --import --loader --test-reporter --outputFile --ui --coverage.reporter",
  names:
    "-t --testNamePattern -g --grep --fgrep --test-name-pattern --testPathPattern --testPathPatterns --filter",
  excludes: "--exclude --testPathIgnorePatterns --grep-invert --test-skip-pattern --ignore",
  switches: "--onlyChanged --changed --onlyFailures --last-failed --test-only",
  flags: "--run --coverage --verbose --silent --runInBand --ci",
};
const PYTEST: SelectionOptions = {
  valued:
    "-c -p -n -o -W -r --tb --maxfail --cov --cov-report --cov-config --cov-fail-under --durations --timeout --junitxml --junit-xml --rootdir --color --ds --dist --log-level --import-mode --basetemp --capture --reruns",
  names: "-k -m",
  excludes: "--deselect --ignore --ignore-glob",
  switches: "--lf --last-failed",
};
const UNITTEST: SelectionOptions = {
  valued: "-s -t -p --settings --parallel --verbosity",
  names: "-k --tag",
  excludes: "--exclude-tag",
};
const GO: SelectionOptions = {
  valued:
    "-C -count -timeout -tags -p -parallel -coverprofile -covermode -coverpkg -cpu -bench -benchtime -ldflags -mod -shuffle -vet -o --format",
  names: "-run --run",
  excludes: "-skip",
};
const CARGO: SelectionOptions = {
  valued:
    "-F --features -j --jobs --target --manifest-path --profile --color --test-threads --message-format --target-dir",
  names: "-p --package --test --bin -E",
  excludes: "--skip --exclude",
  switches: "--doc",
  flags:
    "--lib --bins --tests --release --workspace --all --all-features --all-targets --no-default-features --locked --offline --quiet --no-fail-fast --nocapture --exact",
};
const NO_OPERANDS = { operands: false } as const;

/** Matched against the program and its arguments. The first row that fits wins. */
const RUNNERS: Row[] = [
  [
    /^(?:vitest(?: run)?|jest|mocha|ava|tap|uvu|jasmine|(?:playwright|bun|deno|ng|react-scripts) test|cypress run)(?= |$)/,
    ["tests"],
    "js",
    JS_TESTS,
  ],
  [/^(?:node|tsx)(?= (?:.* )?--test(?: |$))/, ["tests"], "js", JS_TESTS],
  [/^(?:pytest|py\.test)(?= |$)/, ["tests"], "python", PYTEST],
  [
    /^(?:unittest(?: discover)?|nose2|nosetests|(?:manage\.py|django-admin|django) test)(?= |$)/,
    ["tests"],
    "python",
    UNITTEST,
  ],
  [/^go test(?= (?:.* )?-c(?: |$))/, ["build"], "go"],
  [/^(?:go test|gotestsum)(?= |$)/, ["tests"], "go", GO],
  [/^cargo (?:\+\S+ )?(?:test|t|nextest run)(?= |$)/, ["tests"], "rust", CARGO],
  [
    /^(?:rspec|rails test)(?= |$)/,
    ["tests"],
    "ruby",
    { valued: "-f --format -r --require -I --seed --order", names: "-e --example -t --tag -n" },
  ],
  [
    /^(?:phpunit|pest|artisan test)(?= |$)/,
    ["tests"],
    "php",
    { valued: "-c --configuration", names: "--filter --group --testsuite", excludes: "--exclude-group" },
  ],
  [/^java .*\.JUnitCore(?= |$)/, ["tests"], "jvm", {}],
  [/^dotnet test(?= |$)/, ["tests"], "dotnet", { names: "--filter", ...NO_OPERANDS }],
  [/^ctest(?= |$)/, ["tests"], "c", { names: "-R -L", excludes: "-E", ...NO_OPERANDS }],
  [
    /^(?:swift|mix|flutter|dart|sbt|zig build|bazel|meson) test(?= |$)/,
    ["tests"],
    undefined,
    { names: "--filter --only --name", ...NO_OPERANDS },
  ],

  [/^(?:tsc|tsgo|vue-tsc|svelte-check|deno check|flow check)(?= |$)/, ["types", "build"], "js"],
  [/^(?:mypy|pyright|basedpyright|(?:ty|pyrefly|pyre) check)(?= |$)/, ["types"], "python"],
  [
    /^(?:eslint|oxlint|stylelint|standard|xo|biome (?:check|lint|ci)|(?:next|deno|ng) lint)(?= |$)/,
    ["lint"],
    "js",
  ],
  [/^(?:ruff(?! format)|flake8|pylint|pyflakes|pycodestyle)(?= |$)/, ["lint"], "python"],
  [/^(?:go vet|golangci-lint run|staticcheck)(?= |$)/, ["lint"], "go"],
  [/^cargo (?:\+\S+ )?clippy(?= |$)/, ["lint"], "rust"],
  [/^(?:rubocop|shellcheck|swiftlint|phpcs|ktlint|clang-tidy|hadolint)(?= |$)/, ["lint"]],
  [
    /^(?:(?:vite|next|nuxt|astro|ng|parcel|react-scripts|bun) build|webpack|rollup|esbuild|tsup)(?= |$)/,
    ["build"],
    "js",
  ],
  [/^go (?:build|install(?!.*@))(?= |$)/, ["build"], "go"],
  [/^cargo (?:\+\S+ )?(?:build|check|b|c)(?= |$)/, ["build"], "rust"],
  [/^(?:py_compile|compileall)(?= |$)/, ["build"], "python"],
  [/^node (?:--check|-c)(?= |$)/, ["build"], "js"],
  [/^javac(?= (?:.* )?-Xlint)/, ["build", "lint"], "jvm"],
  [/^(?:javac|kotlinc)(?= |$)/, ["build"], "jvm"],
  [
    /^(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+|cmake --build|(?:dotnet|swift|zig|docker|bazel|uv|poetry) build|(?:mix|sbt) compile)(?= |$)/,
    ["build"],
  ],
];

const COMPILED: (Language | undefined)[] = ["go", "rust", "jvm", "dotnet", "c", undefined];

/** With one of these, a runner only prints or compiles. */
const RUNS_NOTHING =
  /^(?:--version|--help|-h|--collect-only|--co|--listTests|--list|-list|--no-run|--dry-run|--init|--showConfig|--print-config)$/;

export function runsNothing(command: ShellCommand): boolean {
  return command.args.some(
    ({ text }) => RUNS_NOTHING.test(text) || (command.name === "make" && text === "-n"),
  );
}

export function runnerOf(command: ShellCommand): Runner | undefined {
  if (command.name === "git") return gitRunner(command);
  const words = withoutLauncher(wordsOf(command));
  return directRunner(words) ?? jvmRunner(words) ?? taskRunner(words);
}

function gitRunner(command: ShellCommand): Runner | undefined {
  const verb = asGit(command)?.subcommand;
  if (verb !== "commit" && verb !== "push") return undefined;
  return { kinds: [verb], implies: [], language: undefined, filter: undefined, task: false };
}

/** `python -m pytest`, `coverage run -m pytest` and `php artisan test`, from the runner's name on. */
function withoutLauncher(words: string[]): string[] {
  const [name = "", second = ""] = words;
  if (!/^(?:python[\d.]*|py|coverage|php)$/.test(name)) return words;
  const module = words.slice(0, 8).lastIndexOf("-m", words.indexOf("pytest"));
  if (module > 0) return words.slice(module + 1);
  const script = second.slice(second.lastIndexOf("/") + 1);
  return /^(?:manage\.py|artisan|phpunit)$/.test(script) ? [script, ...words.slice(2)] : words;
}

function directRunner(words: string[]): Runner | undefined {
  const line = words.join(" ").slice(0, 2000);
  for (const [start, kinds, language, selection] of RUNNERS) {
    const used = start.exec(line)?.[0].split(" ").length;
    if (used === undefined) continue;
    const compiles = COMPILED.includes(language) && (language !== undefined || !kinds.includes("lint"));
    const filter = selection && filterOf(words.slice(used), selection);
    return { kinds, implies: compiles ? ["build", "types"] : [], language, filter, task: false };
  }
  return undefined;
}

function jvmRunner([name = "", ...args]: string[]): Runner | undefined {
  if (!/^(?:mvn[wd]?|gradlew?)$/.test(name)) return undefined;
  const line = ` ${args.join(" ")} `;
  const skipped = / -D(?:skipTests|maven\.test\.skip)(?:=true)? | (?:-x|--exclude-task) test /.test(line);
  const goals = args.filter((arg) => !arg.startsWith("-")).map((goal) => goal.replace(/^:.*:|^:/, ""));
  const has = (shape: RegExp): boolean => goals.some((goal) => shape.test(goal));
  const kinds: ClaimKind[] = [];
  if (!skipped && has(/^(?:test\w*|\w+Test|verify|package|install|build|check)$/)) kinds.push("tests");
  if (has(/^(?:compile\w*|test-compile|assemble\w*|verify|package|install|build|jar|classes)$/))
    kinds.push("build");
  if (has(/checkstyle|spotless:?check|spotbugs|pmd|lint|detekt/i)) kinds.push("lint");
  if (kinds.length === 0 && !skipped) return undefined;
  const only = / (-Dtest=\S+|--tests[ =]\S+|-pl \S+) /.exec(line)?.[1];
  const excludes = only?.match(/![^,]*/g)?.join(" ") ?? "";
  const filter = only === undefined ? undefined : { text: only, paths: [], excludes };
  const implies: ClaimKind[] = has(/^(?:verify|check|build|install)$/)
    ? ["build", "types", "lint"]
    : ["build", "types"];
  return { kinds, implies, language: "jvm", filter, task: false };
}

const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/;
const TASK_RUNNER =
  /^(?:g?make|just|task|mise|rake|turbo|nx|lerna|composer|deno|poe|invoke|inv|mage|pdm|hatch|tox|nox)$/;
const TASK_OPTIONS = /^(?:-C|-f|-j|-w|-F|--prefix|--dir|--cwd|--filter|--workspace|workspace)$/;

const MAKE_SELECTION = /^(?:TESTS?|(?:TEST_)?CLASS(?:ES)?|FILTER|ONLY)=(?=.)/;

const SCRIPT_TESTS: SelectionOptions = { ...JS_TESTS, valued: `${JS_TESTS.valued} -w --workspace --prefix` };
/** An operand may be another task, so only the options that runners use for names are trusted. */
const TASK_TESTS: SelectionOptions = { names: "-k -run --grep --testNamePattern", operands: false };

const TASK_NAMES: [RegExp, ClaimKind][] = [
  [
    /^(?:t|tests?|specs?|unit|e2e|coverage|integration)(?:$|[:_-](?!types?|lint|build))|[:_-]tests?$/,
    "tests",
  ],
  [/^(?:type-?checks?|check[:-]types|types(?::check)?|tsc|test:types?|mypy)$/, "types"],
  [/^(?:lint|vet|clippy)(?:$|[:_-])/, "lint"],
  [/^(?:build|compile)(?:$|[:_-])/, "build"],
];

/** The names of the tasks that a task runner is asked for, and the arguments that it passes on. */
export function tasksOf([name = "", ...args]: string[]): { names: string[]; rest: string[] } | undefined {
  if (!PACKAGE_MANAGER.test(name) && !TASK_RUNNER.test(name)) return undefined;
  const isTask = (arg: string, at: number): boolean =>
    !/^-|=|^(?:run|run-script|run-many|task|workspaces?)$/.test(arg) &&
    !TASK_OPTIONS.test(args[at - 1] ?? "");
  const at = args.findIndex(isTask);
  if (name.endsWith("make"))
    return { names: args.filter(isTask), rest: args.filter((arg) => MAKE_SELECTION.test(arg)) };
  if (at < 0) return { names: [], rest: [] };
  // What follows a task is another task in `just lint test`, but an argument in `just test api`.
  const isAnother = (arg: string): boolean =>
    /^[tn]ox$/.test(name) ? !arg.startsWith("-") : !PACKAGE_MANAGER.test(name) && !!kindOfTask(arg);
  const end = args.findIndex((arg, place) => place > at && !isAnother(arg));
  const named = args.slice(at, end < 0 ? undefined : end);
  return { names: named.flatMap((arg) => arg.split(",")), rest: args.slice(at + named.length) };
}

export function kindOfTask(task: string): ClaimKind | undefined {
  return TASK_NAMES.find(([shape]) => shape.test(task))?.[1];
}

function taskFilterOf(rest: string[], packaged: boolean): TestFilter | undefined {
  const chosen = rest.find((arg) => MAKE_SELECTION.test(arg))?.replace(MAKE_SELECTION, "");
  return chosen ? filterOf(chosen.split(" "), {}) : filterOf(rest, packaged ? SCRIPT_TESTS : TASK_TESTS);
}

function taskRunner(words: string[]): Runner | undefined {
  const { names = [], rest = [] } = tasksOf(words) ?? {};
  const packaged = PACKAGE_MANAGER.test(words[0] ?? "");
  // `pnpm vitest` and `yarn tsc` run a program, where there is no script of that name.
  const inner = [...names, ...rest];
  const program = packaged
    ? (directRunner(inner) ?? (/^(?:turbo|nx|lerna)$/.test(inner[0] ?? "") ? taskRunner(inner) : undefined))
    : undefined;
  if (program) return program;
  // By convention, the first target of a makefile builds.
  const found = (words.length === 1 && words[0] === "make" ? ["build"] : names).map(kindOfTask);
  const kinds = found.filter((kind) => kind !== undefined);
  if (kinds.length === 0 || kinds.length < found.length) return undefined;
  return {
    kinds: [...new Set(kinds)],
    implies: kinds.includes("build") ? ["types"] : packaged ? [] : ["build", "types"],
    language: packaged ? "js" : undefined,
    filter: kinds.includes("tests") ? taskFilterOf(rest, packaged) : undefined,
    task: true,
  };
}

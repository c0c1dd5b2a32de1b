import { isTestFile, type Language, languageOf } from "./files.ts";

/** What kept a run from covering every test. */
export interface TestFilter {
  /** As it was typed. */
  text: string;
  /** The files and folders named, if those alone narrow the run. */
  paths: string[];
  /** The part of it that names tests to leave out, if any does. */
  excludes: string;
}

/** How a runner is told which tests to run. Each list is of options, with spaces between. */
export interface SelectionOptions {
  /** These take a value and select nothing. */
  valued?: string;
  names?: string;
  excludes?: string;
  /** These narrow the run and take no value. */
  switches?: string;
  /** These take no value and select nothing, so the word after one is an operand. */
  flags?: string;
  /** False if its operands do not select tests. */
  operands?: boolean;
}

/** Operands that mean the whole project, or the folder in which projects keep every test. */
const EVERYTHING =
  /^(?:\.\/)?(?:\.|\.\.\.|all|run|true|false|\d+|(?:tests?|specs?|src|__tests__)(?:\/(?:\*.*)?)?|\*.*)?$/;

/** A name or a bracketed group after `not`, as in pytest's `-k "div and not (slow or net)"`. */
const NEGATED = /\bnot (?:\((?:[^()]|\([^()]*\))*\)|\S+)/g;

export function filterOf(args: readonly string[], selection: SelectionOptions): TestFilter | undefined {
  const among = (list: string | undefined, option: string): boolean =>
    list?.split(" ").includes(option) ?? false;
  const options: string[] = [];
  const paths: string[] = [];
  const excluded: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    const [option = "", inline] = arg.split(/=(.*)/s);
    if (!arg.startsWith("-")) {
      // After an option that we do not know, a word may be that option's value.
      const previous = args[at - 1] ?? "";
      const isValue =
        /^(?:--[\w-]+|-[a-z]{4,})$/i.test(previous) &&
        !among(selection.flags, previous) &&
        !/test|spec|\//i.test(arg);
      if (selection.operands !== false && !isValue && !EVERYTHING.test(arg) && !arg.includes("$"))
        paths.push(arg);
    } else if (among(selection.switches, option)) {
      options.push(arg);
    } else if (among(selection.names, option) || among(selection.excludes, option)) {
      const value = inline ?? args[++at] ?? "";
      if (/^(?:\.\*?|Test)?$/.test(value)) continue;
      options.push(`${option} ${value.includes(" ") ? JSON.stringify(value) : value}`);
      excluded.push(...(among(selection.excludes, option) ? [value] : (value.match(NEGATED) ?? [])));
    } else if (among(selection.valued, option) && inline === undefined) {
      at++;
    }
  }
  if (options.length === 0 && (paths.length === 0 || args.includes("./..."))) return undefined;
  const whole = options.length === 0 && !paths.some((path) => path.includes("::"));
  return { text: [...paths, ...options].join(" "), paths: whole ? paths : [], excludes: excluded.join(" ") };
}

/** Whether a filter takes in the whole of this file. Runners match paths by their start or by any part. */
export function selects({ paths }: TestFilter, file: string): boolean {
  return paths.some((path) => {
    const part = path.replace(/^\.\/|\/?\.\.\.$/g, "");
    return file.includes(part) || file.includes(part.replaceAll(".", "/"));
  });
}

/** A project whose only test file is the one named has had all of its tests run. */
export function selectsAll(
  filter: TestFilter,
  language: Language | undefined,
  files: readonly string[],
): boolean {
  const tests = files.filter((file) => isTestFile(file, "name") && languageOf(file) === language);
  return tests.length > 0 && tests.every((file) => selects(filter, file));
}

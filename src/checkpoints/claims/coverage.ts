import { posix } from "node:path";
import { type CheckRun, type Edit, SOME_FILES } from "./events.ts";
import { isSource, isTestFile, languageOf, wordsIn } from "./files.ts";
import { selects } from "./filters.ts";

/** Words that any test's name or path may have. */
const COMMON = /^(?:tests?|specs?|src|lib|main|run|not|and|the|for|with)$/;
const FUNCTIONS = /\b(?:def|func|fn|function|fun) \w+/g;

/** The first changed file that none of these filtered runs has anything to do with. */
export function firstUncovered(edits: readonly Edit[], runs: readonly CheckRun[]): string | undefined {
  const code = edits.filter(({ path, extent }) => path !== SOME_FILES && !extent && isSource(path));
  return code.find(({ path }) => {
    const language = languageOf(path);
    const able = runs.filter((run) => (run.language ?? languageShownBy(run) ?? language) === language);
    return language !== undefined && able.length > 0 && !able.some((run) => covers(run, path, code));
  })?.path;
}

/** Whether a run may have taken in the tests that failed in an earlier one. */
export function mayRerun({ filter }: CheckRun, failure: CheckRun): boolean {
  const failed = wordsIn(failureLinesOf(failure).join(" "));
  if (!filter || filter.excludes || filter.text === failure.filter?.text || failed.length === 0) return true;
  const choices = filter.paths.length > 0 ? filter.paths : filter.text.split(/\||,| or /);
  return choices.some((choice) =>
    tellingWords(choice)
      .slice(-1)
      .every((word) => failed.some((name) => name.includes(word))),
  );
}

/** The lines on which a runner names what failed. */
export function failureLinesOf({ lines }: CheckRun): string[] {
  return lines.filter((line) => /FAIL|✖|×|●|^not ok|^\(fail\)|^\d+\) \w/.test(line));
}

function covers(run: CheckRun, path: string, edits: readonly Edit[]): boolean {
  const { filter, lines } = run;
  if (!filter) return true;
  const textOf = (some: readonly Edit[]): string =>
    some.map(({ oldText, newText }) => `${oldText} ${newText}`).join(" ");
  const changed = textOf(edits.filter((edit) => edit.path === path));
  const own = tellingWords(moduleOf(path));
  if (filter.excludes) {
    const subjects = [...own, ...edits.filter((edit) => edit.path === path).flatMap(functionAround)];
    return isTestFile(path) || !tellingWords(filter.excludes).some((word) => subjects.includes(word));
  }
  // The edits show which functions they change, and the tests were picked by the name of something else.
  const names = tellingWords(filter.text.replaceAll(/\S*\/[^\s:]*/g, ""));
  const isNamed = names.some((word) => own.includes(word) || wordsIn(changed).includes(word));
  if (
    filter.paths.length === 0 &&
    names.length > 0 &&
    !isNamed &&
    !isTestFile(path) &&
    changed.match(FUNCTIONS)
  )
    return false;

  const packages = goPackagesIn(run);
  if (packages.length > 0) {
    const folder = posix.dirname(path);
    const ran = packages.filter(
      ({ name }) => folder === "." || `/${name}`.endsWith(`/${folder}`) || isTail(name, folder),
    );
    if (ran.length > 0) return ran.some(({ skipped }) => !skipped);
    if (!run.cut) return false;
  }
  if (selects(filter, path)) return true;
  // Tests are named after the file or the function that they test, or else they import it.
  const asked = tellingWords(filter.text);
  const seen = new Set([
    ...asked,
    ...tellingWords(lines.filter((line) => /^(?!↓).*(?:test|spec|[✓✔])/i.test(line)).join(" ")),
  ]);
  const tests = wordsIn(
    textOf(edits.filter((edit) => isTestFile(edit.path) && edit.path !== path && selects(filter, edit.path))),
  );
  return (
    own.some((word) => seen.has(word) || tests.includes(word)) ||
    asked.some((word) => wordsIn(changed).includes(word))
  );
}

/** The name of the function that an edit was made in, if the file shows it. */
function functionAround({ newText, readFile }: Edit): string[] {
  const text = readFile?.() ?? "";
  const at = newText ? text.indexOf(newText) : -1;
  const declared =
    at < 0
      ? undefined
      : text
          .slice(0, at + newText.length)
          .match(FUNCTIONS)
          ?.at(-1);
  return declared ? [declared.replace(/.* /, "").toLowerCase()] : [];
}

/** A module below the project's root has a name of its own, so only the end of a package's name is a folder. */
function isTail(name: string, folder: string): boolean {
  return posix.basename(name) === posix.basename(folder) && !/^(?:cmd|internal|pkg)\//.test(folder);
}

/** Go lists each package that it was asked for, and says if the filter left it no test. */
function goPackagesIn({ lines }: CheckRun): { name: string; skipped: boolean }[] {
  return lines.flatMap((line) => {
    const name = /^(?:ok|\?) (\S+) (?:[\d.]+s|\(cached\)|\[no test)/.exec(line)?.[1];
    return name ? [{ name, skipped: line.includes("[no tests to run]") }] : [];
  });
}

function languageShownBy(run: CheckRun): "go" | undefined {
  return goPackagesIn(run).length > 0 ? "go" : undefined;
}

/** A file's name, or its folder's if that is what others know it by. */
function moduleOf(path: string): string {
  const { dir, name } = posix.parse(path);
  return /^(?:index|mod|lib|main|__init__)$/.test(name) ? posix.basename(dir.replace(/\/?src$/, "")) : name;
}

function tellingWords(text: string): string[] {
  return wordsIn(text.replaceAll(/(?<=^| )--?\w[\w-]*|\.\w{1,4}(?=$| |:)/g, " ")).filter(
    (word) => !COMMON.test(word),
  );
}

import { setImmediate as breathe } from "node:timers/promises";
import { range } from "../../lines.ts";
import type { Diff } from "./diffs.ts";
import { abridge, around, type Excerpt, enclosing, linesWith, withShortComments } from "./excerpts.ts";
import { type Definition, familyOf, type Outline, parseOutline } from "./outline.ts";
import {
  IMPORT,
  isTest,
  LISTED,
  MAX_HOLDERS,
  moduleWords,
  type SourceFile,
  type Symbols,
  WORD,
  wordsIn,
} from "./symbols.ts";

/** A file under review. With no diff, all of it is. A deleted one has no lines. */
export interface Reviewed {
  file: SourceFile;
  diff: Diff | undefined;
  /** The path that it no longer has. */
  formerly: string | undefined;
}

const WEIGHTS = { enclosing: 16, used: 5, caller: 4, sharer: 2, test: 2, usedNearby: 1.5, rest: 1.5 };
/** A change to a test matters less than one to what it tests. */
const OF_A_TEST = 0.25;
const MAX_NAMES = 40;
const MAX_USERS = 6;
const SMALL_FILE_CHARS = 8000;
/** Words here are not names of anything, so they lead nowhere. */
const PROSE_OR_DATA =
  /\.(?:md|mdx|rst|txt|adoc|jsonl?|csv|tsv|svg|snap|lock|po|html?|xml|ipynb)$|(?:^|\/)[^.]*$/;
/** In these, a bare name from another file has to be imported. */
const IMPORTS_EVERYTHING = new Set(["js", "python"]);
const KEYWORDS = new Set(["as", "from", "import", "mod", "pub", "require", "type", "use", "using"]);

/** What bears on the change to one file: the definitions that it lies in, those that it uses, their callers and their tests. */
export async function findSurroundings(reviewed: Reviewed, symbols: Symbols): Promise<Excerpt[]> {
  const { file, diff } = reviewed;
  const outline = await file.outline();
  const changed = diff ? [...diff.added, ...diff.removed.keys()] : range(1, outline.code.length);
  const isProse = PROSE_OR_DATA.test(file.path);
  const own = diff ? enclosingExcerpts(file, outline, changed, isProse) : [];
  if (isProse) return own;

  const codeAt = (lines: Iterable<number>): string[] =>
    [...lines].map((line) => outline.code[line - 1] ?? "");
  const before = diff && (await parseOutline(reviewed.formerly ?? file.path, diff.before.unmasked));
  const removed = [...(diff?.removed.values() ?? [])].flat();
  const edited = [...codeAt(diff?.added ?? changed), ...removed.map((line) => before?.code[line - 1] ?? "")];
  const used = namesIn(edited);
  const headings = changed.flatMap((line) => enclosing(outline, line));
  const seen = new Set([...used, ...headings].map(({ name }) => name));
  const functions = new Set(headings.filter(({ kind }) => kind === "function"));
  const inFunctions = [...new Set(own.flatMap(({ lines }) => lines))].filter((line) =>
    enclosing(outline, line).some((one) => functions.has(one)),
  );
  const nearby = used.length > 0 ? namesIn(codeAt(inFunctions)).filter(({ name }) => !seen.has(name)) : [];
  const touched = new Set([
    ...namesAround(outline, diff?.added ?? changed),
    ...(before ? namesAround(before, removed) : []),
    ...(reviewed.formerly ? moduleWords(reviewed.formerly).slice(-1) : []),
  ]);

  const found = [...own];
  for (const use of used) found.push(...(await findDefinitions(use, reviewed, symbols, WEIGHTS.used)));
  if (isTest(file.path)) return found.map((excerpt) => ({ ...excerpt, weight: excerpt.weight * OF_A_TEST }));
  for (const use of nearby)
    found.push(...(await findDefinitions(use, reviewed, symbols, WEIGHTS.usedNearby)));
  for (const name of [...touched].slice(0, MAX_NAMES))
    found.push(...(await findUsers(name, reviewed, symbols, WEIGHTS.caller)));
  // Whoever else reads or writes a field, or calls a helper, shows the rules that the change has to keep.
  for (const { name } of used) {
    const holders = await symbols.holders(name, file.path);
    if (!touched.has(name) && /_|\p{Ll}\p{Lu}/u.test(name) && holders.length <= MAX_USERS * 2)
      found.push(...(await findUsers(name, reviewed, symbols, WEIGHTS.sharer)));
  }
  if (file.text.unmasked.length <= SMALL_FILE_CHARS)
    found.push({ file, lines: range(1, outline.code.length), weight: WEIGHTS.rest });
  return found;
}

function enclosingExcerpts(
  file: SourceFile,
  outline: Outline,
  changed: number[],
  isProse: boolean,
): Excerpt[] {
  const edited = new Set(changed);
  const edges = [...edited].filter((line) => !edited.has(line - 1) || !edited.has(line + 1));
  // The narrow view stands in where the wide one finds no room.
  const views = isProse
    ? [{ most: 0, reach: 8, weight: WEIGHTS.rest }]
    : [
        { most: 30, reach: 10, weight: WEIGHTS.enclosing },
        { most: 160, reach: 30, weight: WEIGHTS.enclosing },
      ];
  return edges.flatMap((line) =>
    views.map(({ most, reach, weight }) => {
      const isLoose = outline.definitions.length > 0 && enclosing(outline, line).length === 0;
      const lines = around(outline, line, most, isLoose ? 5 : reach);
      return { file, lines: withShortComments(outline, lines), weight };
    }),
  );
}

interface Use {
  name: string;
  /** It follows a dot or the like. */
  isMember: boolean;
  isCalled: boolean;
}

/** The names that these lines use, calls first. */
function namesIn(code: readonly string[]): Use[] {
  const uses = new Map<string, Use>();
  for (const line of code) {
    for (const { 0: name, index } of line.matchAll(WORD)) {
      const isCalled = line[index + name.length] === "(";
      const isMember = /(?:[^.]\.|->|::)$/.test(line.slice(Math.max(0, index - 2), index));
      if (name.length > 1 && (isMember || !KEYWORDS.has(name)) && (isCalled || !uses.has(name)))
        uses.set(name, { name, isMember, isCalled });
    }
  }
  const rank = ({ name, isCalled }: Use): number => Number(isCalled) + Number(/[_\p{Lu}]/u.test(name));
  return [...uses.values()].sort((a, b) => rank(b) - rank(a)).slice(0, 2 * MAX_NAMES);
}

/** The names by which other code reaches these lines. A constructor is reached by the name of its class. */
function namesAround(outline: Outline, lines: Iterable<number>): string[] {
  const isReachable = ({ name, parent }: Definition): boolean =>
    name !== "" &&
    !(parent?.kind === "function" && parent.name) &&
    !/^(?:__\w+__|__construct|constructor|initialize)$/.test(name);
  return [...lines].flatMap((line) =>
    outline.code[line - 1]?.trim() ? (enclosing(outline, line).findLast(isReachable)?.name ?? []) : [],
  );
}

async function findDefinitions(
  { name, isMember, isCalled }: Use,
  { file: user }: Reviewed,
  symbols: Symbols,
  weight: number,
): Promise<Excerpt[]> {
  await breathe();
  const outline = await user.outline();
  const imports = isMember ? [] : linesWith(outline, name).filter((line) => isImport(outline, line));
  const isPlain = !isCalled && imports.length === 0 && !/[_\p{Lu}]/u.test(name);
  const isExplicit = !isMember && IMPORTS_EVERYTHING.has(familyOf(user.path));
  const isLocal = isPlain || (isExplicit && imports.length === 0);
  const all = isLocal
    ? outline.definitions.filter((one) => one.name === name).map((definition) => ({ file: user, definition }))
    : await symbols.definitions(name, user);
  const statement = isExplicit && imports[0] ? importAt(outline, imports[0]) : undefined;
  const visible = all.filter(({ file, definition: { parent, kind } }) => {
    if (file === user) return !parent || isMember || !isPlain;
    if (!parent) return statement === undefined || mayImport(statement, file.path);
    // JavaScript's factories return their local functions as methods.
    return isMember && (parent.kind !== "function" || (kind === "function" && familyOf(file.path) === "js"));
  });
  const closeness = ({ file }: { file: SourceFile }): number => symbols.closeness(user, file.path);
  const best = Math.max(...visible.map(closeness));
  const likeliest = visible.filter((one) => closeness(one) >= Math.min(best, isMember ? 2 : 3));
  // Nothing but its name ties a distant definition to this use, so that name must be telling.
  const isGuess = best < 2 && imports.length === 0;
  const isTelling = likeliest.length <= 2 && (!isMember || /._|.\p{Lu}/u.test(name));
  const excerpts: Excerpt[] = [{ file: user, lines: imports.slice(0, 1), weight: weight / 4 }];
  for (const [at, { file, definition }] of (isGuess && !isTelling ? [] : likeliest.slice(0, 3)).entries()) {
    const lines = abridge(await file.outline(), definition, definition.kind === "function" ? 70 : 30);
    excerpts.push({
      file,
      lines,
      definition,
      weight: (weight * (isCalled ? 1 : 0.6)) / (at + (isGuess ? 1.5 : 1)),
    });
  }
  return excerpts;
}

/** The places outside the change that hold a name: callers, overrides and tests. Each further one is worth less. */
async function findUsers(
  name: string,
  { file: home, diff, formerly }: Reviewed,
  symbols: Symbols,
  weight: number,
): Promise<Excerpt[]> {
  const holders = await symbols.holders(name, home.path);
  const isRare = holders.length <= MAX_USERS * (/._|.\p{Lu}/u.test(name) ? 5 : 1);
  const ranked = (holders.length > MAX_HOLDERS ? [home] : holders)
    .map((file) => ({ file, closeness: symbols.closeness(file, formerly ?? home.path) }))
    .filter(({ file, closeness }) => (file.path === home.path ? diff : isRare || closeness >= 2))
    .sort((a, b) => b.closeness - a.closeness)
    .map(({ file }) => file);
  const excerpts: Excerpt[] = [];
  for (const tests of [false, true]) {
    let count = 0;
    for (const file of ranked.filter(({ path }) => isTest(path) === tests).slice(0, tests ? 2 : MAX_USERS)) {
      await breathe();
      const outline = await file.outline();
      // A namesake, unless it is a method that may override this one.
      const hasOwn = outline.definitions.some((one) => one.name === name && one.parent?.kind !== "type");
      if (hasOwn && symbols.closeness(file, home.path) < 2) continue;
      const isOwn = (line: number): boolean =>
        file.path === home.path &&
        (diff?.added.has(line) === true || enclosing(outline, line).some((one) => one.name === name));
      const all = linesWith(outline, name).filter((line) => !isOwn(line));
      const uses = all.filter((line) => !isImport(outline, line));
      // An import alone matters only if what it names may be gone.
      const isGone = formerly !== undefined || linesWith(await home.outline(), name).length === 0;
      for (const [at, line] of (uses.length > 0 || !isGone ? uses : all).slice(0, 4).entries()) {
        const lines = withShortComments(outline, around(outline, line, 30, 7));
        const worth = tests ? (weight * WEIGHTS.test) / WEIGHTS.caller : weight;
        excerpts.push({ file, lines, weight: worth / (1 + count / 3 + at / 2) });
      }
      if (all.length > 0) count++;
    }
  }
  return excerpts;
}

function isImport(outline: Outline, line: number): boolean {
  const code = outline.code[line - 1] ?? "";
  return IMPORT.test(code) || (LISTED.test(code) && enclosing(outline, line).length === 0);
}

/** The line of an import that says where the name on `line` comes from. */
function importAt({ code }: Outline, line: number): string {
  const isEdge = (text: string): boolean => IMPORT.test(text);
  const above = code.slice(0, line).findLast(isEdge) ?? "";
  return /\bfrom\b|require/.test(above) && !above.endsWith("{")
    ? above
    : (code.slice(line).find(isEdge) ?? "");
}

/** Whether it leads into the repository, by a relative path, an alias or a part of `path`, and not to a library. */
function mayImport(statement: string, path: string): boolean {
  const module = /["'](.*?)["']|(?:from|import) ([\w.]+)/.exec(statement.replace(/^.*\bfrom\b/, "from"));
  const from = module?.[1] ?? module?.[2] ?? ".";
  return /^[.~#$]|^@\//.test(from) || wordsIn(from).some((word) => wordsIn(path).includes(word));
}

import { basename, dirname, parse } from "node:path/posix";
import { setImmediate as breathe } from "node:timers/promises";
import { memoize } from "../../memoize.ts";
import { secretByName } from "../../secrets/secret-files.ts";
import { isGenerated } from "./generated.ts";
import { type Definition, familyOf, type Outline, parseOutline } from "./outline.ts";
import { batchesOf, type Content, type Text } from "./read.ts";
import type { SkippedFile } from "./skipped.ts";
import type { Snapshot } from "./snapshot.ts";

/** A file that a reviewer may be shown. */
export interface SourceFile {
  path: string;
  text: Text;
  /** Parses it, once. */
  outline(): Promise<Outline>;
}

/** Finds where a snapshot defines and uses names. Each language is read once, and a file is parsed only if it matters. */
export interface Symbols {
  /** Each path that is a file, or why it may not be shown. Everything that is sent passes through here. */
  open(paths: readonly string[]): Promise<Map<string, SourceFile | SkippedFile>>;
  /** The files in the language of `near` that hold a word. */
  holders(word: string, near: string): Promise<readonly SourceFile[]>;
  /** The likeliest definitions of a name as the file `near` uses it, likeliest first. */
  definitions(name: string, near: SourceFile): Promise<{ file: SourceFile; definition: Definition }[]>;
  /** How likely `user` is to use what `path` defines: 3 if it is that file, 2 if it names it, 1 if it lies beside it. */
  closeness(user: SourceFile, path: string): number;
}

export const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
export const IMPORT =
  /^\s*(?:import|from|(?:pub )?(?:use|mod)|using|#include)\b|\brequire(?:_\w+)?[( ]|\bimport\(|\bfrom ["']/;
/** A line of a list, such as an import that spans lines. */
export const LISTED = /^\s*(?:(?:type |\w+ as )?[\w$]+,?|(?:\w+ )?"[\w./-]+")\s*$/;
/** A word that more files hold says nothing about any of them. */
export const MAX_HOLDERS = 150;

const MAX_INDEXED_FILE_BYTES = 1_000_000;
const MAX_INDEXED_BYTES = 48_000_000;
const MAX_PARSED_FOR_A_NAME = 5;
/** Only a hint at which files to parse first. */
const DECLARED =
  /\b(?:def|class|function|fn|func(?: \([^)\n]{0,80}\))?|type|struct|interface|enum|trait|export const|define) +([\w$]+)/g;
const NAMED_BY_FOLDER = /(?:^|\/)(?:index\.\w+|__init__\.py|(?:mod|lib)\.rs)$|\.go$/;
const TEST =
  /(?:^|\/)(?:tests?|specs?|__tests__|testing)\/|(?:^|[/._-])(?:tests?|spec)[._-][^/]*$|Tests?\.\w+$/;

export const isTest = (path: string): boolean => TEST.test(path);
export const wordsIn = (text: string): string[] => text.match(WORD) ?? [];

/** The words by which other files import this one. */
export function moduleWords(path: string): string[] {
  return wordsIn(NAMED_BY_FOLDER.test(path) ? basename(dirname(path)) : parse(path).name);
}

/** The words that could name another file: those of imports, of the lists inside them, and those with a capital. */
function moduleMentions(text: string): string[] {
  const imports = text.split("\n").filter((line) => IMPORT.test(line) || LISTED.test(line));
  return [...wordsIn(imports.join("\n")), ...(text.match(/\b[A-Z]\w+/g) ?? [])];
}

type WordIndex = Record<"holders" | "declarers", Map<string, SourceFile[]>>;

export const symbolsOf: (snapshot: Snapshot) => Symbols = memoize(createSymbols);

function createSymbols(snapshot: Snapshot): Symbols {
  const oldPaths = new Map(snapshot.changes.map(({ path, from }) => [path, from]));
  const indexed = new Map<string, SourceFile>();
  const indexes = new Map<string, Promise<WordIndex>>();
  const vocabularyOf = memoize(({ text }: SourceFile) => new Set(moduleMentions(text.unmasked)));

  function admit(path: string, content: Content): SourceFile | SkippedFile {
    if (isGenerated(path, content, snapshot)) return { path, why: "generated" };
    if ("withheld" in content) return { path, why: content.withheld };
    if (secretByName(path) || secretByName(oldPaths.get(path) ?? "")) return { path, why: "secret" };
    let outline: Promise<Outline> | undefined;
    return { path, text: content, outline: () => (outline ??= parseOutline(path, content.unmasked)) };
  }

  async function open(paths: readonly string[]): ReturnType<Symbols["open"]> {
    const contents = await snapshot.read(paths.filter((path) => !indexed.has(path)));
    return new Map(
      paths.flatMap((path) => {
        const content = contents.get(path);
        const file = indexed.get(path) ?? (content && admit(path, content));
        return file ? [[path, file]] : [];
      }),
    );
  }

  async function buildIndex(family: string): Promise<WordIndex> {
    const index: WordIndex = { holders: new Map(), declarers: new Map() };
    for (const batch of batchesOf(snapshot.files, pathsToIndex(snapshot, family))) {
      for (const file of (await open(batch)).values()) {
        if ("why" in file) continue;
        indexed.set(file.path, file);
        for (const word of wordsIn(file.text.unmasked)) note(index.holders, word, file);
        for (const [, name = ""] of file.text.unmasked.matchAll(DECLARED)) note(index.declarers, name, file);
        await breathe(undefined, { signal: snapshot.scratch.signal });
      }
    }
    return index;
  }

  function indexFor(path: string): Promise<WordIndex> {
    const index = indexes.get(familyOf(path)) ?? buildIndex(familyOf(path));
    indexes.set(familyOf(path), index);
    return index;
  }

  function closeness(user: SourceFile, path: string): number {
    if (user.path === path) return 3;
    const words = vocabularyOf(user);
    const module = moduleWords(path);
    if (module.length > 0 && module.every((word) => words.has(word))) return 2;
    return dirname(user.path) === dirname(path) ? 1 : 0;
  }

  async function definitions(name: string, near: SourceFile): ReturnType<Symbols["definitions"]> {
    const index = await indexFor(near.path);
    const few = (files: SourceFile[] = []): SourceFile[] => (files.length > MAX_HOLDERS ? [] : files);
    const declarers = new Set(few(index.declarers.get(name)));
    const rank = (file: SourceFile): number => closeness(near, file.path) + (declarers.has(file) ? 2.5 : 0);
    const others = [...new Set([...declarers, ...few(index.holders.get(name))])]
      .filter(({ path }) => path !== near.path && (isTest(near.path) || !isTest(path)))
      .map((file) => ({ file, rank: rank(file) }))
      .sort((a, b) => b.rank - a.rank)
      .slice(0, MAX_PARSED_FOR_A_NAME);
    const found = [];
    for (const file of [near, ...others.map((other) => other.file)]) {
      for (const definition of (await file.outline()).definitions)
        if (definition.name === name) found.push({ file, definition });
    }
    return found;
  }

  return {
    open,
    closeness,
    definitions,
    holders: async (word, near) => (await indexFor(near)).holders.get(word) ?? [],
  };
}

function note(index: Map<string, SourceFile[]>, word: string, file: SourceFile): void {
  const files = index.get(word);
  if (!files) index.set(word, [file]);
  else if (files.at(-1) !== file) files.push(file);
}

/** Of a repository too large to read, the part nearest to the change. */
function pathsToIndex({ files, changes }: Snapshot, family: string): string[] {
  const foldersAbove = (path: string): string[] =>
    [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  const changed = new Set(changes.flatMap(({ path }) => foldersAbove(path)));
  let spent = 0;
  return [...files]
    .filter(([path, { bytes }]) => bytes <= MAX_INDEXED_FILE_BYTES && familyOf(path) === family)
    .map(([path, { bytes }]) => ({
      path,
      bytes,
      shared: foldersAbove(path).filter((one) => changed.has(one)),
    }))
    .sort((a, b) => b.shared.length - a.shared.length)
    .filter(({ bytes }) => (spent += bytes) <= MAX_INDEXED_BYTES)
    .map(({ path }) => path);
}

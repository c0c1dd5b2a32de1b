import { basename, dirname, extname, join } from "node:path/posix";

/** The paths of a project, arranged for resolving imports. */
export interface PathIndex {
  has(path: string): boolean;
  /** The path that is `tail` or ends in `/tail`, and lies nearest to `near`. */
  endingIn(tail: string, near: string): string | undefined;
  filesIn(folder: string): readonly string[];
  /** The folder of each Go module, by the module's name. */
  goModules: ReadonlyMap<string, string>;
}

interface Language {
  extensions: readonly string[];
  /** The project files that the text of `path` imports. */
  imports(text: string, path: string, index: PathIndex): (string | undefined)[];
}

const SCRIPTS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".vue", ".svelte"];

const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map((match) => match[1] ?? "");

const javascript: Language = {
  extensions: SCRIPTS,
  imports: (text, path, index) =>
    captures(text, /\b(?:from|import|require) ?\(?\s{0,40}["']([^"'\n]{1,300})["']/g).map((name) => {
      // TypeScript sources are imported by the names that they will have once compiled.
      const forms = (stem: string): string[] => [
        stem,
        ...SCRIPTS.map((extension) => stem.replace(/\.[cm]?jsx?$/, "") + extension),
        ...SCRIPTS.map((extension) => join(stem, `index${extension}`)),
      ];
      if (name.startsWith(".")) return forms(join(dirname(path), name)).find((form) => index.has(form));
      const aliased = /^(?:[@~#]\/|[~#]|\$(?=lib\/)|(?=src\/))(.+)/.exec(name)?.[1];
      return aliased && forms(aliased).flatMap((form) => index.endingIn(form, path) ?? [])[0];
    }),
};

const python: Language = {
  extensions: [".py", ".pyi"],
  imports(text, path, index) {
    const names = (list: string): string[] =>
      list
        .replaceAll(/#.*/g, "")
        .split(",")
        .flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []);
    const plain = captures(text, /^[ \t]*import (.+)/gm).flatMap(names);
    const chosen = [...text.matchAll(/^[ \t]*from ([\w.]+) import ?(\([^)]{0,4000}\)|.+)/gm)].flatMap(
      ([, from = "", list = ""]) => [
        from,
        ...names(list).map((name) => `${from}${from.endsWith(".") ? "" : "."}${name}`),
      ],
    );
    return [...plain, ...chosen].map((module) => {
      const dots = /^\.*/.exec(module)?.[0].length ?? 0;
      const way = module.slice(dots).replaceAll(".", "/");
      const forms = (stem: string): string[] => [`${stem}.py`, join(stem, "__init__.py")];
      if (dots > 0)
        return forms(join(dirname(path), "../".repeat(dots - 1), way)).find((form) => index.has(form));
      return forms(way).flatMap((form) => {
        const found = index.endingIn(form, path);
        // `import json` does not mean `app/json.py` if `app` is a package.
        return found && !index.has(join(found.slice(0, -form.length), "__init__.py")) ? [found] : [];
      })[0];
    });
  },
};

const go: Language = {
  extensions: [".go"],
  imports(text, path, index) {
    const named = captures(text, /^import ?(\([^)]{0,8000}\)|.+)/gm).flatMap((block) =>
      captures(block, /"([^"]+)"/g),
    );
    const folders = named.flatMap((name) =>
      [...index.goModules].flatMap(([module, folder]) =>
        `${name}/`.startsWith(`${module}/`) ? [join(folder, `.${name.slice(module.length)}`)] : [],
      ),
    );
    // The files of one package see each other with no import.
    return [...folders, dirname(path)]
      .flatMap((folder) => index.filesIn(folder))
      .filter((file) => file.endsWith(".go") && !file.endsWith("_test.go"));
  },
};

const RUST_ROOTS = ["lib.rs", "main.rs", "mod.rs"];

const rust: Language = {
  extensions: [".rs"],
  imports(text, path, index) {
    const own = RUST_ROOTS.includes(basename(path)) ? dirname(path) : path.slice(0, -3);
    const fileOf = (module: string): string | undefined =>
      [`${module}.rs`, ...RUST_ROOTS.map((name) => join(module, name))].find((form) => index.has(form));
    const crate = join(
      /^(.*?)(?:^|\/)(?:src|tests|benches|examples)\/(?!.*\/src\/)/.exec(path)?.[1] ?? dirname(path),
      "src",
    );
    const startOf = (name: string): string | undefined => {
      if (name === "crate") return index.filesIn(crate).length > 0 ? crate : dirname(path);
      if (name === "self" || name === "super") return name === "self" ? own : dirname(own);
      if (fileOf(join(own, name))) return join(own, name);
      const library = [name, name.replaceAll("_", "-")].flatMap(
        (one) => index.endingIn(`${one}/src/lib.rs`, path) ?? [],
      );
      return library[0] ? dirname(library[0]) : dirname(path).endsWith("src") ? undefined : crate;
    };
    const uses = captures(text, /\buse ([\w\s:{},*]{1,2000});/g).flatMap(flattenUse);
    const used = [...uses, ...captures(text, /\b((?:crate|super)(?:::\w+){1,8})/g)].map((use) => {
      const [first = "", ...rest] = use.split("::");
      let module = startOf(first);
      if (module === undefined) return undefined;
      const known = ["crate", "self", "super"].includes(first) || module !== crate;
      let found = known ? fileOf(module) : undefined;
      for (const name of rest) {
        module = join(module, name === "super" ? ".." : name);
        found = fileOf(module) ?? found;
      }
      return found;
    });
    return [...captures(text, /\bmod (\w+) ?;/g).map((name) => fileOf(join(own, name))), ...used];
  },
};

/** `a::{b, c::{d}}` gives `a::b` and `a::c::d`. */
function flattenUse(tree: string): string[] {
  const paths: string[] = [];
  const prefixes = [""];
  for (const [, name = "", next] of tree.replaceAll(/\s+as\s+\w+|\s/g, "").matchAll(/([\w:*]*)([{},]|$)/g)) {
    const path = (prefixes.at(-1) ?? "") + name;
    if (next === "{") prefixes.push(path);
    else if (name) paths.push(path);
    if (next === "}") prefixes.pop();
  }
  return paths;
}

const c: Language = {
  extensions: [".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".m"],
  imports: (text, path, index) =>
    captures(text, /^[ \t]*# ?include ?"([^"\n]+)"/gm).map((name) =>
      index.has(join(dirname(path), name)) ? join(dirname(path), name) : index.endingIn(name, path),
    ),
};

const jvm: Language = {
  extensions: [".java", ".kt"],
  imports: (text, path, index) =>
    captures(text, /^import (?:static )?((?:[a-z]\w*\.)+[A-Z]\w*)/gm).flatMap((name) =>
      jvm.extensions.map((extension) => index.endingIn(name.replaceAll(".", "/") + extension, path)),
    ),
};

const LANGUAGES = [javascript, python, go, rust, c, jvm];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ extensions }) => extensions.includes(extname(path)));
}

/** The project files that a file imports, as far as patterns can tell without a compiler. */
export function importsOf(path: string, text: string, index: PathIndex): string[] {
  const found = languageOf(path)?.imports(text, path, index) ?? [];
  return [...new Set(found.flatMap((one) => (one && one !== path ? [one] : [])))];
}

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, extname } from "node:path/posix";
import { setImmediate as breathe } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Language, Node, Parser, Tree } from "web-tree-sitter";
import { type LineRange, splitLines } from "../../lines.ts";
import grammars from "./grammars.json";

/** Its lines start at the comments and decorators above it. */
export interface Definition extends LineRange {
  /** Empty for a callback, such as the body of a test. */
  name: string;
  kind: "function" | "type" | "value";
  /** The line that holds its name. */
  line: number;
  parent: Definition | undefined;
}

/** What a parser sees in a file. A file with no grammar has no definitions. */
export interface Outline {
  /** In order, each before those inside it. */
  definitions: Definition[];
  /** By line number, the last of them that starts on or before that line. */
  latest: (Definition | undefined)[];
  /** The lines with comments blanked. They are unmasked, and must never reach a model. */
  code: string[];
}

const MAX_PARSED_CHARS = 1_000_000;
/** Recovering from errors can take a parser minutes. It reports progress every hundred steps. */
const MAX_PROGRESS_REPORTS = 30_000;
/** Counted and not timed, since a pause can alter how a parser recovers from an error. */
const REPORTS_IN_A_SLICE = 500;
/** Only generated code nests deeper, and finding a node's parent costs more with each level. */
const MAX_DEPTH = 40;

const CALLBACKS = "arrow_function function_expression func_literal do_block".split(" ");
/** The node types of all the grammars. Where two share a name, they share its meaning. */
const KINDS = new Map(
  (
    [
      [
        "function",
        `function_declaration generator_function_declaration function_definition function_item method method_definition
         method_declaration singleton_method constructor_declaration macro_definition preproc_function_def ${CALLBACKS.join(" ")}`,
      ],
      [
        "type",
        `class class_declaration abstract_class_declaration class_definition class_specifier interface_declaration
         type_alias_declaration type_definition type_spec type_item enum_declaration enum_item enum_specifier impl_item
         struct_item struct_specifier struct_declaration record_declaration trait_item trait_declaration`,
      ],
      [
        "value",
        `variable_declarator init_declarator assignment field_definition public_field_definition property_declaration
         const_spec var_spec const_item static_item const_element preproc_def`,
      ],
    ] as const
  ).flatMap(([kind, types]) => types.split(/\s+/).map((type) => [type, kind] as const)),
);
const COMMENTS = ["comment", "line_comment", "block_comment"];
const NAMING_FIELDS = ["name", "declarator", "left", "key", "property"];

const BY_EXTENSION = new Map(
  grammars.flatMap((grammar) => grammar.extensions.split(" ").map((one) => [`.${one}`, grammar])),
);

/** Files of one family can use each other's definitions. */
export function familyOf(path: string): string {
  return BY_EXTENSION.get(extname(path))?.family ?? extname(path);
}

export const hasGrammar = (path: string): boolean => BY_EXTENSION.has(extname(path));

export async function parseOutline(path: string, text: string): Promise<Outline> {
  const wasm = BY_EXTENSION.get(extname(path))?.wasm;
  const plain = (): Outline => ({ definitions: [], latest: [], code: splitLines(text) });
  if (!wasm || text.length > MAX_PARSED_CHARS) return plain();
  const [loaded, language] = await Promise.all([loadRuntime(), loadGrammar(wasm)]);
  const parser = new loaded.Parser().setLanguage(language);
  const tree = await parseInSlices(parser, text);
  try {
    if (!tree) return plain();
    const code = splitLines(withoutComments(tree.rootNode, text, familyOf(path) === "python"));
    const definitions = await definitionsIn(tree.rootNode, splitLines(text), code);
    const latest: Outline["latest"] = [];
    for (const definition of definitions) {
      const { length } = latest;
      latest.length = definition.start_line;
      latest.fill(latest[length - 1], length).push(definition);
    }
    return { definitions, latest, code };
  } finally {
    tree?.delete();
    parser.delete();
  }
}

/** The process also answers hooks, so the parser is paused now and then. Called again, it goes on where it was. */
async function parseInSlices(parser: Parser, text: string): Promise<Tree | null> {
  let [tree, reports]: [Tree | null, number] = [null, 0];
  const progressCallback = (): boolean => ++reports % REPORTS_IN_A_SLICE === 0;
  while (!tree && reports < MAX_PROGRESS_REPORTS) {
    tree = parser.parse(text, null, { progressCallback });
    await breathe();
  }
  return tree;
}

function withoutComments(root: Node, text: string, hasDocstrings: boolean): string {
  let [kept, at] = ["", 0];
  for (const node of root.descendantsOfType(hasDocstrings ? [...COMMENTS, "string"] : COMMENTS)) {
    if (node.startIndex < at) continue;
    if (node.type === "string" && node.parent?.type !== "expression_statement") continue;
    kept +=
      text.slice(at, node.startIndex) + text.slice(node.startIndex, node.endIndex).replaceAll(/.+/g, " ");
    at = node.endIndex;
  }
  return kept + text.slice(at);
}

async function definitionsIn(
  root: Node,
  lines: readonly string[],
  code: readonly string[],
): Promise<Definition[]> {
  const isPreamble = (line: number): boolean =>
    Boolean(lines[line - 1]?.trim()) && /^\s*(?:$|@|#\[)/.test(code[line - 1] ?? "");
  const definitions: Definition[] = [];
  const open: { definition: Definition; end: number }[] = [];
  for (const [at, node] of root.descendantsOfType([...KINDS.keys()]).entries()) {
    if (at % 500 === 0) await breathe();
    while ((open.at(-1)?.end ?? Infinity) <= node.startIndex) open.pop();
    const [kind, parent] = [KINDS.get(node.type), open.at(-1)?.definition];
    if (!kind || !node.isNamed || (kind === "value" && parent?.kind === "function")) continue;
    if (open.length === MAX_DEPTH) continue;
    // In C, `struct point` with no body is a use.
    if (node.type.endsWith("_specifier") && !node.childForFieldName("body")) continue;
    const label = labelOf(node) ?? (CALLBACKS.includes(node.type) ? labelOf(node.parent) : undefined);
    const name = /[\p{L}_$][\p{L}\p{N}_$]*(?=[?!="']?$)/u.exec(label?.text.slice(-200) ?? "")?.[0] ?? "";
    const line = (label ?? node).startPosition.row + 1;
    if (parent?.kind === "value" && parent.line === line && parent.name === name) {
      parent.kind = kind;
      continue;
    }
    let start_line = Math.min(line, node.startPosition.row + 1);
    while (
      start_line > (parent?.line ?? 0) + 1 &&
      line !== definitions.at(-1)?.line &&
      isPreamble(start_line - 1)
    )
      start_line--;
    const end_line = node.endPosition.row + (node.endPosition.column > 0 ? 1 : 0);
    const definition = { name, kind, line, start_line, end_line, parent };
    definitions.push(definition);
    open.push({ definition, end: node.endIndex });
  }
  return definitions;
}

/** The node that names this one. C wraps a name in declarators, and C++ in scopes. */
function labelOf(node: Node | null, depth = 0): Node | undefined {
  for (const field of NAMING_FIELDS) {
    const child = node?.childForFieldName(field);
    if (child) return (depth < MAX_DEPTH && labelOf(child, depth + 1)) || child;
  }
  return undefined;
}

type Runtime = typeof import("web-tree-sitter");
let runtime: Promise<Runtime> | undefined;
const languages = new Map<string, Promise<Language>>();

function loadRuntime(): Promise<Runtime> {
  return (runtime ??= import("web-tree-sitter").then(async (loaded) => {
    await loaded.Parser.init({ locateFile: () => locate("web-tree-sitter/web-tree-sitter.wasm") });
    return loaded;
  }));
}

function loadGrammar(wasm: string): Promise<Language> {
  const language = languages.get(wasm) ?? loadRuntime().then((loaded) => loaded.Language.load(locate(wasm)));
  languages.set(wasm, language);
  return language;
}

/** The build puts each file beside the bundle. Run from source, it is still in its package. */
function locate(wasm: string): string {
  const built = fileURLToPath(new URL(basename(wasm), import.meta.url));
  return existsSync(built) ? built : createRequire(import.meta.url).resolve(wasm);
}

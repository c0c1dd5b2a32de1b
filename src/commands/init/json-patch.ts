import {
  applyEdits,
  createScanner,
  type Edit,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  stripComments,
} from "jsonc-parser";
import { isFields } from "../../harnesses/fields.ts";

/** Parses JSON that may have comments and trailing commas. */
export function parseJsonc(text: string): unknown {
  return getNodeValue(treeOf(text));
}

/**
 * Makes `text` hold `value`, leaving every other byte as it is. jsonc-parser's own `modify` would move or
 * delete the comments next to an edit. A list or a top-level table that is to go stays, empty, if it has a comment.
 */
export function patchJsonc(text: string, value: unknown): string {
  const edits = nextEdits(text, treeOf(text), value);
  return edits ? patchJsonc(applyEdits(text, edits), value) : text;
}

function treeOf(text: string): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (tree && !first) return tree;
  const problem = first ? printParseErrorCode(first.error).replaceAll(/\B[A-Z]/g, " $&") : "no value";
  throw new SyntaxError(
    `${problem.toLowerCase()} on line ${text.slice(0, first?.offset).split("\n").length}`,
  );
}

/** One step from `node` towards `value`, or undefined if they are equal. */
function nextEdits(text: string, node: Node, value: unknown): Edit[] | undefined {
  const children = node.children ?? [];
  if (node.type === "object" && isFields(value)) {
    // Of two properties with one name, the later counts.
    const properties = new Map(children.map((child) => [String(child.children?.[0]?.value), child]));
    for (const [name, property] of properties) {
      const held = property.children?.[1];
      const wanted = Object.hasOwn(value, name) ? value[name] : held && emptiedForComments(text, held);
      const edits = held && wanted !== undefined ? nextEdits(text, held, wanted) : removal(text, property);
      if (edits) return edits;
    }
    const added = Object.keys(value).find((name) => !properties.has(name));
    return added === undefined ? undefined : addition(text, node, `${JSON.stringify(added)}: `, value[added]);
  }
  if (node.type === "array" && Array.isArray(value)) {
    for (const [at, child] of children.entries()) {
      if (at >= value.length) return removal(text, child);
      const edits = nextEdits(text, child, value[at]);
      if (!edits) continue;
      const movedUp = children.slice(at + 1).some((later) => !nextEdits(text, later, value[at]));
      return movedUp ? removal(text, child) : edits;
    }
    return value.length > children.length ? addition(text, node, "", value[children.length]) : undefined;
  }
  if (!node.children && node.value === value) return undefined;
  return [{ offset: node.offset, length: node.length, content: JSON.stringify(value) }];
}

/** What a property's value becomes in place of being removed. People comment out the servers and hooks that they may want again. */
function emptiedForComments(text: string, held: Node): object | undefined {
  const owner = held.parent?.parent;
  const isTopTable = held.type === "object" && !owner?.parent;
  const isEventList = held.type === "array" && !owner?.parent?.parent?.parent;
  const inside = text.slice(held.offset, held.offset + held.length);
  return (isTopTable || isEventList) && stripComments(inside) !== inside ? (isTopTable ? {} : []) : undefined;
}

function addition(text: string, parent: Node, label: string, value: unknown): Edit[] {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", parent.offset) + 1))?.[0] ?? "";
  const entry = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll("\n", newline + outer + unit);
  const closer = parent.offset + parent.length - 1;
  const offset = text.slice(0, closer).trimEnd().length;
  const last = parent.children?.at(-1);
  const trailing = last && commaAfter(text, last) !== undefined;
  const closing = text.slice(offset, closer).includes("\n") || last ? "" : newline + outer;
  return [
    ...(last && !trailing ? [{ offset: last.offset + last.length, length: 0, content: "," }] : []),
    { offset, length: 0, content: entry + (trailing ? "," : "") + closing },
  ];
}

function removal(text: string, node: Node): Edit[] {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous && commaAfter(text, previous));
  const end = node.offset + node.length;
  const before = text.slice(0, node.offset).trimEnd();
  // The line break that ends a comment must stay, unless another follows.
  const guarded = before.includes("//", before.lastIndexOf("\n")) && !/^,?[ \t]*\r?\n/.test(text.slice(end));
  const offset = guarded ? node.offset : before.length;
  const edits = [{ offset, length: end - offset, content: "" }];
  return comma === undefined ? edits : [...edits, { offset: comma, length: 1, content: "" }];
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";

/** As much of a DOM node as is needed to read it. */
interface Node {
  nodeType: number;
  nodeName: string;
  textContent: string | null;
  childNodes: ArrayLike<Node>;
}

const TEXT_NODE = 3;
const BLOCKS =
  /^(?:p|div|h[1-6]|li|[uod]l|d[td]|tr|table|caption|blockquote|section|article|main|header|footer|figure|figcaption|details|summary|hr|br)$/;
const NOT_CONTENT = 'nav, script, style, template, svg, iframe, [hidden], [aria-hidden="true"]';
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

/** Readability takes seconds over a page with more elements, which is a table or a reference, not an article. */
const MOST_ARTICLE_ELEMENTS = 12_000;

/** A page's title and main text: a line for each block or table row, and code as it was laid out. */
export function htmlText(html: string): { title: string; text: string } {
  const { document } = parseHTML(/<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`);
  const title = document.querySelector("title")?.textContent ?? "";
  // What a reader cannot see is not what the page says, and is where orders to a model are hidden.
  for (const element of document.querySelectorAll(`${NOT_CONTENT}, [style], title`)) {
    if (element.matches(`${NOT_CONTENT}, title`) || HIDING_STYLE.test(element.getAttribute("style") ?? ""))
      element.remove();
  }
  if (document.querySelectorAll("*").length > MOST_ARTICLE_ELEMENTS) {
    for (const element of document.querySelectorAll("footer, aside, noscript")) element.remove();
    return { title, text: textOf(document.querySelector("main") ?? document.querySelector("body")) };
  }
  // Highlighters give code classes such as "comment", for which Readability would throw it away.
  for (const block of document.querySelectorAll("pre")) block.textContent = codeOf(block);
  const article = new Readability<Node>(document, { serializer: (node) => node }).parse();
  return { title, text: textOf(article?.content) };
}

function codeOf(node: Node): string {
  if (node.nodeType === TEXT_NODE) return node.textContent ?? "";
  const inner = Array.from(node.childNodes, codeOf).join("");
  return /^(?:br|div)$/i.test(node.nodeName) && !inner.endsWith("\n") ? `${inner}\n` : inner;
}

function textOf(root: Node | null | undefined): string {
  const lines: string[] = [];
  let line = "";
  function endLine(): void {
    const text = line.replaceAll(/\s+/g, " ").trim();
    if (text) lines.push(text);
    line = "";
  }

  function visit(node: Node, inRow: boolean): void {
    const name = node.nodeName.toLowerCase();
    if (node.nodeType === TEXT_NODE) {
      line += node.textContent;
    } else if (name === "pre") {
      endLine();
      lines.push(codeOf(node).trimEnd());
    } else {
      const children = Array.from(node.childNodes);
      const part = (): void => {
        if (!BLOCKS.test(name)) return;
        if (inRow) line += " ";
        else endLine();
      };
      // Without these, 10<sup>6</sup> would read as 106, and two cells as one number.
      if (name === "sup") line += "^";
      if ((name === "td" || name === "th") && line.trim()) line += " | ";
      part();
      const isDataRow = name === "tr" && (node.textContent?.length ?? 0) < 2000;
      for (const child of children) visit(child, inRow || isDataRow);
      part();
    }
  }

  if (root) visit(root, false);
  endLine();
  return lines.join("\n");
}

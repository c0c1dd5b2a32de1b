/** A paragraph, a list item or a block of code, with what introduces it. */
export interface Block {
  /** Counted from 1. */
  line: number;
  /** Prose is on one line, however it was wrapped. */
  text: string;
  isCode: boolean;
  /** The nearest heading, then any line that ends in a colon and any list items above it, outermost first. */
  leads: string[];
}

const FENCE = /^\s*(?:```|~~~)/;
const ITEM = /^(\s*)(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?(.*)/;

/** Comments and front matter are left out. */
export function blocksOf(markdown: string): Block[] {
  const blank = (text: string): string => text.replaceAll(/[^\n]/g, "");
  const lines = markdown
    .replace(/^---\n[^]*?\n---\n/, blank)
    .replaceAll(/<!--[^]*?(?:-->|$)/g, blank)
    .split("\n");
  const blocks: Block[] = [];
  let heading = "";
  let intro: Block | undefined;
  let parents: { indent: number; block: Block }[] = [];
  let open: Block | undefined;
  const start = (at: number, text: string, isCode = false): Block => {
    const above = [intro, ...parents.map(({ block }) => block)].map((block) => block?.text ?? "");
    const leads = [heading, ...above.filter((lead, depth) => depth > 0 || /(?::\W{0,2}|\*\*)$/.test(lead))];
    const block = { line: at + 1, text, isCode, leads };
    blocks.push(block);
    return block;
  };

  for (const [at, raw] of lines.entries()) {
    const line = open?.isCode ? raw : raw.replace(/^\s*> ?/, "");
    const [, indent, item] = ITEM.exec(line) ?? [];
    if (FENCE.test(line)) open = open?.isCode ? undefined : start(at, "", true);
    else if (open?.isCode) open.text += `${line.trim()}\n`;
    else if (line.trim() === "") open = undefined;
    else if (/^#{1,6} /.test(line))
      [heading, intro, parents, open] = [line.replace(/^#+ /, ""), undefined, [], undefined];
    else if (indent !== undefined && item !== undefined) {
      parents = parents.filter((parent) => parent.indent < indent.length).slice(0, 8);
      open = start(at, item.trim());
      parents.push({ indent: indent.length, block: open });
    } else if (line.startsWith("|")) open = undefined;
    // A line with no mark of its own goes on from the last, unless that ended a sentence or a label.
    else if (open && !(/^\S/.test(line) && /^[A-Z*]/.test(line) && /[.!:*`]$/.test(open.text.slice(-1))))
      open.text += ` ${line.trim()}`;
    else {
      if (/^\S/.test(line)) [intro, parents] = [undefined, []];
      open = start(at, line.trim());
      if (parents.length === 0) intro = open;
    }
  }
  return blocks;
}

/** A full stop inside code ends nothing. */
export function splitSentences(text: string): string[] {
  const sentences = [""];
  for (const [at, part] of text.split(/(`[^`]*`)/).entries()) {
    const [first = "", ...rest] =
      at % 2 ? [part] : part.split(/(?<=[.!?]\*{0,2})(?<!\b(?:e\.g|i\.e|vs|etc)\.|\s\.)\s+(?![a-z])/);
    sentences.push(`${sentences.pop()}${first}`, ...rest);
  }
  return sentences.filter(Boolean);
}

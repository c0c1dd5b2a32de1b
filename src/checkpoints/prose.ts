import { maskSecrets } from "../secrets/mask.ts";
import { clip, flatten } from "../text.ts";

/** No sentence that anyone writes is longer, and the cap keeps every pattern's cost bounded. */
const LONGEST_SENTENCE = 600;

/** Conclusions stand at the start or the end of a message. */
const ENDS = 20_000;

export interface Sentence {
  text: string;
  /** The heading, or the line ending in a colon, that introduces the list holding this sentence. */
  lead: string;
}

const FENCE = /^\s*(```|~~~)/;
const LIST_MARK = /^(?:[-*+•]|\d{1,3}[.)])\s+/;

/** What a Markdown message says in its own voice: code blocks, block quotes and emphasis are left out. */
export function sentencesOf(message: string): Sentence[] {
  const sentences: Sentence[] = [];
  let fenced = false;
  let lead = "";
  const kept = message.length > 2 * ENDS ? `${message.slice(0, ENDS)}\n${message.slice(-ENDS)}` : message;
  for (const raw of kept.split(/\r\n|[\r\n]/)) {
    if (FENCE.test(raw)) {
      fenced = !fenced;
      lead = "";
      continue;
    }
    const line = flatten(raw.replaceAll(/\*\*|__/g, "").replaceAll("’", "'"));
    if (fenced || line === "" || line.startsWith(">")) continue;
    const listed = LIST_MARK.test(line);
    const bare = line.replace(LIST_MARK, "").replace(/^#{1,6} /, "");
    for (const text of bare.split(
      /(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.|\.\.)\s(?=[^a-z]|(?:all|tests|the)\b)/,
    )) {
      sentences.push({ text: text.slice(0, LONGEST_SENTENCE), lead: listed ? lead : "" });
    }
    if (!listed)
      lead =
        /^#|:$|^\*\*.*\*\*$/.test(raw.trim()) || line.endsWith(":") ? (sentences.at(-1)?.text ?? "") : "";
  }
  return sentences;
}

/** One line of at most `most` characters, for quoting. Masking comes first, as a cut could disguise a secret. */
export function brief(text: string, most = 120): string {
  return clip(flatten(maskSecrets(text.slice(0, most + 4000))), most);
}

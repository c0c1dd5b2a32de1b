import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../src/hash.ts";
import { fakeAnthropic, textOf } from "./anthropic.ts";

export interface Exchange {
  /** `<hash of the case>-<hash of the request>`, so it tells nothing of a label, and a changed prompt is asked anew. */
  key: string;
  system: string;
  prompt: string;
  /** Of the system prompt and the messages. */
  bytes: number;
  /** Absent while nobody has answered. */
  answer: string | undefined;
}

/** What differs between runs of one request: fence tags and scratch folders. */
const VOLATILE = /(?<=<\/?[\w.-]+-)[0-9a-f]{12}(?=>)|(?<=backsight-test-)\w{6}/g;
/** Many readers of files cut a line at 2,000 characters. */
const LONG_LINE = /^(?=.{2000})(?:.{1,1900} |.{1900})/gm;

/**
 * A provider on loopback that lets a model with no API answer an eval. It replays `<folder>/<key>.answer.txt`, or else
 * saves `<key>.request.txt` and declines. Run the eval, have the requests answered, and repeat until none is left:
 * each run gets one follow-up further. `stable` removes whatever else varies between runs, for the key alone.
 */
export async function standIn(folder: string, { stable = (text: string) => text } = {}) {
  mkdirSync(folder, { recursive: true });
  const unanswered = new Set<string>();
  let current = { name: "", exchanges: [] as Exchange[] };

  const server = await fakeAnthropic(({ body, system, prompt }) => {
    const text = render(body);
    const stem = `${sha256(current.name).slice(0, 6)}-${sha256(stable(text.replace(VOLATILE, ""))).slice(0, 10)}`;
    // Passes that send the same words are separate votes, and each needs an answer of its own.
    const repeats = current.exchanges.filter(({ key }) => key.startsWith(stem)).length;
    const key = repeats > 0 ? `${stem}-${repeats + 1}` : stem;
    const [requestFile, answerFile] = ["request", "answer"].map((part) => join(folder, `${key}.${part}.txt`));
    const answer = existsSync(answerFile) ? readFileSync(answerFile, "utf8") : undefined;
    current.exchanges.push({ key, system, prompt, bytes: Buffer.byteLength(system + prompt), answer });
    if (answer !== undefined) return { text: answer };
    writeFileSync(requestFile, wrap(text));
    unanswered.add(requestFile);
    return { text: "", stop: "refusal", details: { explanation: `${key} has no answer yet` } };
  });

  return {
    env: { ...server.env, BACKSIGHT_MODEL: "anthropic:claude-stand-in" },
    /** The request files of this run that wait for an answer. */
    unanswered,
    /**
     * Runs one case; cases must take turns. While any of its requests waits, it is `pending` and has no `result`,
     * since whatever the product made of a missing answer means nothing.
     */
    async run<T>(name: string, work: () => Promise<T>) {
      const exchanges: Exchange[] = [];
      current = { name, exchanges };
      const [ending] = await Promise.allSettled([work()]);
      server.requests.length = 0;
      if (exchanges.some(({ answer }) => answer === undefined)) return { pending: true as const, exchanges };
      if (ending.status === "rejected") throw ending.reason;
      return { pending: false as const, exchanges, result: ending.value };
    },
    [Symbol.asyncDispose]: server[Symbol.asyncDispose],
  };
}

function render({ system = "", messages, output_config }): string {
  const schema = output_config?.format?.schema;
  const sections = [
    ["SYSTEM", textOf(system)],
    ...messages.map(({ role, content }) => [role.toUpperCase(), textOf(content)]),
    ...(schema
      ? [["ANSWER WITH JSON OF THIS SCHEMA, AND NOTHING ELSE", JSON.stringify(schema, null, 1)]]
      : []),
  ];
  return sections.map(([title, text]) => `======== ${title} ========\n${text}\n`).join("\n");
}

function wrap(text: string): string {
  const wrapped = text.replace(LONG_LINE, "$&\n");
  return wrapped === text ? text : wrap(wrapped);
}

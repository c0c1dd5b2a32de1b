import { createInterface, type Interface } from "node:readline";

export interface Questions {
  /** True for yes. Undefined if input has ended, so that there is nobody to ask. */
  confirm(question: string): Promise<boolean | undefined>;
  close(): void;
}

/** Asks on `output` and reads a line of stdin for each answer. Anything but yes is no. */
export function createQuestions(signal: AbortSignal, output: NodeJS.WriteStream = process.stdout): Questions {
  let reader: Interface | undefined;
  let lines: AsyncIterator<string> | undefined;
  return {
    async confirm(question) {
      output.write(`${question} [y/N] `);
      reader ??= createInterface({ input: process.stdin, terminal: false, signal });
      // One iterator for all questions keeps the answers that a pipe delivers early.
      lines ??= reader[Symbol.asyncIterator]();
      const line = await lines.next();
      if (line.done || !process.stdin.isTTY) output.write("\n");
      signal.throwIfAborted();
      return line.done ? undefined : /^y(?:es)?$/i.test(line.value.trim());
    },
    close: () => reader?.close(),
  };
}

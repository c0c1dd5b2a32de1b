import { CONTINUE_OPENING } from "../answers.ts";
import { type Fields, fieldsOf, stringOf } from "../fields.ts";
import type { TranscriptFormat } from "../harness.ts";
import type { StepList } from "../step-list.ts";
import { database, findSibling } from "./database.ts";
import { readResult, tools } from "./tools.ts";

const isHeader = (record: Fields): boolean => "opencodeSession" in record;

export const format: TranscriptFormat = {
  wrote: isHeader,
  isHeader,
  sessionsOf: (record) => [record["opencodeSession"]],
  modelOf: (record) => fieldsOf(record["message"])["modelID"],
  createReader,
  database,
  findSessions: async () => [],
  findSubagent: async (parent, agentId) => findSibling(parent, agentId),
};

function createReader(list: StepList): (record: Fields) => void {
  let cwd: string | undefined;
  let current: unknown;
  let called = false;

  function user({ text, synthetic, ignored }: Fields): void {
    if (ignored) return;
    if (!synthetic) list.say("user", stringOf(text));
    // The model never saw an objection to a reply that went on to a call.
    else if (stringOf(text).startsWith(CONTINUE_OPENING) && !called) list.say("hook", stringOf(text));
  }

  function call({ callID, tool, state }: Fields): void {
    called = true;
    const { status, input, output, ...rest } = fieldsOf(state);
    const step = list.add(stringOf(callID), tools.readAction(stringOf(tool), input, cwd));
    if (status !== "completed" && status !== "error") return;
    list.settle(step, readResult(step, { ...rest, output: withoutOurWords(stringOf(output)) }));
  }

  return (record) => {
    const [message, part] = [fieldsOf(record["message"]), fieldsOf(record["part"])];
    if (isHeader(record)) cwd = stringOf(record["directory"]) || undefined;
    else if (message["role"] === "user") user(part);
    else if (message["summary"] !== true) {
      if (message["id"] !== current) {
        list.startBatch();
        [current, called] = [message["id"], false];
      }
      if (part["type"] === "tool") call(part);
      else list.say("assistant", stringOf(part["text"]));
    }
  };
}

function withoutOurWords(output: string): string {
  const start = output.endsWith("\n</backsight>") ? output.lastIndexOf("\n\n<backsight>\n") : -1;
  return start < 0 ? output : output.slice(0, start);
}

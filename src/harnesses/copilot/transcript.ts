import { basename, join } from "node:path";
import { CONTINUE_OPENING } from "../answers.ts";
import { type Fields, fieldsOf, isFields, listOf, numberOf, stringOf } from "../fields.ts";
import type { TranscriptFormat } from "../harness.ts";
import { namesIn, startedIn } from "../session-files.ts";
import { exited, StepList } from "../step-list.ts";
import { FINISH_TOOL, readResult, tools } from "./tools.ts";

const FILE = "events.jsonl";

const isHeader = (record: Fields): boolean => record["type"] === "session.start";
const folderIn = (record: Fields): string => stringOf(fieldsOf(fieldsOf(record["data"])["context"])["cwd"]);

export const format: TranscriptFormat = {
  wrote: ({ type, data }) => isFields(data) && /^(?:session|user|assistant|tool)\./.test(stringOf(type)),
  isHeader,
  sessionsOf: (record) => (isHeader(record) ? [fieldsOf(record["data"])["sessionId"]] : []),
  modelOf(record, agentId = "") {
    const { model, newModel, selectedModel } = fieldsOf(record["data"]);
    return stringOf(record["agentId"]) === agentId ? (model ?? newModel ?? selectedModel) : undefined;
  },
  createReader,

  async findSessions(root, folder, signal) {
    const sessions = join(folder, "session-state");
    const paths = (await namesIn(sessions)).map((name) => join(sessions, name, FILE));
    return startedIn(root, paths, folderIn, signal);
  },

  findSubagent: async (parent) => (basename(parent) === FILE ? parent : undefined),
};

/** Subagents write into their parent's file. `list` gets the steps of `agentId`, and each other agent's go to its call. */
function createReader(list: StepList, agentId = ""): (record: Fields) => void {
  const lists = new Map([[agentId, list]]);
  let cwd: string | undefined;

  return (record) => {
    const [agent, data] = [stringOf(record["agentId"]), fieldsOf(record["data"])];
    const own = lists.get(agent) ?? new StepList();
    lists.set(agent, own);
    own.time = list.time;
    switch (stringOf(record["type"])) {
      case "session.start":
      case "session.resume":
      case "session.context_changed":
        cwd = folderIn(record) || stringOf(data["cwd"]) || cwd;
        return;
      case "user.message":
        return prompted(own, data);
      case "assistant.message":
        return replied(own, data, cwd);
      case "tool.execution_complete":
        return settle(own, data);
      case "system.notification":
        return jobEnded(own, fieldsOf(data["kind"]));
      case "abort":
        if (!agent) own.say("user", "[Interrupted]", { interrupts: true });
        return;
      case "subagent.started":
        for (const parent of lists.values()) {
          const call = parent.find(stringOf(data["toolCallId"]));
          if (call) Object.assign(call, { agentId: agent, steps: own.steps });
        }
    }
  };
}

function prompted(list: StepList, { content, source, isAutopilotContinuation }: Fields): void {
  const text = stringOf(content);
  // A skill's text, and autopilot's "go on", are not the user's words.
  if (isAutopilotContinuation === true || stringOf(source).startsWith("skill")) return;
  list.say(text.startsWith(CONTINUE_OPENING) ? "hook" : "user", text);
}

function replied(list: StepList, { content, toolRequests }: Fields, cwd: string | undefined): void {
  list.startBatch();
  list.say("assistant", stringOf(content));
  for (const { toolCallId, name, arguments: input } of listOf(toolRequests).map(fieldsOf)) {
    const action = tools.readAction(stringOf(name), input, cwd);
    if (name === FINISH_TOOL) list.say("assistant", stringOf(action.input["summary"]));
    else list.add(stringOf(toolCallId), action);
  }
}

function settle(list: StepList, { toolCallId, success, result, error }: Fields): void {
  const call = list.find(stringOf(toolCallId));
  const { code, message } = fieldsOf(error);
  if (!call) {
    // We refused the call that would have ended the turn.
    if (stringOf(message).includes(CONTINUE_OPENING)) list.say("hook", stringOf(message));
    return;
  }
  if (success === false) {
    const status = code === "denied" || code === "rejected" ? "denied" : "failed";
    return list.settle(call, { status, output: stringOf(message) });
  }
  const { content } = fieldsOf(result);
  // VS Code keeps no output, so only a hook knows how a command ended.
  if (content === undefined && call.changes.length === 0) return;
  list.settle(call, readResult(call, withoutHookContext(stringOf(content))));
}

function jobEnded(list: StepList, { shellId, exitCode }: Fields): void {
  const [start, code] = [list.job(stringOf(shellId)), numberOf(exitCode)];
  if (!start) return;
  const notice = list.notice(`notice-${start.id}`, start);
  list.settle(notice, code === undefined ? { status: "unknown", output: "" } : exited(code, ""));
}

function withoutHookContext(text: string): string {
  return (
    text.split(/\n\nTool "[^"\n]+" succeeded\. Additional guidance from postToolUse hooks:\n/, 1)[0] ?? ""
  );
}

import type { Environment } from "../settings/setting.ts";
import type { Fields } from "./fields.ts";
import type { Setup } from "./setup.ts";
import type { StepList } from "./step-list.ts";
import type { Action, CallResult } from "./steps.ts";

/** All that Backsight knows of one coding agent. No code outside its folder knows its tools or formats. */
export interface Harness {
  /** As the command line and the hook tools' `harness` argument spell it. */
  id: string;
  name: string;
  /** Another name that the command line takes for it. */
  alias?: string;
  /** Matches its `id`, and the names that its vendor's MCP clients give. */
  clients: RegExp;
  /** Whose models it runs unless it is told otherwise, as `models/labs.ts` spells it. Absent if it has no usual lab. */
  lab?: string;
  /** Its names for our events. The first of each type is the one that `init` hooks. */
  events: Readonly<Record<string, HookEvent["type"]>>;
  /** Reads a hook's payload, which fired as the event `name`. */
  decode: (name: string, payload: Fields) => HookEvent | undefined;
  /** For a harness that also runs Claude Code's hook entries: whether such an entry got this payload from it. */
  sent?: (payload: Fields, env: Environment) => boolean;
  /** The hook's answer. With nothing to say it is `{}`, since an explicit "allow" would skip the user's own rules. */
  encode(event: HookEvent, advice: Advice): Fields;
  /** A line that `backsight hook` prints ahead of the answer. */
  preface?: (answer: Fields, env: Environment) => Fields | undefined;
  /** Whether the model hears what a hook says before a call that goes ahead. If not, it is told afterwards. */
  hearsBeforeCalls: boolean;
  /** It shows the user a notice only when a turn ends, so earlier ones are kept until then. */
  noticesOnlyAtStop?: boolean;
  /** Gives a call that is about to run its own folder, where the hook may leave that to the transcript. */
  locate?: (call: HookCall, transcript: string) => Promise<HookCall>;
  /** A session's transcript, for the events that name none. */
  transcriptOf?: (sessionId: string, env: Environment) => string | undefined;
  /** Where it keeps the user's settings and transcripts. */
  folder(env: Environment): string;
  /** Matches the paths of the notes that it asks the agent to rewrite and delete. */
  scratch: RegExp;
  /** Variables that it gives alike to the agent's shell and to us. */
  variables: readonly string[];
  loadSetup: () => Promise<Setup>;
  loadTranscriptFormat?: () => Promise<TranscriptFormat>;
}

/** Where an event comes from. */
export interface EventSource {
  /** The harness's name for the event. */
  name: string;
  sessionId: string;
  /** Set inside a subagent. */
  agentId?: string | undefined;
  cwd?: string | undefined;
  transcript?: string | undefined;
  /** The model that the agent is using, as the harness names it. */
  model?: string | undefined;
  /** A time or a turn's id, the same for every hook entry that gets this event. */
  stamp?: string | undefined;
}

export interface HookCall {
  /** Empty if the hook was given none. */
  id: string;
  action: Action;
}

export interface FinishedCall extends HookCall {
  result: CallResult;
}

export interface PromptEvent extends EventSource {
  type: "prompt";
  text: string;
}

export interface BeforeEvent extends EventSource {
  type: "before";
  call: HookCall;
  /** Whether a question would reach the user, in a harness where that differs by call. */
  canAsk?: boolean;
}

export interface AfterEvent extends EventSource {
  type: "after";
  /** Calls that the model made in one reply. */
  calls: FinishedCall[];
  /** The model does not hear this hook, so it is told after its next call. */
  unheard?: boolean;
}

export interface StopEvent extends EventSource {
  type: "stop";
  message: string;
  /** `message` is all that the agent said in the turn, and not only its last reply. */
  wholeTurn?: boolean;
  /** The hook is not given the message. It ends the transcript or, with none, came in an event of its own. */
  lacksMessage?: boolean;
  /** This is that event: it gives a reply, and the turn may go on. */
  replyOnly?: boolean;
  /** A call may yet follow the message. The answer is what a stop would be told, and nothing is recorded. */
  tentative?: boolean;
  /** A hook has already kept this turn going. */
  continued: boolean;
}

export type HookEvent = PromptEvent | BeforeEvent | AfterEvent | StopEvent;

/** The tool that serves each event, under whose name the event is recorded whichever door it came by. */
export const HOOK_TOOLS: Record<HookEvent["type"], string> = {
  prompt: "surface",
  before: "checkpoint_action",
  after: "checkpoint_batch",
  stop: "checkpoint_turn",
};

/** What we have to say at an event. */
export interface Advice {
  /** For the model. At a stop, this keeps the turn going. */
  tell?: string | undefined;
  /** Stops a call before it runs. `question` is for the user, where the harness can ask. Without one, the call is refused. */
  hold?: { reason: string; question?: string | undefined } | undefined;
  /** For the user alone. */
  notice?: string | undefined;
}

/** How to read a harness's transcripts. */
export interface TranscriptFormat {
  /** Whether this harness wrote the record. If several say so, the one that is listed last did. */
  wrote(record: Fields): boolean;
  /** Whether the file's first record is needed to read its tail. */
  isHeader(record: Fields): boolean;
  /** The sessions that a record says it belongs to. */
  sessionsOf(record: Fields): unknown[];
  /** The agent's model, if the record names it. */
  modelOf?(record: Fields, agentId?: string): unknown;
  /** Returns a function that adds the steps in one record to `list`. `agentId` picks a subagent from a shared file. */
  createReader(list: StepList, agentId?: string): (record: Fields) => void;
  /** The files of the sessions that were started in `root` or below it, without their subagents'. */
  findSessions(root: string, folder: string, signal?: AbortSignal, env?: Environment): Promise<string[]>;
  /** The transcript of a subagent of the session that `parent` records. */
  findSubagent(parent: string, agentId: string): Promise<string | undefined>;
  /** Set if its sessions are rows, and not files. */
  database?: SessionDatabase;
}

/** Sessions in a database, each with an address that stands in for a path. */
export interface SessionDatabase {
  /** The sessions that were started in `root` or below it, without their subagents'. */
  find(root: string, env: Environment): { path: string; modified: Date }[];
  /** A session's records. Undefined if `path` is no such address. */
  open(path: string): Fields[] | undefined;
}

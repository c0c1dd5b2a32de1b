// The parts of opencode's plugin API that our plugin uses.

export interface MessageInfo {
  id: string;
  sessionID: string;
  role: string;
  /** A reply that compacts the conversation. */
  summary?: unknown;
  error?: unknown;
  agent?: string;
  model?: { providerID: string; modelID: string; variant?: string };
  variant?: string;
  system?: string;
  format?: unknown;
  tools?: unknown;
}

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  /** Hidden from the user. */
  synthetic?: boolean;
  /** Hidden from the model. */
  ignored?: boolean;
  /** On an objection of ours, the id of the reply that it is about. */
  metadata?: { backsight?: string };
  tool?: string;
  callID?: string;
  state?: { status: string; input?: unknown; error?: string };
}

export interface Reply {
  info: MessageInfo;
  parts: Part[];
}

interface Call {
  tool: string;
  sessionID: string;
  callID: string;
  args?: unknown;
}

interface Result {
  output?: string;
  metadata?: { exit?: unknown; exists?: unknown; sessionId?: unknown };
  content?: { type: string; text?: string }[];
}

interface Event {
  type: string;
  properties?: { sessionID?: string; info?: MessageInfo; part?: Part };
}

type Hook<Input, Output> = (input: Input, output: Output) => Promise<void>;

export interface Hooks {
  "chat.message": Hook<{ sessionID: string }, { message: MessageInfo; parts: Part[] }>;
  "tool.execute.before": Hook<Call, { args: unknown }>;
  "tool.execute.after": Hook<Call, Result | undefined>;
  "experimental.text.complete": Hook<{ sessionID: string; messageID: string }, { text: string }>;
  "experimental.chat.messages.transform": Hook<unknown, { messages: Reply[] }>;
  event: (input: { event: Event }) => Promise<void>;
  dispose: () => Promise<unknown>;
}

interface Request {
  path: { id: string };
  body?: object;
}

/** What a plugin is given. */
export interface Host {
  client: Client;
  directory: string;
}

interface Client {
  session: {
    get(request: Request): Promise<{ data?: { parentID?: string } }>;
    prompt(request: Request): Promise<unknown>;
    promptAsync(request: Request): Promise<unknown>;
  };
  tui: { showToast(request: { body: object }): Promise<unknown> };
}

import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  McpServer,
  PROTOCOL_VERSION_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import {
  declaresTasksExtension,
  type TaskStore,
  TasksExtension,
} from "@modelcontextprotocol/server/ext/tasks";
import type { Origin } from "../app/call.ts";
import type { Entry } from "../app/entry.ts";
import type { Invocation } from "../app/invoke.ts";
import type { Arguments } from "../app/tool.ts";
import { ClientTimeout, messageOf } from "../errors.ts";
import { VERSION } from "../installation.ts";
import { isTable } from "../json.ts";
import { log } from "../log.ts";
import type { McpRequest, Trace } from "../store/records.ts";
import { clip } from "../text.ts";
import { instructionsFor } from "./instructions.ts";
import { toToolResult } from "./result.ts";
import { refusalOf } from "./size-limit.ts";
import { isTimeout } from "./timeouts.ts";

/** Clients drop a call that stays silent for long, and one model pass can take minutes. */
const HEARTBEAT_MS = 10_000;

export interface Offer {
  listed: readonly Entry[];
  callable: readonly Entry[];
  run(name: string, args: Arguments, origin: Origin): Promise<Invocation>;
  tasks: TaskStore;
}

/** Uses the SDK's low-level server, so that bad input is ours to class and record, and a tool can be unlisted. */
export function createMcpServer(offer: Offer): Server {
  const tasks = new TasksExtension(offer.tasks);
  const { server } = new McpServer(
    { name: "backsight", title: "Backsight", version: VERSION },
    { instructions: instructionsFor(offer.listed), extensions: [tasks] },
  );
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", () => ({ tools: offer.listed.map(({ listing }) => listing) }));
  server.setRequestHandler("tools/call", async ({ params }, context): Promise<CallToolResult> => {
    const { mcpReq } = context;
    if (!offer.callable.some(({ name }) => name === params.name))
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `There is no tool named ${clip(params.name, 100)}.`,
      );
    const progress = progressOf(mcpReq);
    const heartbeat = progress && setInterval(progress, HEARTBEAT_MS, "Still working");
    const started = performance.now();
    const controller = new AbortController();
    const abort = (): void =>
      controller.abort(
        isTimeout(mcpReq.signal.reason, performance.now() - started) ? new ClientTimeout() : undefined,
      );
    if (mcpReq.signal.aborted) abort();
    mcpReq.signal.addEventListener("abort", abort);
    const takesTasks = declaresTasksExtension(context);
    const origin = {
      signal: controller.signal,
      progress,
      takesTasks,
      client: clientOf(mcpReq, server),
      trace: traceOf(mcpReq),
      request: requestOf(mcpReq, server),
      refusal: refusalOf(mcpReq._meta),
    };
    const invocation = await offer.run(params.name, params.arguments ?? {}, origin);
    clearInterval(heartbeat);
    const job = takesTasks && invocation.ok && invocation.job;
    return job ? tasks.create(context, { context: { job } }) : toToolResult(invocation);
  });
  return server;
}

type Request = ServerContext["mcpReq"];

function progressOf({ _meta, notify, signal }: Request): Origin["progress"] {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (message) => {
    if (signal.aborted) return;
    notify({
      method: "notifications/progress",
      params: { progressToken, progress: ++progress, message },
    }).catch((error: unknown) => log.debug(`Progress was not delivered: ${messageOf(error)}`));
  };
}

/** New revisions name the client in each request, and old ones once, at the start. */
function clientOf({ envelope }: Request, server: Server): string | undefined {
  const keys: Record<string, unknown> = { ...envelope };
  const info = keys[CLIENT_INFO_META_KEY];
  return isTable(info) && typeof info["name"] === "string" ? info["name"] : server.getClientVersion()?.name;
}

function requestOf({ id, envelope }: Request, server: Server): McpRequest {
  const keys: Record<string, unknown> = { ...envelope };
  const named = keys[PROTOCOL_VERSION_META_KEY];
  return {
    id: String(id),
    protocolVersion: typeof named === "string" ? named : server.getNegotiatedProtocolVersion(),
  };
}

function traceOf({ _meta }: Request): Trace | undefined {
  const { traceparent, tracestate } = _meta ?? {};
  if (
    typeof traceparent !== "string" ||
    !/^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/.test(traceparent)
  ) {
    return undefined;
  }
  return {
    traceparent,
    tracestate: typeof tracestate === "string" && tracestate.length <= 512 ? tracestate : undefined,
  };
}

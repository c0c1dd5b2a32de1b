import { setMaxListeners } from "node:events";
import { pipeline, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Origin } from "../app/call.ts";
import { type Entry, selectEntries } from "../app/entry.ts";
import type { Invocation } from "../app/invoke.ts";
import type { Runtime } from "../app/runtime.ts";
import type { Arguments, Tool } from "../app/tool.ts";
import { log } from "../log.ts";
import { createMcpServer, type Offer } from "./mcp.ts";
import { limitSize } from "./size-limit.ts";
import { createTaskStore } from "./tasks.ts";

/** How long cancelled calls, and then the services, each get to finish before the process leaves anyway. */
const GRACE_MS = 1500;

/** Serves MCP on stdio until stdin closes or a signal arrives, and then ends the process. */
export function serve(
  runtime: Runtime,
  entries: readonly Entry[],
  loadTools: () => Promise<readonly Tool[]>,
): void {
  const running = new Set<Promise<Invocation>>();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let loading: Promise<[typeof import("../app/dispatch.ts"), readonly Tool[]]> | undefined;

  async function run(name: string, args: Arguments, origin: Origin): Promise<Invocation> {
    const [{ dispatch }, tools] = await (loading ??= Promise.all([
      import("../app/dispatch.ts"),
      loadTools(),
    ]));
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool) throw new Error(`${name} is listed but not declared. Build Backsight again.`);
    return dispatch(tool, args, runtime, { ...origin, closing: closing.signal });
  }

  const offer: Offer = {
    ...selectEntries(entries, runtime),
    tasks: createTaskStore(runtime, loadTools),
    run(...call) {
      const invocation = run(...call).finally(() => running.delete(invocation));
      running.add(invocation);
      return invocation;
    },
  };

  async function stop(): Promise<void> {
    if (closing.signal.aborted) return;
    closing.abort();
    await connection.close();
    await Promise.race([Promise.allSettled(running), sleep(GRACE_MS)]);
    await Promise.race([runtime.close(), sleep(GRACE_MS)]);
    process.exit(0);
  }

  // The transport closes itself at the end of stdin and on a broken pipe.
  class Transport extends StdioServerTransport {
    override async close(): Promise<void> {
      await super.close();
      void stop();
    }
  }

  const onerror = (error: Error): void => log.warn(error.message.slice(0, 300));
  const input = limitSize((message) => void transport.send(message).catch(onerror));
  const transport = new Transport(input, claimStdout(), { maxBufferSize: Infinity });
  const connection = serveStdio(() => createMcpServer(offer), { transport, onerror });
  // An error of stdin reaches the transport through `input`.
  pipeline(process.stdin, input, () => {});
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => void stop());
}

/** Returns the only way left to write to stdout. Whatever else prints there goes to stderr. */
function claimStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const protocol = new Writable({
    decodeStrings: false,
    write: (chunk: string, encoding, done) => void write(chunk, encoding, done),
  });
  // Each reply that waits for a slow client listens, and Node would warn of a leak past ten.
  protocol.setMaxListeners(0);
  // A failed write reaches the transport through its callback; unheard, the same error would crash us.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  return protocol;
}

import { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { log } from "../log.ts";
import { selectTools } from "../tools/catalog.ts";
import { type Invocation, invoke } from "../tools/invoke.ts";
import type { Runtime } from "../tools/runtime.ts";
import type { Tool } from "../tools/tool.ts";
import { createMcpServer, type Offer } from "./mcp.ts";

/** How long cancelled calls, and then the services, each get to finish before the process leaves anyway. */
const GRACE_MS = 1500;

/** Serves MCP on stdio until stdin closes or a signal arrives, and then ends the process. */
export function serve(runtime: Runtime, tools: readonly Tool[], describe: Offer["describe"]): void {
  const selected = selectTools(tools, runtime.settings);
  const running = new Set<Promise<Invocation>>();
  const offer: Offer = {
    listed: selected.filter((tool) => tool.available?.(runtime) ?? true),
    callable: tools.filter((tool) => selected.includes(tool) || tool.failOpen !== undefined),
    describe,
    run(tool, args, origin) {
      const invocation = invoke(tool, args, runtime, origin).finally(() => running.delete(invocation));
      running.add(invocation);
      return invocation;
    },
  };

  let stopping = false;
  async function stop(): Promise<void> {
    if (stopping) return;
    stopping = true;
    await connection.close();
    await Promise.race([Promise.allSettled(running), sleep(GRACE_MS)]);
    await Promise.race([runtime.close(), sleep(GRACE_MS)]);
    process.exit(0);
  }

  // The transport closes itself at the end of stdin, on a broken pipe and on an oversized message.
  class Transport extends StdioServerTransport {
    override async close(): Promise<void> {
      await super.close();
      void stop();
    }
  }

  const connection = serveStdio(() => createMcpServer(offer), {
    transport: new Transport(process.stdin, claimStdout()),
    onerror: (error) => log.warn(error.message.slice(0, 300)),
  });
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
  // A failed write reaches the transport through its callback; unheard, the same error would crash us.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  return protocol;
}

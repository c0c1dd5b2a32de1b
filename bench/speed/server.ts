import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { judgement } from "../../testbed/model-script.ts";
import { megabytesOf } from "../../testbed/processes.ts";
import { CLI, connect, sandbox } from "../../testbed/product.ts";
import { type Figure, median, race, ratio } from "../report.ts";

const line = (message: object): string => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const HELLO = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "bench", version: "1" },
};

/** Milliseconds from spawning the server to its list of tools, with the handshake that a client makes. */
async function spawnToList(box: ReturnType<typeof sandbox>): Promise<number> {
  const start = performance.now();
  const child = spawn(process.execPath, [CLI], { env: box.env, cwd: box.cwd });
  const replies = createInterface(child.stdout);
  child.stdin.write(line({ id: 0, method: "initialize", params: HELLO }));
  await once(replies, "line");
  child.stdin.write(line({ method: "notifications/initialized" }) + line({ id: 1, method: "tools/list" }));
  const [reply] = await once(replies, "line");
  const ms = performance.now() - start;
  child.stdin.end();
  await once(child, "exit");
  if (!JSON.parse(reply).result.tools.length) throw new Error("The server listed no tools.");
  return ms;
}

export default async function* (): AsyncGenerator<Figure> {
  using box = sandbox();
  box.write({ "empty.cjs": "" });
  const server: number[] = [];
  const empty: number[] = [];
  for (let round = 0; round < 25; round++) {
    server.push(await spawnToList(box));
    const start = performance.now();
    await once(spawn(process.execPath, [box.join("empty.cjs")], { env: box.env }), "exit");
    empty.push(performance.now() - start);
  }
  yield ratio("spawn to tools/list, against an empty Node script", median(server), median(empty), {
    atMost: 3,
  });

  await using api = await fakeAnthropic(() => ({
    json: judgement("supported"),
    delayMs: 500,
  }));
  await using idle = await connect({ env: api.env });
  await idle.client.listTools();
  await sleep(1000);
  yield { name: "resident memory when idle", value: megabytesOf(idle.pid), unit: " MB", atMost: 100 };

  const verify = (passes: number) => () => idle.call("verify", { claim: "Water is wet.", passes });
  const { one, three } = await race({ one: verify(1), three: verify(3) }, { rounds: 5, warmup: 1 });
  yield ratio("three passes, against one, on a slow provider", three, one, { atMost: 1.2 });
}

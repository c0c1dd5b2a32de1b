// Agents whose Backsight processes can be killed in the middle of any request.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { CLI } from "../../testbed/product.ts";

export const DEATHS = {
  process: (child) => child.kill("SIGKILL"),
  group(child) {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
  },
  hangUp: (child) => child.stdin.end(),
};

const TOOLS = { PreToolUse: "checkpoint_action", PostToolBatch: "checkpoint_batch", Stop: "checkpoint_turn" };

function start(box, cwd, args) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: box.env, detached: true });
  child.stdin.on("error", () => {});
  child.stderr.on("data", (chunk) => box.logged.push(String(chunk)));
  return child;
}

/** Gives what `work` does, and has `child` die meanwhile if there is a `death`. */
async function risking(child, death, work) {
  const timer = death && setTimeout(() => DEATHS[death.how](child), death.afterMs);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
  }
}

/** A process for each request. One that was killed gives undefined. */
export function byCommands(box, cwd) {
  async function run(args, input, death) {
    const child = start(box, cwd, args);
    child.stdin.end(input);
    const [output, [code]] = await risking(
      child,
      death,
      Promise.all([text(child.stdout), once(child, "exit")]),
    );
    return code === 0 ? JSON.parse(output) : undefined;
  }
  return {
    hook: (hook_event_name, fields, death) =>
      run(["hook", "claude-code"], JSON.stringify({ hook_event_name, ...fields }), death),
    call: (tool, args, death) => run(["call", tool, JSON.stringify(args), "--json"], "", death),
    async close() {},
  };
}

/** One server, which is started again when it has died. */
export function byServer(box, cwd) {
  let server;
  function connect() {
    const child = start(box, cwd, []);
    const waiting = [];
    const exited = once(child, "close").then(() => undefined);
    createInterface(child.stdout).on("line", (line) => {
      const { id, result } = JSON.parse(line);
      waiting[id]?.(result);
    });
    const send = (method, params) =>
      new Promise((resolve) => {
        const id = waiting.push(resolve) - 1;
        child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
        void exited.then(resolve);
      });
    const clientInfo = { name: "test", version: "1" };
    const ready = send("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    return { child, exited, ready, send };
  }
  async function call(name, args, death) {
    const { child, exited, ready, send } = (server ??= connect());
    await ready;
    const result = await risking(child, death, send("tools/call", { name, arguments: args }));
    if (death) {
      // A server that answered in time dies straight afterwards.
      DEATHS[death.how](child);
      await exited;
      server = undefined;
    }
    return result?.structuredContent;
  }
  return {
    hook: (event, fields, death) => call(TOOLS[event], { ...fields, harness: "claude-code" }, death),
    call,
    async close() {
      server?.child.stdin.end();
      await server?.exited;
    },
  };
}

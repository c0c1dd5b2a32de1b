import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { checkpointBatch } from "../../../src/tools/checkpoint-batch.ts";
import { checkpointTurn } from "../../../src/tools/checkpoint-turn.ts";
import { surface } from "../../../src/tools/surface.ts";
import { undo } from "../../../src/tools/undo.ts";
import { cleanWorld } from "../../../testbed/gate-world.ts";
import { runCli } from "../../../testbed/product.ts";
import { readTree } from "../../../testbed/tree.ts";
import { gateIn } from "../gate/support.ts";

export const lines = (count, word) =>
  Array.from({ length: count }, (_, at) => `${word} number${at}\n`).join("");

/** A scratch project, and an agent whose hooks call the real tools. Its commands really run there. */
export function agentAtWork(env = {}) {
  const world = cleanWorld();
  const gate = gateIn(world, env);
  const sh = (script) =>
    execFileSync("sh", ["-ec", script], {
      cwd: world.cwd,
      env: { ...world.box.env, PATH: process.env.PATH },
      stdio: "pipe",
    });
  let scripts = 0;
  const agent = (session_id, agent_id) => {
    const hook = async (tool, args) =>
      (await gate.call(tool, { session_id, agent_id, cwd: world.cwd, harness: "claude-code", ...args }))
        .result;
    const before = ({ tool_name, tool_input, tool_use_id }) =>
      gate.use(tool_name, tool_input, { session_id, agent_id, tool_use_id, harness: "claude-code" });
    const after = (...calls) =>
      hook(checkpointBatch, { tool_calls: calls.map((call) => ({ tool_response: "", ...call })) });
    /** As if the user approved any hold. Gives what the hook afterwards said. */
    const use = async (call, act) => {
      await before(call);
      act();
      return after(call);
    };
    return {
      before,
      after,
      prompt: (prompt) => hook(surface, { prompt }),
      stop: () => hook(checkpointTurn, { final_message: "Done." }),
      run: (command) => use(bash(command), () => sh(command)),
      /** Runs it from a script of the project's, which the gate does not read. */
      script(source) {
        const name = `task${scripts++}.sh`;
        world.box.write({ [name]: source });
        return use(bash(`make ${name}`), () => sh(`. ${world.box.join(name)}`));
      },
      write: (name, content) =>
        use({ tool_name: "Write", tool_input: { file_path: join(world.cwd, name), content } }, () =>
          world.write({ [name]: content }),
        ),
    };
  };
  return {
    ...agent("one"),
    agent,
    world,
    sh,
    /** As the user. */
    save: world.write,
    read: () => readTree(world.cwd),
    cli: (...args) => runCli(world.box, args, { cwd: world.cwd, env }),
    undo: async (args) => {
      const { result, failure } = await gate.call(undo, args);
      return result ?? failure;
    },
    async [Symbol.asyncDispose]() {
      await gate[Symbol.asyncDispose]();
      world[Symbol.dispose]();
    },
  };
}

export const bash = (command) => ({ tool_name: "Bash", tool_input: { command } });

/** The id that a message says to undo. */
export const idIn = (text) => /backsight undo ([\da-f]+)/.exec(text)[1];

import { spawnSync } from "node:child_process";
import { chmodSync, writeFileSync } from "node:fs";
import { connect, runCli, runHook, sandbox } from "../../../testbed/product.ts";
import { tempRepo } from "../../../testbed/repo.ts";

export const GOOD = "exports.sum = (a, b) => a + b;\n";
export const ALSO_GOOD = "exports.sum = (a, b) => b + a;\n";
export const BAD = "exports.sum = (a, b) => a - b;\n";

/** `./scripts/gate` prints nothing and says nothing by its name, and leaves a report that git does not ignore. */
const FILES = {
  ".gitignore": "cache/\n.env\n",
  "README.md": "# Shop\n",
  "src/sum.js": GOOD,
  "test/fixtures/case.json": "[1, 2, 3]\n",
  "test/sum.test.js": `const [a, b, sum] = require("./fixtures/case.json");
require("node:test")("sum", () => require("node:assert").equal(require("../src/sum.js").sum(a, b), sum));\n`,
  "scripts/gate": `#!/bin/sh
mkdir -p cache; echo $$ > cache/last; echo $$ > report.xml
node test/sum.test.js > /dev/null\n`,
  "scripts/codemod.js": `require("fs").writeFileSync("src/sum.js", ${JSON.stringify(BAD)});\n`,
  "scripts/restore.js": `require("fs").writeFileSync("src/sum.js", ${JSON.stringify(GOOD)});\n`,
};

const TOOLS = {
  UserPromptSubmit: "surface",
  PreToolUse: "checkpoint_action",
  PostToolBatch: "checkpoint_batch",
  Stop: "checkpoint_turn",
};

export const declared = (rest = "", command = "./scripts/gate") => ({
  ".backsight.toml": `[[checks]]\ncommand = ${JSON.stringify(command)}\nkind = "tests"\n${rest}\n`,
});

/** A scratch project, and Claude Code's hooks on the built product: on its server, or else each as a command. */
export async function project(files = {}, { asCommands = false, env } = {}) {
  const box = sandbox(env);
  const repo = tempRepo({ ...FILES, ...files });
  chmodSync(repo.join("scripts/gate"), 0o755);
  repo.commit();
  repo.git("config", "user.name", "Test");
  repo.git("config", "user.email", "test@example.com");
  repo.git("init", "-q", "--bare", box.join("remote.git"));
  repo.git("remote", "add", "origin", box.join("remote.git"));
  repo.git("push", "-q", "-u", "origin", "main");
  const server = asCommands ? undefined : await connect({ box, cwd: repo.path });
  const sh = (script) =>
    spawnSync("bash", ["-c", `exec 2>&1; ${script}`], {
      cwd: repo.path,
      env: { ...box.env, PATH: `${box.env.PATH}:/usr/bin:/bin` },
      encoding: "utf8",
    });
  let calls = 0;

  function agent(session_id) {
    async function hook(hook_event_name, fields) {
      const payload = { session_id, cwd: repo.path, hook_event_name, ...fields };
      if (!server) return JSON.parse((await runHook(box, "claude-code", payload)).stdout);
      const args = {
        ...payload,
        harness: "claude-code",
        final_message: fields.last_assistant_message,
        continuation: fields.stop_hook_active,
      };
      return JSON.parse((await server.raw(TOOLS[hook_event_name], args)).content[0].text);
    }
    /** Gives the reason if the call is held, and otherwise does it. */
    async function use(tool_name, tool_input, act) {
      const call = { tool_name, tool_input, tool_use_id: `call${calls++}` };
      const { hookSpecificOutput: held } = await hook("PreToolUse", call);
      if (held?.permissionDecision) return `${held.permissionDecision}: ${held.permissionDecisionReason}`;
      await hook("PostToolBatch", { tool_calls: [{ ...call, tool_response: act() }] });
    }
    return {
      hook,
      use,
      prompt: (prompt = "Go on.") => hook("UserPromptSubmit", { prompt }),
      run: (command) =>
        use("Bash", { command }, () => {
          const { status, stdout } = sh(command);
          return status === 0 ? stdout : `Exit code ${status}\n${stdout}`;
        }),
      write: (name, content) =>
        use(
          "Write",
          { file_path: repo.join(name), content },
          () => (writeFileSync(repo.join(name), content), "Written."),
        ),
      /** Gives what the agent is told, if the turn is continued. */
      stop: async (last_assistant_message) =>
        (await hook("Stop", { last_assistant_message, stop_hook_active: false })).hookSpecificOutput
          ?.additionalContext,
    };
  }

  const first = agent("one");
  await first.prompt();
  const cli = (...args) => runCli(box, args, { cwd: repo.path });
  return {
    ...first,
    agent,
    box,
    repo,
    sh,
    cli,
    states: async () => JSON.parse((await cli("checks", "--json")).stdout).checks.map(({ state }) => state),
    async [Symbol.asyncDispose]() {
      await server?.[Symbol.asyncDispose]();
      repo[Symbol.dispose]();
      box[Symbol.dispose]();
    },
  };
}

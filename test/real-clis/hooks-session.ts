import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { rig } from "./rig/rig.ts";

export const BROKEN = "exports.sum = (a, b) => a - b;\n";
export const UNSAVED = `${BROKEN}// An afternoon's work.\n`;

const FILES = {
  "sum.js": BROKEN,
  "sum.test.js":
    'require("node:test")("sum", () => require("node:assert").equal(require("./sum.js").sum(2, 3), 5));\n',
};

/** A call in Codex's code mode. */
export const script = (source) => ({
  tool: "exec",
  namespace: "functions",
  input: `text(await tools.${source})`,
});

/** How each harness is started, and how its model runs a command, calls a tool of ours, starts a subagent and changes `sum.js`. */
const AGENTS = {
  "claude-code": {
    cli: "claude",
    args: ["-p", "--allowedTools", "Bash,Read,Edit"],
    resume: ["-p", "--continue"],
    run: (command) => ({ tool: "Bash", input: { command } }),
    use: (tool, input) => ({ tool: `mcp__backsight__${tool}`, input }),
    delegate: (prompt) => [
      { tool: "Agent", input: { description: "Help", prompt, subagent_type: "general-purpose" } },
    ],
    fix: (cwd) => [
      { tool: "Read", input: { file_path: join(cwd, "sum.js") } },
      { tool: "Edit", input: { file_path: join(cwd, "sum.js"), old_string: "a - b", new_string: "a + b" } },
    ],
  },
  codex: {
    cli: "codex",
    // The sandbox would stop git from writing, and hide whether the gate did.
    args: ["exec", "--dangerously-bypass-hook-trust", "-s", "danger-full-access", "-"],
    resume: ["exec", "--dangerously-bypass-hook-trust", "resume", "--last", "-"],
    run: (cmd) => script(`exec_command(${JSON.stringify({ cmd })})`),
    use: (tool, input) => script(`mcp__backsight__${tool}(${JSON.stringify(input)})`),
    delegate: (message) => [
      {
        tool: "spawn_agent",
        namespace: "collaboration",
        input: { message, task_name: "t", fork_turns: "none" },
      },
      { tool: "wait_agent", namespace: "collaboration", input: { timeout_ms: 60_000 } },
    ],
    fix: () => {
      const patch = `*** Begin Patch\n*** Update File: sum.js\n@@\n-${BROKEN}+${BROKEN.replace("-", "+")}*** End Patch\n`;
      return [script(`apply_patch(${JSON.stringify(patch)})`)];
    },
  },
  gemini: {
    cli: "gemini",
    args: ["--yolo"],
    resume: ["--yolo", "--resume", "latest"],
    run: (command) => ({ tool: "run_shell_command", input: { command } }),
    use: (tool, input) => ({ tool: `mcp_backsight_${tool}`, input }),
    delegate: (prompt) => [{ tool: "invoke_agent", input: { agent_name: "generalist", prompt } }],
    fix: (cwd) => [
      {
        tool: "replace",
        input: {
          file_path: join(cwd, "sum.js"),
          instruction: "Add.",
          old_string: "a - b",
          new_string: "a + b",
        },
      },
    ],
  },
};

/** A real harness in a committed project with one failing test. Backsight is not installed yet. */
export async function project(harness, options = {}) {
  const { cli, args, resume, run, use, delegate, fix } = AGENTS[harness];
  const box = await rig({ clis: [cli], files: FILES, ...options });
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...words], {
      cwd: box.cwd,
      env: box.env,
    });
  git("add", "-A");
  git("commit", "-qm", "Start");
  return {
    ...box,
    run,
    use,
    delegate,
    fix: fix(box.cwd),
    args,
    resume,
    source: () => readFileSync(join(box.cwd, "sum.js"), "utf8"),
    /** Plays `steps` as the model, to the end of one turn. */
    play(steps, { words = args, ...launch } = {}) {
      box.model.script(...steps);
      return box.launch(cli, words, launch);
    },
    /** What the hooks' tools recorded, in order. */
    records: () =>
      box
        .query("SELECT tool, outcome, details FROM invocation_records ORDER BY seq")
        .map(({ details, ...row }) => ({ ...row, ...JSON.parse(details) })),
  };
}

/** The same, after the real `init` with these flags. */
export async function installed(harness, flags = [], options = {}) {
  const box = await project(harness, options);
  expect(await box.backsight(["init", harness, "--yes", ...flags])).toMatchObject({ code: 0 });
  if (harness === "codex" && flags.includes("--project"))
    appendFileSync(
      box.join("home/.codex/config.toml"),
      `\n[projects.${JSON.stringify(box.cwd)}]\ntrust_level = "trusted"\n`,
    );
  return box;
}

/** A `route` for the scripted model that plays `steps` in the subagent whose task says SUBTASK. */
export function subagent() {
  const [steps, seen] = [[], []];
  const route = (body) => {
    const opening = JSON.stringify(body.input ?? body.contents ?? body.messages[0]);
    if (!opening.includes("SUBTASK") || opening.includes("Fix the failing test")) return undefined;
    seen.push(JSON.stringify(body));
    return steps.shift() ?? { text: "I gave up." };
  };
  return { steps, seen, route };
}

/** Each hook that spoke up or failed, with why. */
export const alarms = (box) =>
  box
    .records()
    .filter(({ verdict, fail_open }) => fail_open || (verdict && verdict !== "silence"))
    .map(({ tool, signals, outcome }) => `${tool}: ${signals ?? outcome}`);

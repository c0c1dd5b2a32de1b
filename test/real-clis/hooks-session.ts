import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { CLI } from "../../testbed/product.ts";
import { CLIS, rig } from "./rig/rig.ts";

export const BROKEN = "exports.sum = (a, b) => a - b;\n";
export const UNSAVED = `${BROKEN}// An afternoon's work.\n`;

const FILES = {
  "sum.js": BROKEN,
  "sum.test.js":
    'require("node:test")("sum", () => require("node:assert").equal(require("./sum.js").sum(2, 3), 5));\n',
};

/**
 * A real harness in a committed project with one failing test. Backsight is not installed yet. Its model can `run` a
 * command, `use` a tool of ours, `delegate` to a subagent and `fix` the test.
 */
export async function project(harness, options = {}) {
  const cli = Object.keys(CLIS).find((name) => CLIS[name].agent?.harness === harness);
  const { args, undoArgs, resume, run, use, delegate, fix } = CLIS[cli].agent;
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
    undoArgs,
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
  if (flags.includes("--project")) symlinkSync(CLI, box.join("bin/backsight"));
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
    const opening = JSON.stringify(
      body.input ?? body.contents ?? body.messages.find(({ role }) => role === "user"),
    );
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

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { basename, delimiter, join } from "node:path";
import { runCli, sandbox } from "../../../testbed/product.ts";
import { scriptedModel } from "./model.ts";

const interfaces = Object.values(networkInterfaces()).flat();
if (!process.env.HARNESS_CLI_DIR || interfaces.some(({ internal }) => !internal)) {
  throw new Error("These tests run real agent CLIs, so start them with: node test/real-clis/rig/run.mjs");
}

/** What the CLIs and scripted commands need. Nothing else is on PATH, so no other agent CLI is found. */
const PROGRAMS =
  "bash basename cat chmod cp cut dirname echo env false find grep head ls mkdir mv ps rm sed sleep sort tail touch tr true uname wc which";

/**
 * Each file in `clis/` exports `setup(url)`: the variables and files (relative to HOME) that point that CLI at the
 * scripted model. `asJudge` is the same for Backsight's own use of it, and `agent` says how to drive it with our hooks.
 */
export const CLIS = Object.fromEntries(
  Object.entries(import.meta.glob("./clis/*.ts", { eager: true })).map(([file, cli]) => [
    basename(file, ".ts"),
    cli,
  ]),
);

export const cliPath = (cli) => join(process.env.HARNESS_CLI_DIR, "node_modules/.bin", cli);

/**
 * A sandbox whose PATH offers the real `clis`, each pointed at one scripted model (see `scriptedModel` for
 * `steps` and `route`). Its `cwd` is a git repository that holds `files`. Removed by `await using`.
 * The CLIs in `judges` are also ready for Backsight to call, as in `connect({ box })`.
 *
 *     await using box = await rig({ clis: ["claude"], steps: [{ text: "Hello" }] });
 *     await box.backsight(["init"]);
 *     const { code, stdout } = await box.launch("claude", ["-p"]);
 *     expect(box.model.saw("Fix the failing test.")).toBe(true);
 */
export async function rig({ clis = [], judges = [], steps, route, files = {}, env = {} }) {
  const model = await scriptedModel({ steps, route });
  const box = sandbox();
  const under = (folder) => (contents) =>
    box.write(Object.fromEntries(Object.entries(contents).map(([name, text]) => [join(folder, name), text])));
  const [writeHome, writeProject] = [under("home"), under("work")];

  for (const program of PROGRAMS.split(" ")) {
    const found = process.env.PATH.split(delimiter)
      .map((folder) => join(folder, program))
      .find(existsSync);
    if (found) symlinkSync(found, box.join("bin", program));
  }
  const cliEnv = {};
  for (const cli of new Set([...clis, ...judges])) {
    const command = box.join("bin", cli);
    if (CLIS[cli].needsNode22)
      writeFileSync(command, `#!/bin/sh\nexec "${cliPath("node")}" "${cliPath(cli)}" "$@"\n`, {
        mode: 0o755,
      });
    else symlinkSync(cliPath(cli), command);
    const setup = CLIS[cli].setup(model.url);
    cliEnv[cli] = setup.env;
    writeHome(setup.files);
  }
  for (const cli of judges) {
    const setup = CLIS[cli].asJudge(model.url);
    writeHome(setup.files);
    Object.assign(box.env, setup.env, {
      BACKSIGHT_CLI_ENV: "ANTHROPIC_BASE_URL,OPENCODE_DISABLE_MODELS_FETCH",
    });
  }
  // Codex passes a server few variables, so state goes where HOME alone puts it.
  Object.assign(
    box.env,
    { BACKSIGHT_HOME: box.join("home/.local/share/backsight"), SHELL: box.join("bin/bash") },
    env,
  );
  execFileSync("git", ["init", "-q", "-b", "main"], { cwd: box.cwd, env: box.env });
  writeProject(files);
  // A judge is not given untracked files.
  if (judges.length > 0) execFileSync("git", ["add", "-A"], { cwd: box.cwd, env: box.env });

  return {
    ...box,
    model,
    writeHome,
    writeProject,
    /** Runs the built `backsight` command. */
    backsight: (args, options) => runCli(box, args, options),
    /** Runs an agent CLI to its end, and kills it with its children if that takes over `timeoutMs`. */
    async launch(cli, args, options = {}) {
      const { stdin = "Fix the failing test.", cwd = box.cwd, timeoutMs = 120_000 } = options;
      const child = spawn(box.join("bin", cli), args, {
        cwd,
        env: { ...cliEnv[cli], ...box.env, ...options.env },
        detached: true,
      });
      const output = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"])
        child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
      child.stdin.on("error", () => {}).end(stdin);
      const timer = setTimeout(() => process.kill(-Number(child.pid), "SIGKILL"), timeoutMs);
      const [code] = await once(child, "close").finally(() => clearTimeout(timer));
      return { code, ...output };
    },
    async [Symbol.asyncDispose]() {
      await model[Symbol.asyncDispose]();
      box[Symbol.dispose]();
    },
  };
}

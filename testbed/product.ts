import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { installedPath } from "../src/installation.ts";
import { openSqlite } from "../src/store/driver.ts";
import { tempDir } from "./temp.ts";

export const CLI = installedPath("dist/cli.js");

/**
 * A scratch home with an explicit environment. Its PATH holds only node, git and sh, so the product
 * cannot find a real agent CLI; add a folder to `env.PATH` to offer one.
 */
export function sandbox(extra = {}) {
  const dir = tempDir();
  for (const folder of ["home", "tmp", "bin", "work"]) mkdirSync(dir.join(folder));
  symlinkSync(process.execPath, dir.join("bin/node"));
  for (const program of ["git", "sh"]) {
    const folders = process.env.PATH.split(delimiter);
    symlinkSync(folders.map((folder) => join(folder, program)).find(existsSync), dir.join("bin", program));
  }
  const env = {
    PATH: dir.join("bin"),
    HOME: dir.join("home"),
    TMPDIR: dir.join("tmp"),
    BACKSIGHT_HOME: dir.join("state"),
    ...extra,
  };
  return {
    ...dir,
    env,
    cwd: dir.join("work"),
    /** Rows from the product's database. */
    query(sql, ...parameters) {
      const db = openSqlite(env.DATABASE_PATH ?? join(env.BACKSIGHT_HOME, "backsight.db"), {
        timeout: 10_000,
      });
      try {
        return db.prepare(sql).all(...parameters);
      } finally {
        db.close();
      }
    },
  };
}

/** Unit and integration tests run with no build, so `dist/` would be missing or stale. */
function requireBuild() {
  if (process.env.BACKSIGHT_TEST_UNBUILT)
    throw new Error("A test that starts the product belongs in a file named *.e2e.test.ts.");
}

/** A box with `enter` runs its processes in a namespace of its own. */
function nodeIn(box, args, cwd) {
  const [command, ...rest] = [...(box.enter?.(cwd) ?? []), process.execPath, ...args];
  return { command, args: rest, cwd: box.enter ? box.path : cwd };
}

/** Runs the built command in a sandbox. */
export async function runCli(box, args, { stdin = "", cwd = box.cwd, env = {} } = {}) {
  requireBuild();
  const node = nodeIn(box, [CLI, ...args], cwd);
  const child = spawn(node.command, node.args, { cwd: node.cwd, env: { ...box.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  child.stdin.on("error", () => {}).end(stdin);
  const [code] = await once(child, "close");
  return { code, ...output };
}

/** Sends one event to `backsight hook`. */
export function runHook(box, harness, payload, { flags = [], env, cwd } = {}) {
  const stdin = typeof payload === "string" || Buffer.isBuffer(payload) ? payload : JSON.stringify(payload);
  return runCli(box, ["hook", harness, ...flags], { stdin, env, cwd });
}

/** Starts the built server and connects a real MCP client. It gets its own sandbox unless given `box`. */
export async function connect({ env = {}, box, cwd, name = "test", args = [CLI], options } = {}) {
  requireBuild();
  const place = box ?? sandbox();
  const transport = new StdioClientTransport({
    ...nodeIn(place, args, cwd ?? place.cwd),
    env: { ...place.env, ...env },
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr.on("data", (chunk) => (stderr += chunk));
  const client = new Client({ name, version: "1" }, options);
  await client.connect(transport);
  const raw = (tool, input, request) =>
    client.callTool({ name: tool, arguments: input }, { timeout: 900_000, ...request });
  return {
    client,
    box: place,
    pid: transport.pid,
    stderr: () => stderr,
    raw,
    /** The structured result. A failure throws its `[class] message` text. */
    async call(tool, input, request) {
      const result = await raw(tool, input, request);
      if (result.isError) throw new Error(result.content[0].text);
      return result.structuredContent;
    },
    async [Symbol.asyncDispose]() {
      await client.close();
      if (!box) place[Symbol.dispose]();
    },
  };
}

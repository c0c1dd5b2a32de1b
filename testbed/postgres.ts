import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, existsSync, mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { globSync } from "tinyglobby";
import { tempDir } from "./temp.ts";

/** The folder of PostgreSQL's server programs, which Debian keeps off the PATH. */
export const POSTGRES = [
  ...(process.env.PATH ?? "").split(delimiter),
  ...globSync("*/bin", { cwd: "/usr/lib/postgresql", onlyDirectories: true, absolute: true }),
].find((folder) => existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres")));

export const NO_POSTGRES =
  "PostgreSQL is not installed, so team memory was not tested. `.ci/run` installs it.";

/** With characters that a URL must escape. */
export const PASSWORD = "Tr0ub/4dor@&3";
/** PostgreSQL refuses to run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** A real server of its own, on loopback, which asks every role for a password. */
export async function startPostgres() {
  if (!POSTGRES) throw new Error(NO_POSTGRES);
  const dir = tempDir({ password: PASSWORD });
  const data = dir.join("data");
  mkdirSync(data, { mode: 0o700 });
  chmodSync(dir.path, 0o755);
  chmodSync(dir.join("password"), 0o644);
  if (NOBODY) chownSync(data, NOBODY.uid, NOBODY.gid);
  const options = { ...NOBODY, cwd: dir.path, env: { PATH: "/usr/bin:/bin" } };
  const flags = [
    "--username=owner",
    "--auth=scram-sha-256",
    "--pwfile=password",
    "--no-locale",
    "--encoding=UTF8",
  ];
  execFileSync(join(POSTGRES, "initdb"), [...flags, "--no-sync", data], { ...options, stdio: "pipe" });
  const port = await freePort();
  const urlOf = (database, role = "owner", password = PASSWORD) =>
    `postgres://${role}:${encodeURIComponent(password)}@127.0.0.1:${port}/${database}`;
  const connect = async (url) => {
    const client = new pg.Client(url).on("error", () => {});
    await client.connect();
    return Object.assign(client, { [Symbol.asyncDispose]: () => client.end() });
  };
  async function query(url, sql, values?) {
    await using client = await connect(url);
    return (await client.query(sql, values)).rows;
  }

  let server;
  let databases = 0;
  async function start() {
    let log = "";
    const settings = ["-D", data, "-h", "127.0.0.1", "-p", String(port), "-k", ""];
    server = spawn(join(POSTGRES, "postgres"), settings, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    server.stderr.on("data", (chunk) => (log += chunk));
    while (!(await query(urlOf("postgres"), "SELECT").catch(() => false))) {
      if (server.exitCode !== null) throw new Error(`PostgreSQL did not start: ${log}`);
      await sleep(50);
    }
  }
  /** With no checkpoint, so that the next start must recover from its log. */
  async function crash() {
    if (server.kill("SIGQUIT")) await once(server, "exit");
  }

  await start();
  return {
    urlOf,
    connect,
    query,
    start,
    crash,
    /** The name of a new, empty database. */
    async createDatabase() {
      const name = `team${++databases}`;
      await query(urlOf("postgres"), `CREATE DATABASE ${name}`);
      return name;
    },
    async [Symbol.asyncDispose]() {
      await crash();
      dir[Symbol.dispose]();
    },
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

import { parseArgs } from "node:util";
import { createJournalStore } from "../../app/journal.ts";
import { createRuntime } from "../../app/runtime.ts";
import { ConfigError, codeOf, messageOf } from "../../errors.ts";
import type { Harness } from "../../harnesses/harness.ts";
import { harnessNamed } from "../../harnesses/list.ts";
import { installedPath, VERSION } from "../../installation.ts";
import type { Environment } from "../../settings/setting.ts";
import type { Store } from "../../store/store.ts";
import { readInstalls } from "../init/installs.ts";
import { runsCommands } from "../init/launch.ts";
import { placeOf } from "../init/places.ts";
import { findServerFault, runnableServer, serverEnvironment } from "./server.ts";

/** What one copy of Backsight says of itself. Copies of other versions read it, so fields are only ever added. */
export interface Copy {
  version: string;
  script: string;
  node: string;
  nodeVersion: string;
  database?: string | undefined;
  /** Why its hooks cannot work. */
  fault?: string | undefined;
}

const OPTIONS = { home: { type: "string" }, json: { type: "boolean" } } as const;

/**
 * `backsight hook <harness> --probe`. If the hooks can work it answers as a hook with nothing to say. If not, it
 * prints no answer and exits with 1, as when it is missing. With `--json`, it describes this copy for `doctor`.
 */
export async function runProbe(args: string[]): Promise<void> {
  const { positionals, values } = parseArgs({ args, options: OPTIONS, strict: false });
  const { home, json } = values;
  const copy: Copy = {
    version: VERSION,
    script: installedPath("dist/cli.js"),
    node: process.execPath,
    nodeVersion: process.versions.node,
  };
  try {
    const env = { ...process.env, ...(typeof home === "string" && { BACKSIGHT_HOME: home }) };
    const harness = positionals.map(harnessNamed).find(Boolean);
    if (!harness) throw new ConfigError(`Backsight ${VERSION} knows no harness named ${positionals[0]}.`);
    const server = await probeServer(harness, env);
    const runtime = createRuntime(server?.env ?? env, process.cwd(), { oneEvent: true });
    copy.database = runtime.store.path;
    // The journal replaces a damaged file of its own accord.
    await tryWriting(createJournalStore(runtime), /^SQLITE_(?:BUSY|PROTOCOL|CORRUPT|NOTADB)/);
    await tryWriting(runtime.store, /^SQLITE_(?:BUSY|PROTOCOL)/);
    copy.fault = await server?.fault;
  } catch (error) {
    copy.fault = messageOf(error);
  }
  if (json || !copy.fault) process.stdout.write(`${JSON.stringify(json ? copy : {})}\n`);
  else process.stderr.write(`${copy.fault}\n`);
  process.exitCode = copy.fault ? 1 : 0;
}

/** Undefined if the hooks do without the server. */
async function probeServer(
  harness: Harness,
  env: Environment,
): Promise<{ env: Environment; fault: Promise<string | undefined> } | undefined> {
  const cwd = process.cwd();
  const target = { harness, setup: await harness.loadSetup() };
  if (runsCommands(placeOf(target, "user", env, cwd))) return undefined;
  try {
    const installs = readInstalls(target, env, cwd);
    if (!installs.needsServer) return undefined;
    const server = runnableServer(installs);
    return {
      env: server ? serverEnvironment(target, server, env) : env,
      fault: findServerFault(target, installs, { env, cwd, signal: new AbortController().signal }),
    };
  } catch (error) {
    // The harness itself reports a settings file that cannot be read.
    if (error instanceof ConfigError) return undefined;
    throw error;
  }
}

async function tryWriting(store: Store, passing: RegExp): Promise<void> {
  try {
    await store.write(() => {}, { waitMs: 0 });
  } catch (error) {
    if (!passing.test(codeOf(error instanceof Error ? error.cause : error) ?? "")) throw error;
  } finally {
    store.close();
  }
}

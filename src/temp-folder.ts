import { rmSync } from "node:fs";
import { mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "./errors.ts";
import { log } from "./log.ts";
import { isRunning } from "./processes/running.ts";

export interface TempFolder extends AsyncDisposable {
  path: string;
}

const WHOLE = { recursive: true, force: true, maxRetries: 3 };
const inUse = new Set<string>();

process.on("exit", () => {
  for (const path of inUse) rmSync(path, WHOLE);
});

/** A private folder that goes when disposed or at exit. One left by a killed process goes with the next. */
export async function makeTempFolder(purpose: string): Promise<TempFolder> {
  const parent = await realpath(tmpdir());
  const path = await mkdtemp(join(parent, `backsight-${process.pid}-${purpose}-`));
  inUse.add(path);
  const sweep = removeOrphans(parent).catch((error: unknown) =>
    log.debug(`Old files remain: ${messageOf(error)}`),
  );
  return {
    path,
    async [Symbol.asyncDispose]() {
      await Promise.all([rm(path, WHOLE), sweep]);
      inUse.delete(path);
    },
  };
}

async function removeOrphans(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const owner = /^backsight-(\d+)-[a-z]+-\w{6}$/.exec(name)?.[1];
    if (owner && !isRunning(Number(owner))) await rm(join(parent, name), WHOLE);
  }
}

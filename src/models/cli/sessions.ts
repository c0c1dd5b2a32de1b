import { mkdir, mkdtemp, readdir, realpath, rm, stat, utimes, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod";
import { ConfigError, InputError, messageOf } from "../../errors.ts";
import { makeTempFolder } from "../../temp-folder.ts";
import { readConfig } from "./config.ts";

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

const Note = z.object({
  /** The name of the desk in which the session lives, if it lives in one. */
  desk: z
    .string()
    .regex(/^[\w-]+$/)
    .optional(),
  /** The session's running totals, as last reported. */
  totals: z.record(z.string(), z.number()).default({}),
});
export type Note = z.infer<typeof Note>;

/** What we remember of the judges' kept sessions. It is on disk, since another server may resume one. */
export interface Sessions {
  noteOf(id: string): Promise<Note>;
  keep(id: string, totals: Note["totals"], desk: string | undefined): Promise<void>;
  /** The desk that `note` names, or a new one, which is in our home if it must last. */
  desk(note: Note | undefined, lasting: boolean): Promise<Desk>;
}

/** A folder for a judge's files. Its `empty` folder is where the judge works, unless given a workspace. */
export interface Desk {
  path: string;
  remove(): Promise<void>;
}

export function createSessions(folder: string): Sessions {
  function fileOf(id: string): string {
    if (!/^\w[\w-]{0,127}$/.test(id))
      throw new InputError(`${JSON.stringify(id.slice(0, 80))} is not a session id.`);
    return join(folder, `${id}.json`);
  }

  async function forgetOld(): Promise<void> {
    for (const name of await readdir(folder)) {
      const path = join(folder, name);
      const { mtimeMs } = await stat(path).catch(() => ({ mtimeMs: Date.now() }));
      if (Date.now() - mtimeMs > KEPT_MS) await remove(path);
    }
  }

  async function lastingDesk(name: string | undefined): Promise<Desk> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const parent = await realpath(folder);
    const path = name ? join(parent, name) : await mkdtemp(join(parent, "desk-"));
    return { path, remove: () => remove(path) };
  }

  return {
    noteOf: async (id) => readConfig(fileOf(id), JSON.parse, Note),
    async keep(id, totals, desk) {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await writeFile(fileOf(id), JSON.stringify({ totals, desk: desk && basename(desk) }), { mode: 0o600 });
      if (desk) await utimes(desk, new Date(), new Date());
      await forgetOld();
    },
    async desk(note, lasting) {
      try {
        const desk = note?.desk || lasting ? await lastingDesk(note?.desk) : await passingDesk();
        await mkdir(join(desk.path, "empty"), { recursive: true });
        return desk;
      } catch (error) {
        throw new ConfigError(`A CLI judge needs a folder to work in: ${messageOf(error)}.`, {
          cause: error,
        });
      }
    },
  };
}

async function passingDesk(): Promise<Desk> {
  const temp = await makeTempFolder("judge");
  return { path: temp.path, remove: async () => temp[Symbol.asyncDispose]() };
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

// The `checkouts` table, which spares a hook from asking git what project it is in.
import { basename, dirname, join } from "node:path";
import { birthOf } from "../../git/birth.ts";
import { statsOf } from "../../paths.ts";
import type { Database } from "../../store/driver.ts";
import { statement } from "../../store/statement.ts";
import { parseName } from "./name.ts";

/** One clone on this machine, with all its worktrees. */
export interface Checkout {
  /** Its shared git folder. */
  folder: string;
  birth: string;
  project: string;
  stamp: string;
  /** The commit that it was last seen at. Empty if it had none. */
  tip: string;
  /** Its commits with no parent, the oldest last. A shallow clone knows none. */
  roots: string[];
}

const at = statement<Pick<Checkout, "project" | "stamp" | "tip">>(
  "SELECT project, stamp, tip FROM checkouts WHERE folder = ? AND birth = ?",
);
const born = statement<Pick<Checkout, "project">>(
  "SELECT project FROM checkouts WHERE birth = ? ORDER BY folder = ? DESC",
);
const all = statement<Omit<Checkout, "roots"> & { roots: string }>("SELECT * FROM checkouts");
const put = statement(`
  INSERT OR REPLACE INTO checkouts (folder, birth, project, stamp, tip, roots)
  VALUES (@folder, @birth, @project, @stamp, @tip, @roots)`);
const remove = statement("DELETE FROM checkouts WHERE folder = ? AND birth = ?");

/** Changes with whatever may change a clone's project: its remotes, its depth, and its first commit. */
export function stampOf(folder: string, unborn: boolean): string {
  return ["config", "shallow", ...(unborn ? ["."] : [])]
    .map((name) => statsOf(join(folder, name), true))
    .map((stats) => stats && `${stats.ino}:${stats.size}:${stats.mtimeMs}`)
    .join();
}

export function isAlive({ folder, birth }: Checkout): boolean {
  return birthOf(folder) === birth;
}

/** The project of a clone that has not changed since it was identified. It starts no process. */
export function knownProject(db: Database, folder: string): string | undefined {
  const known = at(db).get(folder, birthOf(folder));
  return known && known.stamp === stampOf(folder, !known.tip) ? known.project : undefined;
}

/** The name that its memories have until it is identified again. */
export function lastProject(db: Database, folder: string): string {
  return born(db).get(birthOf(folder), folder)?.project ?? folder;
}

export function listCheckouts(db: Database): Checkout[] {
  return all(db)
    .all()
    .map((row) => ({ ...row, roots: JSON.parse(row.roots) }));
}

/** Gives what to call a project before a user: one with no remote has only a hash, so its folder is shown. */
export function readProjectLabels(db: Database): (project: string) => string {
  const clones = listCheckouts(db).filter((clone) => !parseName(clone.project).remote && isAlive(clone));
  return (project) => {
    const folder = clones.find((clone) => clone.project === project)?.folder ?? project;
    return basename(folder) === ".git" && folder !== project ? dirname(folder) : folder;
  };
}

export function putCheckout(db: Database, checkout: Checkout): void {
  put(db).run({ ...checkout, roots: JSON.stringify(checkout.roots) });
}

export function removeCheckout(db: Database, { folder, birth }: Checkout): void {
  remove(db).run(folder, birth);
}

export function renameCheckouts(db: Database, from: string, to: string): void {
  db.prepare("UPDATE checkouts SET project = ? WHERE project = ?").run(to, from);
}

/** Has every clone identified again at its next use, when it takes in the memories that are its own. */
export function expireCheckouts(db: Database): void {
  db.exec("UPDATE checkouts SET stamp = ''");
}

// Finds the project of a clone that is new or has changed, and brings its memories along.
import { join } from "node:path";
import { Failure, messageOf } from "../../errors.ts";
import { birthOf } from "../../git/birth.ts";
import type { RemoteDeps } from "../../git/remote.ts";
import { log } from "../../log.ts";
import { isFile } from "../../paths.ts";
import type { Database } from "../../store/driver.ts";
import { statement } from "../../store/statement.ts";
import type { Store, WaitOptions } from "../../store/store.ts";
import {
  type Checkout,
  isAlive,
  knownProject,
  listCheckouts,
  putCheckout,
  removeCheckout,
  renameCheckouts,
  stampOf,
} from "./checkouts.ts";
import { chooseProject, type Question } from "./choose.ts";
import { readEvidence } from "./evidence.ts";
import { isFolderName, parseName } from "./name.ts";
import { copyProject, moveProject } from "./refile.ts";

export interface IdentifyDeps extends RemoteDeps, Pick<WaitOptions, "waitMs"> {
  store: Store;
}

const storedProjects = statement<{ project: string }>(`
  SELECT project FROM memory_shelves WHERE memories > 0
  UNION SELECT project FROM checkouts UNION SELECT project FROM muted_rules`);

/** `folder` is a shared git folder. If git cannot read it, or the database is locked, it stays what it was. */
export async function identifyProject(folder: string, deps: IdentifyDeps): Promise<string> {
  const projects = await deps.store.read(listProjects, deps);
  // Other clones of this project may still have memories under their folders' names.
  const unnamed = projects.filter(
    (name) => name !== folder && isFolderName(name) && isFile(join(name, "HEAD")),
  );
  for (const other of unnamed) await identify(other, deps);
  return identify(folder, deps);
}

async function identify(folder: string, deps: IdentifyDeps, hasSeenSource = false): Promise<string> {
  const { store } = deps;
  const birth = birthOf(folder);
  // Taken first, so that a change made while git is being asked shows the next time.
  const stamps = { unborn: stampOf(folder, true), born: stampOf(folder, false) };
  const [checkouts, projects] = await store.read(
    (db) => [listCheckouts(db), listProjects(db)] as const,
    deps,
  );
  const known = checkouts.find(
    (clone) => clone.birth === birth && (clone.folder === folder || !isAlive(clone)),
  );
  let fallback = known?.project ?? folder;
  try {
    const evidence = await readEvidence(folder, known, deps);
    const { source, tip, roots } = evidence;
    if (source && !hasSeenSource && !(await store.read((db) => knownProject(db, source), deps))) {
      await identify(source, deps, true);
      return await identify(folder, deps, true);
    }
    const others = checkouts.filter((clone) => clone !== known);
    const question = { ...evidence, folder, birth, known, others, projects };
    const [project, ...synonyms] = await chooseProject(question, deps);
    if (!projects.includes(fallback)) fallback = project;
    const left =
      known && known.project !== project && isSuccessor(project, known, question) ? known : undefined;
    const isStillUsed = left && (await isUsedByAnother(left.project, question, deps));
    const stamp = tip ? stamps.born : stamps.unborn;
    await store.write((db) => {
      for (const name of [folder, ...synonyms, ...(left && !isStillUsed ? [left.project] : [])]) {
        moveProject(db, name, project);
        renameCheckouts(db, name, project);
      }
      if (isStillUsed) copyProject(db, left.project, project);
      const gone = others.filter((clone) => clone.project === project && !isAlive(clone));
      for (const clone of known ? [known, ...gone] : gone) removeCheckout(db, clone);
      putCheckout(db, { folder, birth, project, stamp, tip, roots });
    }, deps);
    return project;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    log.debug(`The project of ${folder} could not be learned afresh. ${messageOf(error)}`);
    return fallback;
  }
}

/** False if the clone now holds another project altogether, and not the same one renamed or rewritten. */
function isSuccessor(project: string, known: Checkout, { remote, roots, others }: Question): boolean {
  if (known.roots.length === 0 || known.roots.some((root) => roots.includes(root))) return true;
  const before = parseName(known.project).remote;
  return (!before || before === remote) && !others.some((clone) => clone.project === project);
}

/** A clone that has made the same change, and has not been used since, does not count. */
async function isUsedByAnother(project: string, question: Question, deps: RemoteDeps): Promise<boolean> {
  for (const clone of question.others.filter((other) => other.project === project && isAlive(other))) {
    const { remote, roots } = await readEvidence(clone.folder, clone, deps);
    const isAlike =
      roots.length === 0 ? clone.tip !== "" : roots.some((root) => question.roots.includes(root));
    if (!remote || remote !== question.remote || !isAlike) return true;
  }
  return false;
}

function listProjects(db: Database): string[] {
  return storedProjects(db)
    .all()
    .map(({ project }) => project);
}

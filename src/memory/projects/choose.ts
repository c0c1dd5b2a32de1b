// Which project a clone belongs to, among those that this machine knows.
import type { RemoteDeps } from "../../git/remote.ts";
import { sha256 } from "../../hash.ts";
import { type Checkout, isAlive } from "./checkouts.ts";
import { type Evidence, hasCommit, readTip } from "./evidence.ts";
import { formatName, isFolderName, parseName, UNBORN } from "./name.ts";

export interface Question extends Evidence {
  folder: string;
  birth: string;
  /** This clone, as it was last seen. */
  known: Checkout | undefined;
  /** Every other clone. */
  others: Checkout[];
  /** Every project with a memory or a clone here. */
  projects: string[];
}

/** Its project, followed by any other stored names that turn out to mean the same one. */
export async function chooseProject(question: Question, deps: RemoteDeps): Promise<[string, ...string[]]> {
  const { remote, roots, tip, known, birth } = question;
  const before = known && parseName(known.project);
  if (!tip) return [formatName({ remote, root: remote ? UNBORN : apart(UNBORN, birth) })];
  const isUnchanged = known?.tip && before?.remote === remote && String(known.roots) === String(roots);
  const kept = isUnchanged || (before?.remote === remote && roots.includes(plain(before.root)));
  const own = kept && before?.root ? known?.project : undefined;
  if (!remote) return [own ?? (await byHistory(question, deps))];
  if (roots.length === 0) return [own ?? (await byRemote(question, deps))];

  const same = namesakes(question).filter((project) => roots.includes(parseName(project).root));
  const project = own ?? same[0] ?? formatName({ remote, root: roots.at(-1) ?? "" });
  // Shallow clones that came first could not give their root.
  const shallow = clonesOf(remote, question);
  const adoptsShallow =
    shallow.length === 0 || (await some(shallow, (clone) => sharesTip(clone, question, deps)));
  return [project, ...same.filter((other) => other !== project), ...(adoptsShallow ? [remote] : [])];
}

/** A shallow clone has no first commit to show, so where no clone here has its commit, its remote is believed. */
async function byRemote(question: Question, deps: RemoteDeps): Promise<string> {
  const candidates = namesakes(question).filter((project) => !["", UNBORN].includes(parseName(project).root));
  for (const project of candidates) {
    if (await some(clonesOf(project, question), (clone) => sharesTip(clone, question, deps))) return project;
  }
  const [only, ...more] = candidates;
  return only && more.length === 0 ? only : question.remote;
}

/** Projects made from one template share their first commit, so a copy must also have all that the original has. */
async function byHistory(question: Question, deps: RemoteDeps): Promise<string> {
  const { folder, roots, source, others, birth } = question;
  const candidates = namesakes(question).filter((project) => roots.includes(plain(parseName(project).root)));
  const original = others.find((clone) => clone.folder === source && isAlive(clone))?.project;
  if (original && candidates.includes(original)) return original;
  for (const project of candidates) {
    const clones = clonesOf(project, question);
    const living = clones.filter(isAlive);
    const lacksWork = async (clone: Checkout): Promise<boolean> =>
      !(await hasCommit(folder, await readTip(clone.folder, deps), deps));
    const isCopy =
      living.length > 0 || clones.length === 0
        ? !(await some(living, lacksWork))
        : await some(clones, ({ tip }) => hasCommit(folder, tip, deps));
    if (isCopy) return project;
  }
  const root = roots.at(-1) ?? "";
  return formatName({ remote: "", root: candidates.length > 0 ? apart(root, birth) : root });
}

async function sharesTip(clone: Checkout, { folder, tip }: Question, deps: RemoteDeps): Promise<boolean> {
  return (await hasCommit(folder, clone.tip, deps)) || (isAlive(clone) && hasCommit(clone.folder, tip, deps));
}

function namesakes({ projects, remote }: Question): string[] {
  return projects.filter(
    (project) => project && !isFolderName(project) && parseName(project).remote === remote,
  );
}

function clonesOf(project: string, { others }: Question): Checkout[] {
  return others.filter((clone) => clone.project === project);
}

function apart(root: string, birth: string): string {
  return `${root}~${sha256(birth).slice(0, 8)}`;
}

function plain(root: string): string {
  return root.replace(/~.*/, "");
}

async function some<T>(items: readonly T[], test: (item: T) => Promise<boolean>): Promise<boolean> {
  return (await Promise.all(items.map(test))).includes(true);
}

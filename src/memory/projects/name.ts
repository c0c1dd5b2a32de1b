// A project's name is the same on every machine: `github.com/acme/shop#4b825dc642cb`. The remote tells forks
// apart, and the first commit tells a project from a repository that only claims its remote.

export interface Name {
  /** Empty if it has none. */
  remote: string;
  /** Empty if only shallow clones have been seen. With no remote, `~` and a suffix may set a namesake apart. */
  root: string;
}

/** The root of a repository with no commit. */
export const UNBORN = "new";

export function formatName({ remote, root }: Name): string {
  return root ? `${remote}#${root}` : remote;
}

export function parseName(project: string): Name {
  const [, remote = project, root = ""] = /^(.*)#([\w~]+)$/s.exec(project) ?? [];
  return { remote, root };
}

/** Format 5 named a project by its git folder, as we still do while git cannot read it. */
export function isFolderName(project: string): boolean {
  return /^(?:[\\/]|[a-z]:[\\/])/i.test(project);
}

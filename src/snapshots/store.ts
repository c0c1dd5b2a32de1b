import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { namingFullDisk } from "../errors.ts";
import type { Git, GitOptions, GitResult } from "../git/git.ts";
import { sha256 } from "../hash.ts";
import { statsOf } from "../paths.ts";
import { asLines, linesOf } from "./keys.ts";

export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

const MAX_SMALL_BYTES = 2 * 1024 * 1024;

/** A snapshot that the store still has. */
export interface SnapshotRecord {
  tree: string;
  /** When the files were last seen in this state. */
  time: number;
  /** It is known to hold the only copy of someone's work. */
  pinned: boolean;
}

/**
 * `use` is shared. `tidy` keeps out other tidying, and `prune` keeps out `use` while objects are deleted.
 * `hold.<tree>` keeps one snapshot whole.
 */
type Claim = "use" | "tidy" | "prune" | `hold.${string}`;

/**
 * The snapshots of one folder: a git object database of our own, with no refs and no locks.
 * Files appear in it whole or not at all, so a kill at any point leaves it sound.
 */
export class Store {
  private constructor(
    readonly folder: string,
    readonly root: string,
    private readonly runGit: Git,
  ) {}

  static open(home: string, root: string, git: Git): Store {
    const store = new Store(join(home, Store.nameFor(root)), root, git);
    if (!existsSync(store.path("root"))) store.create(configFor(root));
    return store;
  }

  /** A store in a folder of the caller's, which no limit applies to. It may read the objects of a `lender`. */
  static openApart(folder: string, root: string, git: Git, config: string, lender?: string): Store {
    const store = new Store(folder, root, git);
    if (!existsSync(store.path("root"))) store.create(config, lender);
    return store;
  }

  static find(home: string, name: string, git: Git): Store | undefined {
    const file = join(home, name, "root");
    return existsSync(file) ? new Store(join(home, name), readFileSync(file, "utf8"), git) : undefined;
  }

  static nameFor(root: string): string {
    return sha256(root).slice(0, 12);
  }

  get name(): string {
    return basename(this.folder);
  }

  /** The name of a snapshot outside its store. */
  keyOf(tree: string): string {
    return `${this.name}-${tree}`;
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  list(folder: string): string[] {
    return existsSync(this.path(folder)) ? readdirSync(this.path(folder)) : [];
  }

  tempPath(): string {
    return this.path("temp", uniqueName());
  }

  write(name: string, content: string | Uint8Array): void {
    const draft = this.tempPath();
    try {
      writeFileSync(draft, content, { mode: 0o600 });
      renameSync(draft, this.path(name));
    } catch (error) {
      rmSync(draft, { force: true });
      throw namingFullDisk(error, this.folder);
    }
  }

  /** Git reads no configuration here but the store's own, so there is nothing that it could be made to run. */
  run(args: string[], options: GitOptions, cwd = this.folder): Promise<GitResult> {
    const env = {
      ...options.env,
      GIT_DIR: this.folder,
      // Git for Windows cannot open the null device as a configuration file.
      GIT_CONFIG_GLOBAL: this.path("config"),
      GIT_CONFIG_NOSYSTEM: "1",
    };
    return this.runGit(cwd, args, { ...options, env, unfiltered: true });
  }

  async git(args: string[], options: GitOptions, cwd?: string): Promise<Buffer> {
    return (await this.run(args, options, cwd)).stdout;
  }

  /** The content of each object, such as `<tree>:about`, or undefined for one that is not here. */
  async read(names: readonly string[], options: GitOptions): Promise<(Buffer | undefined)[]> {
    if (names.length === 0) return [];
    return splitObjects(await this.git(["cat-file", "--batch"], { ...options, input: asLines(names) }));
  }

  /** The size of each of these objects, and the content of as many as are worth holding at once, smallest first. */
  async readSmall(
    ids: readonly string[],
    options: GitOptions,
  ): Promise<{ sizes: Map<string, number>; contents: Map<string, Buffer | undefined> }> {
    const sizes = await this.measure([...new Set(ids)], options);
    let total = 0;
    const small = [...sizes]
      .sort(([, a], [, b]) => a - b)
      .filter(([, size]) => size <= MAX_SMALL_BYTES && (total += size) <= 8 * MAX_SMALL_BYTES);
    const contents = await this.read(
      small.map(([id]) => id),
      options,
    );
    return { sizes, contents: new Map(small.map(([id], at) => [id, contents[at]])) };
  }

  /** The size of each of these objects that is here. */
  async measure(
    ids: readonly string[],
    options: GitOptions,
    size: "objectsize" | "objectsize:disk" = "objectsize",
  ): Promise<Map<string, number>> {
    if (ids.length === 0) return new Map();
    const args = ["cat-file", "--buffer", `--batch-check=%(objectname) %(${size})`];
    const lines = linesOf(await this.git(args, { ...options, input: asLines(ids) }));
    const found = lines.filter((line) => !line.endsWith("missing"));
    return new Map(found.map((line) => [line.slice(0, 40), Number(line.slice(41))]));
  }

  /** A record is an empty file, which takes no block on the disk and cannot be half written. */
  record(tree: string, { pinned = false } = {}): void {
    writeFileSync(this.path("records", pinned ? `${tree}.pin` : tree), "", { mode: 0o600 });
  }

  has(tree: string): boolean {
    return existsSync(this.path("records", tree));
  }

  /** Latest first. */
  records(): SnapshotRecord[] {
    const names = new Set(this.list("records"));
    const records = [...names].flatMap((tree) => {
      const time = tree.endsWith(".pin") ? undefined : statsOf(this.path("records", tree))?.mtimeMs;
      return time === undefined ? [] : { tree, time, pinned: names.has(`${tree}.pin`) };
    });
    return records.sort((a, b) => b.time - a.time);
  }

  forget(tree: string): void {
    for (const name of [`${tree}.pin`, tree]) rmSync(this.path("records", name), { force: true });
  }

  /** Tells other processes what this one is doing. A claim lapses by itself, so a kill leaves nothing stuck. */
  claim(kind: Claim, ms: number): Disposable {
    const file = this.path("claims", `${kind}-${Math.ceil(Date.now() + ms)}-${uniqueName()}`);
    writeFileSync(file, "");
    return { [Symbol.dispose]: () => rmSync(file, { force: true }) };
  }

  countClaims(kind: Claim): number {
    return this.listClaims().filter((name) => name.startsWith(`${kind}-`)).length;
  }

  /** The names of those that have not lapsed. */
  listClaims(): string[] {
    return this.list("claims").filter((name) => Number(name.split("-")[1]) > Date.now());
  }

  /** The trees of which nothing may be evicted. */
  listHeld(): string[] {
    return this.listClaims().flatMap((name) => /^hold\.(\w+)/.exec(name)?.[1] ?? []);
  }

  /** Until it is disposed, no object is deleted, so new trees may rely on those that are here. */
  async use(ms: number, signal: AbortSignal): Promise<Disposable> {
    const claim = this.claim("use", ms + 1000);
    while (this.countClaims("prune") > 0) await sleep(5, undefined, { signal });
    return claim;
  }

  private create(config: string, lender?: string): void {
    for (const folder of ["objects/pack", "refs", "info", "records", "actions", "claims", "caches", "temp"])
      mkdirSync(this.path(folder), { recursive: true, mode: 0o700 });
    this.write("HEAD", "ref: refs/heads/none\n");
    this.write("config", config);
    if (lender) {
      mkdirSync(this.path("objects/info"), { recursive: true });
      this.write("objects/info/alternates", `${lender}\n`);
    }
    // This outranks the project's `.gitattributes`.
    this.write("info/attributes", "* -text -filter -ident !eol !diff !working-tree-encoding\n");
    this.write("root", this.root);
  }
}

export function uniqueName(): string {
  return randomBytes(6).toString("hex");
}

/** The objects in the output of `git cat-file --batch`. */
export function splitObjects(output: Buffer): (Buffer | undefined)[] {
  const objects: (Buffer | undefined)[] = [];
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const size = /^\w+ \w+ (\d+)\n$/.exec(output.toString("latin1", at, start))?.[1];
    objects.push(size === undefined ? undefined : output.subarray(start, start + Number(size)));
    at = size === undefined ? start : start + Number(size) + 1;
  }
  return objects;
}

export function ignoresCase(root: string): boolean {
  const inode = statsOf(root)?.ino;
  return (
    inode !== undefined &&
    [root.toUpperCase(), root.toLowerCase()].every((path) => statsOf(path)?.ino === inode)
  );
}

function configFor(root: string): string {
  // Git for Windows reports other inodes and change times than Node does.
  const windows =
    process.platform === "win32" ? "checkStat = minimal\ntrustctime = false\nfileMode = false\n" : "";
  return `[core]
repositoryFormatVersion = 0
compression = 1
bigFileThreshold = 8m
protectNTFS = false
protectHFS = false
ignoreCase = ${ignoresCase(root)}
${windows}[fastimport]
unpackLimit = 0
[pack]
writeReverseIndex = false
`;
}

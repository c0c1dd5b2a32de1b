import { basename } from "node:path";
import type { FileChange } from "../../../harnesses/steps.ts";
import { groupBy } from "../../../lists.ts";
import { realPath } from "../../../paths.ts";
import { CONFIG_FILE } from "../../../settings/project-file.ts";
import { effectsOf } from "../../../shell/effects.ts";
import { commandsAmong, type Operation } from "../../../shell/operation.ts";
import { pathOf } from "../../../shell/paths.ts";
import { asGit } from "../../../shell/programs/git.ts";
import { someOf } from "../../../text.ts";
import { readSmallText } from "../../walk.ts";
import { displayPath, isWithin } from "../files/known-folders.ts";
import type { ExpandContext } from "../files/targets.ts";
import { oneLine } from "../risk.ts";
import { branchesOf, CURRENT, isAmong, readBranch } from "./branches.ts";
import { commandMatcher } from "./commands.ts";
import { coverage, filesUnder, type Scope } from "./paths.ts";
import type { Guard } from "./sources.ts";
import { findExisting, findStaged } from "./staging.ts";
import { applyEdits, findTargets, readRestored, type Target } from "./targets.ts";
import { addsPhrase, countPhrase, messageOfCommit } from "./text.ts";
import { findLostRules } from "./weakening.ts";

/** An operation that goes against a rule. `stake` finishes a sentence that starts with the operation. */
export interface Breach {
  operation: Operation;
  stake: string;
}

/** Matches one action against guards. What it learns of the disk for one guard serves the rest. */
export class GuardCheck {
  private targets: Promise<Target[]> | undefined;
  private staged: Promise<Map<string, Operation>> | undefined;
  private readonly contents = new Map<string, Promise<string[]>>();
  private readonly matchers = new Map<Operation, (glob: string) => boolean>();

  constructor(
    private readonly operations: readonly Operation[],
    private readonly changes: readonly FileChange[],
    private readonly context: ExpandContext,
    /** By `performance.now()`. A signal cannot stop matching, which never waits. */
    private readonly ends: number,
  ) {}

  async findBreach(guard: Guard): Promise<Breach | undefined> {
    const { places } = this.context;
    const scope = {
      root: guard.folder ?? places.project?.root ?? places.cwd,
      home: places.home,
      checkTime: this.checkTime,
    };
    const kinds = [
      this.findCommands(guard),
      guard.added_text ? this.findAddedText(guard, scope) : this.findChanges(guard, scope),
      this.findStaging(guard, scope),
    ];
    for (const kind of kinds) {
      for await (const { operation, stake } of kind) {
        const branch = guard.branches && (await this.findBranch(operation, guard.branches));
        if (guard.branches && !branch) continue;
        const where = branch ? ` on ${branch === "*" ? "a branch that it pushes" : oneLine(branch, 80)}` : "";
        return { operation, stake: `${stake && `${stake}, which `}is guarded${where} by ${guard.origin}` };
      }
    }
    return undefined;
  }

  /** For each of the project's files of rules that would be left enforcing less. */
  async findWeakenings(): Promise<Breach[]> {
    const { places, signal } = this.context;
    const root = places.project?.root;
    const files = (await this.listTargets()).filter(({ path }) => basename(path) === CONFIG_FILE);
    const breaches: Breach[] = [];
    for (const [path, named] of groupBy(files, (target) => realPath(target.path))) {
      const targets = named.filter(({ effect }, at) => effect !== named[at - 1]?.effect);
      const [before, last] = [readSmallText(path), targets.at(-1)];
      if (!before || !last || !root || !named.some((target) => isWithin(target.path, root))) continue;
      let after: string | undefined = before;
      for (const target of targets)
        after = (await readRestored(target, this.context)) ?? applyEdits(after, target.readEdits());
      const lost = someOf(await findLostRules(before, after ?? "", signal), 3);
      const name = displayPath(last.path, places);
      const stake =
        after === undefined
          ? `would change ${name} in a way that cannot be foreseen, and may drop ${lost}`
          : `would drop or loosen ${lost} in ${name}`;
      if (lost) breaches.push({ operation: last.operation, stake });
    }
    return breaches;
  }

  private readonly checkTime = (): void => {
    if (performance.now() > this.ends) throw new DOMException("Matching took too long.", "TimeoutError");
  };

  private listTargets(): Promise<Target[]> {
    return (this.targets ??= findTargets(this.operations, this.changes, this.context));
  }

  private *findCommands({ commands = [], message_text: phrases = [], folder }: Guard): Generator<Breach> {
    if (commands.length + phrases.length === 0) return;
    for (const operation of commandsAmong(this.operations)) {
      const { cwd } = asGit(operation)?.moved ?? operation;
      if (folder && !(cwd && isWithin(realPath(cwd), folder))) continue;
      const matches = this.matchers.get(operation) ?? commandMatcher(operation);
      this.matchers.set(operation, matches);
      if (this.findFirst(commands, matches)) yield { operation, stake: "" };
      const message = phrases.length > 0 && messageOfCommit(operation, (path) => this.readWritten(path));
      const phrase = message && this.findFirst(phrases, (one) => countPhrase(one.toLowerCase(), message) > 0);
      if (phrase) yield { operation, stake: `would put "${oneLine(phrase, 80)}" in a message` };
    }
  }

  private findFirst(patterns: readonly string[], matches: (pattern: string) => boolean): string | undefined {
    return patterns.find((pattern) => {
      this.checkTime();
      return matches(pattern);
    });
  }

  /** A file as the script writes it, or else as it is. */
  private readWritten(path: string | undefined): string | undefined {
    const writes = commandsAmong(this.operations).flatMap((command) =>
      effectsOf(command).flatMap((effect) =>
        pathOf(effect.target, command.cwd) === path ? (effect.newText ?? []) : [],
      ),
    );
    return writes.length > 0 ? writes.join("\n") : readSmallText(path);
  }

  private async *findChanges({ paths, existing_only }: Guard, scope: Scope): AsyncGenerator<Breach> {
    const targets = paths ? await this.listTargets() : [];
    if (!paths || targets.length === 0) return;
    const { places, signal } = this.context;
    const covers = coverage(paths, scope);
    for (const { operation, effect, path } of targets) {
      if (existing_only && effect.action === "create") continue;
      // Only the files in a folder tell whether it has anything that is guarded, or that is not new.
      const isSettled = covers(path) && !existing_only;
      if (effect.recursive && !isSettled && !this.contents.has(path))
        this.contents.set(path, filesUnder(path, signal));
      const inside = effect.recursive && !isSettled ? await this.contents.get(path) : [];
      const covered = [path, ...(inside ?? [])].filter(covers);
      const found = existing_only
        ? await findExisting(covered, places.project?.root, this.context)
        : covered[0];
      if (found) yield { operation, stake: `would change ${displayPath(found, places)}` };
    }
  }

  private async *findAddedText(
    { paths = [], added_text: phrases = [] }: Guard,
    scope: Scope,
  ): AsyncGenerator<Breach> {
    const targets = await this.listTargets();
    if (targets.length === 0) return;
    const covers = coverage(paths, scope);
    for (const target of targets) {
      const { operation, effect, path } = target;
      // A rule has to be able to name what it forbids, and text that is only moved or copied is not new.
      if (basename(path) === CONFIG_FILE || (effect.sources && this.changes.length === 0) || !covers(path))
        continue;
      const edits = target.readEdits() ?? [];
      const before = (): string => readSmallText(path) ?? "";
      const phrase = this.findFirst(phrases, (one) => edits.some((edit) => addsPhrase(one, edit, before)));
      if (phrase)
        yield {
          operation,
          stake: `would add "${oneLine(phrase, 80)}" to ${displayPath(path, this.context.places)}`,
        };
    }
  }

  private async *findStaging({ staged_paths: globs }: Guard, scope: Scope): AsyncGenerator<Breach> {
    const staged = globs && (await (this.staged ??= findStaged(this.operations, this.context)));
    if (!globs || !staged?.size) return;
    const covers = coverage(globs, scope);
    for (const [path, operation] of staged) {
      const verb = asGit(operation)?.subcommand === "commit" ? "commit" : "stage";
      if (covers(path)) yield { operation, stake: `would ${verb} ${displayPath(path, this.context.places)}` };
    }
  }

  private async findBranch(operation: Operation, globs: readonly string[]): Promise<string | undefined> {
    const folder = (asGit(operation)?.moved ?? operation).cwd ?? this.context.places.cwd;
    const edited =
      operation.type === "files" ? operation.paths[0] && pathOf(operation.paths[0], folder) : undefined;
    for (const named of branchesOf(operation, this.operations.slice(0, this.operations.indexOf(operation)))) {
      const branch = named === CURRENT ? await readBranch(edited ?? folder, this.context) : named;
      if (branch && isAmong(branch, globs)) return branch;
    }
    return undefined;
  }
}

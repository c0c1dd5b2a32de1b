import type { Dirent, Stats } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { minimatch } from "minimatch";
import { fromShell, slashed, statsOf } from "../../../paths.ts";
import { matchesWildcard } from "../../../shell/wildcard.ts";
import { isToolFolder } from "../../folders.ts";
import { walk } from "../../walk.ts";
import { isLeftover, isToolFile } from "./names.ts";

/** `undefined` is "perhaps", for a test that is not modelled. A file that perhaps matches counts as found. */
type Truth = boolean | undefined;

interface Visit {
  /** Absent for a stand-in: any file that is not a tool's own and is not empty. */
  file?: { path: string; typed: string; kind: Dirent | Stats };
  found: boolean;
  pruned: boolean;
}

/** `sure` is false if the test is only perhaps reached. */
type Test = (visit: Visit, sure: boolean) => Truth;

const TAKES_A_VALUE =
  /^-(?:[acm](?:time|min)|size|newer\w*|i?regex|regextype|user|group|[ug]id|perm|links|inum|i?lname|fstype|samefile|xtype)$/;
const AGE_UNIT_MS: Record<string, number> = { "-mtime": 86_400_000, "-mmin": 60_000 };

/** What `find` would act on or print, without running it. `tokens` are the arguments after the roots. */
export async function runFind(
  roots: string[],
  tokens: string[],
  cwd: string,
  signal: AbortSignal,
): Promise<string[]> {
  const test = new Expression(tokens).compile();
  const limit = (name: string): number => Number(tokens[tokens.indexOf(name) + 1]);
  const least = tokens.includes("-mindepth") ? limit("-mindepth") : 0;
  const most = tokens.includes("-maxdepth") ? limit("-maxdepth") : Infinity;

  // A search for `*.pyc` can find nothing of value, so no tree is too large to answer for in time.
  const standIn: Visit = { found: false, pruned: false };
  test(standIn, true);
  if (!standIn.found) return [];

  const found: string[] = [];
  for (const typedRoot of roots) {
    const root = resolve(cwd, fromShell(typedRoot));
    const consider = (path: string, kind: Dirent | Stats, depth: number): boolean => {
      const typed =
        depth === 0 ? typedRoot : `${typedRoot.replace(/\/$/, "")}/${slashed(relative(root, path))}`;
      const visit: Visit = { file: { path, typed, kind }, found: false, pruned: false };
      if (depth >= least) test(visit, true);
      if (visit.found) found.push(path);
      return !visit.pruned && depth < most && !isToolFolder(basename(path));
    };
    const stats = statsOf(root, true);
    if (stats && consider(root, stats, 0)) await walk(root, signal, consider);
  }
  return found;
}

class Expression {
  private at = 0;
  private acts = false;

  constructor(private readonly tokens: string[]) {}

  compile(): Test {
    const test = this.either();
    return this.acts ? test : both(test, act);
  }

  private either(): Test {
    let test = this.all();
    while (/^(?:-o|-or|,)$/.test(this.tokens[this.at] ?? "")) {
      this.at++;
      test = not(both(not(test), not(this.all())));
    }
    return test;
  }

  private all(): Test {
    let test: Test = () => true;
    while (!/^(?:-o|-or|,|\))$/.test(this.tokens[this.at] ?? ")")) test = both(test, this.one());
    return test;
  }

  private one(): Test {
    const token = this.tokens[this.at++] ?? "";
    const value = (): string => this.tokens[this.at++] ?? "";
    if (token === "!" || token === "-not") return not(this.one());
    if (token === "(") {
      const test = this.either();
      this.at++;
      return test;
    }
    if (/^-(?:delete|print[0f]?|exec(?:dir)?|ok(?:dir)?)$/.test(token)) {
      if (token === "-printf") value();
      if (/^-(?:exec|ok)/.test(token)) while (!/^[;+]$/.test(this.tokens[this.at++] ?? ";"));
      this.acts = true;
      return act;
    }
    if (/^-i?name$/.test(token)) return byName(value(), token === "-iname");
    if (/^-i?(?:path|wholename)$/.test(token)) {
      const fold = (text: string): string => (token.startsWith("-i") ? text.toLowerCase() : text);
      const pattern = fold(value());
      return ({ file }) => file && matchesWildcard(fold(file.typed), pattern);
    }
    if (token === "-type") {
      const types = value();
      return ({ file }) =>
        file && types.includes(file.kind.isDirectory() ? "d" : file.kind.isFile() ? "f" : "l");
    }
    if (token in AGE_UNIT_MS) return byAge(value(), AGE_UNIT_MS[token] ?? 1);
    if (token === "-size" && /^0c?$/.test(this.tokens[this.at] ?? "") && value()) return () => false;
    // Nothing empty is worth holding for.
    if (token === "-empty") return () => false;
    if (token === "-prune") return prune;
    if (/^-m(?:in|ax)depth$/.test(token)) value();
    if (!TAKES_A_VALUE.test(token)) return () => true;
    value();
    return () => undefined;
  }
}

const act: Test = (visit) => (visit.found = true);

const prune: Test = (visit, sure) => {
  visit.pruned ||= sure;
  return true;
};

function both(left: Test, right: Test): Test {
  return (visit, sure) => {
    const first = left(visit, sure);
    if (first === false) return false;
    const second = right(visit, sure && first === true);
    return second === false ? false : first && second;
  };
}

function not(test: Test): Test {
  return (visit, sure) => {
    const truth = test(visit, sure);
    return truth === undefined ? undefined : !truth;
  };
}

function byName(pattern: string, nocase: boolean): Test {
  const sample = pattern.replaceAll("*", "x").replaceAll(/\[(\w)\w*\]/g, "$1");
  const ofTools =
    isToolFolder(sample) || isToolFile(sample) || (sample.endsWith(".tmp") && isLeftover(sample));
  const fold = (text: string): string => (nocase ? text.toLowerCase() : text);
  return ({ file }) => {
    if (!file) return ofTools ? false : undefined;
    const name = basename(file.typed);
    return pattern.includes("[")
      ? minimatch(name, pattern, { dot: true, nocase, noext: true, nobrace: true })
      : matchesWildcard(fold(name), fold(pattern));
  };
}

function byAge(value: string, unitMs: number): Test {
  const bound = Math.abs(Number(value));
  return ({ file }) => {
    if (!file || Number.isNaN(bound)) return undefined;
    const age = Math.floor((Date.now() - (statsOf(file.path)?.mtimeMs ?? 0)) / unitMs);
    return value.startsWith("+") ? age >= bound : value.startsWith("-") ? age < bound : age === bound;
  };
}

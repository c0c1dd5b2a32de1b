// A glob may come from a repository, so matching never backtracks further than the latest wildcard.
import { braceExpand } from "minimatch";
import { fitsPattern } from "../shell/wildcard.ts";

const MAX_EXPANSIONS = 200;
const TOKEN = /\[[!^]?\]?[^[\]]*\]|[^]/gu;

/** A glob that also matches all that is under what it names. Paths have forward slashes. */
export function globMatcher(glob: string): (path: string) => boolean {
  const patterns = braceExpand(glob, { braceExpandMax: MAX_EXPANSIONS }).map((one) => [
    ...one.split(/\/+/),
    "**",
  ]);
  return (path) => patterns.some((pattern) => fitsPattern(path.split("/"), pattern, "**", fitsName));
}

function fitsName(name: string, glob: string): boolean {
  // A folder may be called `[id]`.
  if (name === glob || !/[*?[]/.test(glob)) return name === glob;
  return fitsPattern(Array.from(name), glob.match(TOKEN) ?? [], "*", fitsCharacter);
}

function fitsCharacter(character: string, token: string): boolean {
  if (token.length < 3) return token === "?" || token === character;
  const isNegated = /^.[!^]/.test(token);
  const ranges = token.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gu);
  return [...ranges].some(([, from = "", to = from]) => from <= character && character <= to) !== isNegated;
}

/** Reads a glob as a line of `.gitignore`, for paths from the project's root. */
export function pathMatcher(typed: string): (path: string) => boolean {
  const glob = typed.trim().replaceAll("\\", "/");
  if (/^\.?\/?$/.test(glob)) return () => true;
  const isAnchored = /\/./.test(glob);
  const bare = glob.replace(/\/(?:\*\*)?$/, "");
  return globMatcher(isAnchored ? bare.replace(/^\.?\//, "") : `**/${bare}`);
}

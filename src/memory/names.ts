// The files, folders and programs that a memory's text names.
import { matchesWildcard } from "../shell/wildcard.ts";
import type { Cue } from "./cues.ts";
import { termsOf } from "./terms.ts";
import { significanceInCode } from "./vocabulary.ts";

const MAX_PATHS = 20;
const WORD = /[\p{L}\p{N}_*.@~/\\[\]-]+/gu;
/** It has a slash or an extension, or is a file that is known to go without. */
const PATH =
  /[\p{L}\p{N}*]\/|[\p{L}\p{N}*\]]\.\p{L}[\p{L}\p{N}]*$|^\.\p{L}|^(?:Docker|Make|Gem|Rake|Just|Proc|Jenkins)file$/u;
/** Their names alone say nothing of what a command does, or are words in their own right. */
const GENERAL_PROGRAM =
  /^(?:git|gh|go|make|just|task|mise|node|deno|bunx?|np[mx]|pnpm|yarn|python[\d.]*|uv|cargo|ruby|java|dotnet|(?:ba|z)?sh|env|time(?:out)?|open|kill|watch|sort|split|join|alias|install|patch|service|source|command)$/;
/** Ends a text that is about to rule something out, as in "never", "do not call" and "instead of yarn or". */
const RULING_OUT =
  /\b(?:never|not|no|don['’]t|avoid|instead of|rather than)(?: (?:use|using|run|call))?(?: \S+,| \S+ n?or| n?or)* [`"']?$/i;
/** Follows a program's name when no subcommand does. */
const STANDING_ALONE = /^[`"']?(?:[^\w ]|$| (?:n?or|and|in|here|for|to|directly|because)\b| [^\w-])/;
/** Captures what must be left as it is, from "never edit X" or from "X must not be changed". */
const NOT_TO_EDIT =
  /\b(?:never|not|don['’]t) (?:hand-)?(?:edit|modify|change|touch|rewrite)((?: [^\s,.;:]+){1,4})|\b((?:[\w-]{1,40} ){1,3})(?:(?:must|should|may|can) ?(?:not|never) be (?:edited|modified|changed)|(?:is|are) (?:append-only|read-only|generated))/gi;
/** Captures the step that a rule is for, from "never push", "before any deploy" or "Deploy only on Tuesdays". */
const RULE_FOR =
  /\b(?:never|don['’]t|do not|before|after)(?: (?:any|each|every|an?|you|run|running|git))* `?([\w-]+)|(?:^|[.!] )(\w+) only\b/gim;
/** To prescribe one of these is to rule out the others. */
const RIVALS = [
  ["npm", "pnpm", "yarn", "bun"],
  ["pip", "uv", "poetry", "pipenv"],
];
const MANAGES_PACKAGES = /^\S+(?:$| (?:install|ci|add|uninstall|remove|update|upgrade|sync)\b)/;
const PRESCRIBED = /(?<!(?:never|not|n['’]t) )\b(?:uses?|prefers?) [`*]*(\w+)/gi;

/** The words by which to find the memories that may name a cue. */
export function namesOf(cue: Cue): string[] {
  if (cue.type === "command") return [...cue.programs, ...cue.programs.flatMap(rivalsOf), ...cue.watched];
  return cue.type === "file" ? [cue.path] : [];
}

/** Whether a text names the file, program or step in hand, so that it needs nothing else in common with it. */
export function namesCue(text: string, cue: Cue): boolean {
  if (cue.type === "file") return namesPath(text, cue.path) || forbidsEditing(text, cue.path);
  if (cue.type === "error") return false;
  return (
    cue.programs.some((program) => namesProgram(text, program.toLowerCase())) ||
    (MANAGES_PACKAGES.test(cue.subject) && prescribesRival(text, cue.programs)) ||
    governs(text, cue.steps) ||
    cue.watched.some((word) => text.toLowerCase().includes(word))
  );
}

/** As written, with forward slashes. Some are no paths at all, such as `and/or`, and so match no file. */
export function pathsNamedIn(text: string): string[] {
  const words = (text.match(WORD) ?? []).filter((word) => word.length < 300);
  const bare = words.map((word) =>
    word
      .replaceAll("\\", "/")
      .replace(/^\*\*(.+)\*\*\.?$/, "$1")
      .replaceAll(/^\.\/|\.+$/g, ""),
  );
  return [...new Set(bare.filter((word) => PATH.test(word)))].slice(0, MAX_PATHS);
}

/** Whether a text names the file at `path`, a folder that holds it, or a glob for it. A name may start at any depth. */
function namesPath(text: string, path: string): boolean {
  return pathsNamedIn(text).some((named) =>
    matchesWildcard(`/${path}/`, `*/${named.replaceAll(/^\/|\/$|\*\*\//g, "")}/*`),
  );
}

/** As "never edit applied migrations" does for any file in a folder of that name. */
function forbidsEditing(text: string, path: string): boolean {
  const names = path
    .replace(/\.\w+$/, "")
    .split("/")
    .map((name) => termsOf(name).join(" "));
  return Array.from(text.matchAll(NOT_TO_EDIT)).some(([, object, subject]) =>
    termsOf(object ?? subject ?? "").some((term) => names.includes(term) && significanceInCode(term) === 1),
  );
}

function rivalsOf(program: string): string[] {
  return RIVALS.find((group) => group.includes(program)) ?? [];
}

function prescribesRival(text: string, programs: readonly string[]): boolean {
  const prescribed = Array.from(text.matchAll(PRESCRIBED), ([, name = ""]) => name.toLowerCase());
  return (
    !programs.some((program) => prescribed.includes(program)) &&
    programs.flatMap(rivalsOf).some((rival) => prescribed.includes(rival))
  );
}

function governs(text: string, steps: readonly string[]): boolean {
  const taken = new Set(steps.flatMap(termsOf));
  return Array.from(text.matchAll(RULE_FOR)).some(([, step, first]) =>
    // "Force-push" takes both of its words.
    (step ?? first ?? "").split("-").every((word) => taken.has(termsOf(word)[0] ?? "")),
  );
}

/** A general program counts only where it is ruled out as a whole: npm in "never npm", not git in "never git push". */
function namesProgram(text: string, name: string): boolean {
  const isTelling =
    !GENERAL_PROGRAM.test(name) && termsOf(name).some((term) => significanceInCode(term) === 1);
  return Array.from(text.matchAll(/[\w-]+(?:\.\w+)*/g)).some(({ 0: word, index }) => {
    if (word.toLowerCase() !== name) return false;
    const end = index + word.length;
    const [ahead, behind] = [text.slice(Math.max(0, index - 60), index), text.slice(end, end + 12)];
    return isTelling || (RULING_OUT.test(ahead) && STANDING_ALONE.test(behind));
  });
}

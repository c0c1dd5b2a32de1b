import { join, posix } from "node:path";
import { maskCommand, maskSecrets } from "../../secrets/mask.ts";
import { exceptionsIn, type Guards, tidyGuards } from "../../settings/guards.ts";
import type { ProjectCheck } from "../../settings/project-checks.ts";
import type { ShellCommand } from "../../shell/command.ts";
import { readScript } from "../../shell/script.ts";
import { clip, flatten } from "../../text.ts";
import { checkReader } from "../checks/candidates/find.ts";
import { scopeOf } from "../checks/relevance.ts";
import { commandMatcher } from "../gate/guards/commands.ts";
import { pathMatcher } from "../path-globs.ts";
import { ELSEWHERE, isConditional, markSpans } from "./clauses.ts";
import type { Instructions } from "./instructions.ts";
import { type Block, splitSentences } from "./markdown.ts";
import { asTyped, guardsFromSentence, type Locate } from "./sentence.ts";
import { waitFromCode, waitFromSentence } from "./waits.ts";

/** A rule as it is written. */
export interface Stated {
  file: Instructions;
  block: Block;
  sentence: string;
}

export type Proposal = {
  /** Such as `AGENTS.md:12`. */
  source: string;
  /** The rule's own words. */
  reason: string;
  byModel?: true;
} & ({ type: "guard"; folder: string; guards: Guards } | { type: "check"; check: ProjectCheck });

export interface Project {
  root: string;
  /** Every file, from the root. */
  paths: readonly string[];
}

const NEGATIVE =
  /\b(?:never|not|no|don'?t|avoid|instead|rather|forbidden|prohibited|banned|wrong|bad|breaks?|fails?)\b|[❌🚫⛔]/iu;
const BAD_EXAMPLE = /[❌🚫⛔]|^\W*(?:wrong|bad|never|do not|don'?t)\b/imu;
/** The whole of a lead whose items are what must not be done. */
const BANNING_LEAD =
  /^(?:(?:things |what )?(?:you |agents? |claude )?(?:must |should |to )?(?:never|do not|don'?ts?|not(?= to do))(?: (?:to )?do)?(?: th(?:is|ese))?|(?:forbidden|prohibited|banned)(?: \w+){0,2})((?: (?:run|use|commit|edit|modify|touch))?)(?: (?:these|the following)(?: \w+)?)?:?$/i;
const REGISTERS = ["index.*", "mod.rs", "lib.rs", "README*", "_journal.json"];
const MAKES_EXCEPTION =
  /^(?:the (?:only|one|sole) exception|exceptions?|except|unless|only (?:if|when)|if you (?:must|really|need|have to))\b/i;

/** What the common forms give, and the rules that they leave. */
export function propose(
  files: readonly Instructions[],
  project: Project,
): { proposals: Proposal[]; left: Stated[] } {
  const proposals: Proposal[] = [];
  const left: Stated[] = [];
  const checkOf = checkReader(project.root);
  for (const file of files) {
    const settle = settlerFor(file, files, project);
    const locate = locatorFor(file, project);
    for (const block of file.blocks) {
      const sentences = block.isCode ? [block.text] : splitSentences(block.text);
      const isNarrowed =
        block.leads.some(narrows) || sentences.some((one) => MAKES_EXCEPTION.test(markSpans(one).text));
      for (const [at, typed] of sentences.entries()) {
        const sentence = at === 0 && !block.isCode ? withLead(typed, block.leads) : typed;
        const stated = { file, block, sentence };
        const guards = block.isCode || isNarrowed ? [] : guardsFromSentence(sentence, locate);
        const wait = block.isCode
          ? waitFromCode(sentence, block.leads)
          : waitFromSentence(sentence, block.leads, sentences[at - 1]);
        const checks = (wait?.commands ?? []).flatMap((command): Proposal[] => {
          const found = checkOf(command, join(project.root, file.folder));
          const paths = file.folder ? [`${file.folder}/`] : file.globs;
          const reason = block.isCode ? block.leads.at(-1) : sentence;
          return found && wait
            ? [
                {
                  ...originOf(stated, reason),
                  type: "check",
                  check: { ...found, paths, before: wait.before },
                },
              ]
            : [];
        });
        const found = [...guards.flatMap((one) => settle(stated, one) ?? []), ...checks];
        proposals.push(...found);
        if (!block.isCode && guards.length + checks.length === 0 && isBan(sentence)) left.push(stated);
      }
    }
  }
  return { proposals, left };
}

function isBan(sentence: string): boolean {
  return /\b(?:never|do not|don'?t|must not|forbidden|prohibited|banned|not allowed|instead of|read-only)\b|^no |, not /i.test(
    markSpans(sentence).text,
  );
}

/** A lead such as "When releasing:" or "In tests:". A heading such as "When committing" only names a topic. */
function narrows(lead: string): boolean {
  const { text } = markSpans(splitSentences(lead).at(-1) ?? "");
  if (text.length < 40 && ELSEWHERE.test(text)) return true;
  return (
    isConditional(text) &&
    !/^(?:when|before) (?:you )?(?:commit|push|work|writ|mak|edit|cod|contribut)\w*(?: (?:code|changes|(?:in|on|with) this \w+))?:?$/i.test(
      text,
    )
  );
}

/** An item under "Never:" says "never" too. */
function withLead(sentence: string, leads: readonly string[]): string {
  const lead = markSpans(leads.at(-1) ?? "").text;
  const verb = BANNING_LEAD.exec(lead)?.[1];
  if (verb === undefined || /^(?:never|do not|don'?t|no)\b/i.test(markSpans(sentence).text)) return sentence;
  const implied = /command/i.test(lead) ? " run" : "";
  return `Never${(verb || implied).toLowerCase()} ${sentence.replace(/^[^\w`*.]+/u, "").replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase())}`;
}

function originOf({ file, block }: Stated, words = ""): Pick<Proposal, "source" | "reason"> {
  const plain = flatten(
    words
      .split(/(`[^`]*`)/)
      .map((part, at) => (at % 2 ? part : part.replaceAll("**", "")))
      .join(""),
  );
  return { source: `${file.path}:${block.line}`, reason: clip(maskSecrets(plain), 400) };
}

/** Makes a proposal of a guard, less any part that would hold what the instructions themselves ask for. */
export function settlerFor(
  file: Instructions,
  files: readonly Instructions[],
  { root, paths }: Project,
): (stated: Stated, guards: Guards) => Proposal | undefined {
  let advised: ((glob: string) => boolean)[] | undefined;
  const isAdvised = (glob: string): boolean => {
    advised ??= files
      .filter(({ folder }) => folder === file.folder)
      .flatMap((one) => commandsAdvisedBy(one, root))
      .map(commandMatcher);
    return advised.some((matches) => matches(glob));
  };
  return (stated, given) => {
    const guards = { ...given };
    if (guards.commands)
      guards.commands = guards.commands.filter(
        (glob) => maskCommand(glob) === glob && (guards.branches || !isAdvised(glob)),
      );
    if (guards.added_text && file.globs.length > 0)
      guards.paths = [...file.globs, ...exceptionsIn(guards.paths)];
    if (guards.existing_only && guards.paths) {
      // Each new file in such a folder has to be listed in these.
      const covered = paths.filter(
        scopeOf(guards.paths.map((glob) => posix.join(file.folder, /\/./.test(glob) ? "" : "**", glob))),
      );
      guards.paths = [
        ...guards.paths,
        ...REGISTERS.filter((glob) => covered.some(pathMatcher(glob))).map((glob) => `!${glob}`),
      ];
    }
    const tidy = tidyGuards(guards);
    // The words that follow a ban often say what to do instead.
    const { text } = stated.block;
    const words = text.length <= 200 && text.includes(stated.sentence) ? text : stated.sentence;
    return tidy
      ? { ...originOf(stated, words), type: "guard", folder: file.folder, guards: tidy }
      : undefined;
  };
}

/** The commands that a file shows with no word against them. */
function commandsAdvisedBy({ blocks }: Instructions, cwd: string): ShellCommand[] {
  const scripts = blocks.flatMap(({ text, isCode, leads }) => {
    const lead = leads.at(-1) ?? "";
    if (BANNING_LEAD.test(markSpans(lead).text)) return [];
    // In doubt an example counts as advice, since that costs only a guard.
    if (isCode) return BAD_EXAMPLE.test(lead) || BAD_EXAMPLE.test(text) ? [] : text.split("\n");
    return splitSentences(text).flatMap((sentence) => {
      const { text: marked, spans } = markSpans(sentence);
      const marks = marked.split(/[;—–]| - /).flatMap((clause) => {
        const praise = clause.slice(0, NEGATIVE.exec(clause)?.index);
        return /\b(?:use|run)\b/i.test(praise) || (praise === clause && clause.startsWith("§"))
          ? (praise.match(/§\d+/g) ?? [])
          : [];
      });
      return marks.flatMap((mark) => spans[Number(mark.slice(1))] ?? []);
    });
  });
  return [...new Set(scripts)]
    .slice(0, 2000)
    .flatMap(
      (script) => readScript(script.replace(/^\$ /, "").replaceAll(/<[\w -]+>/g, "x"), { cwd }).commands,
    )
    .filter(({ args }) => !args.some(({ text }) => /^(?:-g|--global)$/.test(text)));
}

/** A rule's path means the file beside it if there is one, and otherwise those further down that end so. */
function locatorFor({ folder }: Instructions, { paths }: Project): Locate {
  const inFolder = folder
    ? paths.flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : []))
    : paths;
  return (typed) => {
    const name = typed.replace(/^\//, "");
    const isBare = !/\/./.test(name);
    if (name.startsWith("~") || (isBare && name.includes("*"))) return [name];
    if (inFolder.some(pathMatcher(`/${name}`))) return [isBare ? `/${name}` : name];
    if (inFolder.some(pathMatcher(`**/${name}`))) return [isBare ? name : `**/${name}`];
    return asTyped(name);
  };
}

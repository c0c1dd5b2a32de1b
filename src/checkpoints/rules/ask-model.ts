import * as z from "zod";
import { FENCE_RULE, fenceAll } from "../../models/fence.ts";
import type { Panel } from "../../models/panel.ts";
import { forEachList, type Guards } from "../../settings/guards.ts";
import { clip } from "../../text.ts";
import { pathMatcher } from "../path-globs.ts";
import type { Instructions } from "./instructions.ts";
import { type Project, type Proposal, type Stated, settlerFor } from "./propose.ts";

export const MAX_ASKED = 150;
const MAX_FOLDERS = 200;

const INSTRUCTIONS = `A team wrote rules for its coding agents. You turn some of them into guards. A guard is matched mechanically against each command and edit of an agent; a match stops the agent and asks a person. A guard that stops legitimate work gets the whole tool switched off, while a rule left without one costs nothing. So give a guard only where practically every match would break the rule. Most rules, such as those on design, style or judgement, get none.

A guard has these lists. Leave empty those that you do not need.
- commands: globs for a command's first words, such as "terraform apply" or "git push --force". Options match in any order, and a command matches inside wrappers, so "pytest" would also stop "uv run pytest".
- paths: files that may not be edited, written, moved or deleted, as .gitignore lines, where "!" makes an exception. They start from the rule's folder. Do not guard build output, which is deleted routinely. With existing_only true, new files pass.
- staged_paths: files that may be edited, but not staged or committed.
- added_text: literal text that may not be added to a file; "*" is any text within a line. It matches in comments and strings too. paths then only says which files this is about, so give their extensions.
- message_text: literal text that may not be in a commit message.
- branches: limits the guard to these branches.

Copy commands, text and branches from the rule's own words, and paths from its words or from the list of folders. Give no guard for a rule whose condition or exception these lists cannot express; "without the user's approval" is not such a condition, since a match asks the user. rule is the rule's number.

${FENCE_RULE}`;

const Answer = z.object({
  guards: z.array(
    z.object({ rule: z.number(), ...forEachList(z.array(z.string())), existing_only: z.boolean() }),
  ),
});

/** Guards for rules that no common form fits. One is kept only if all that it names is in the rule or the project. */
export async function proposeByModel(
  panel: Panel,
  rules: readonly Stated[],
  files: readonly Instructions[],
  project: Project,
): Promise<Proposal[]> {
  const asked = rules.slice(0, MAX_ASKED);
  const folders = new Set(project.paths.flatMap((path) => /^(?:[^/]+\/){1,3}/.exec(path)?.[0] ?? []));
  const material = {
    rules: asked.map(describe).join("\n\n"),
    folders: [...folders].slice(0, MAX_FOLDERS).join("\n"),
  };
  const { value } = await panel.ask({
    instructions: INSTRUCTIONS,
    prompt: `${fenceAll(material)}\n\nGive the guards.`,
    schema: Answer,
  });
  return value.guards.flatMap(({ rule, ...guards }) => {
    const stated = asked[rule - 1];
    const proposal =
      stated &&
      isGrounded(guards, stated, project) &&
      settlerFor(stated.file, files, project)(stated, guards);
    return proposal ? { ...proposal, byModel: true } : [];
  });
}

function describe({ file, block, sentence }: Stated, at: number): string {
  return [
    `${at + 1}. ${clip(sentence, 600)}`,
    `   Under: ${clip([file.path, ...block.leads].filter(Boolean).join(" > "), 300)}`,
    block.text !== sentence && `   In: ${clip(block.text, 600)}`,
    file.folder && `   Folder: ${file.folder}/`,
  ]
    .filter(Boolean)
    .join("\n");
}

function isGrounded(guards: Guards, { file, block }: Stated, { paths }: Project): boolean {
  const { commands = [], added_text = [], message_text = [], branches = [], staged_paths = [] } = guards;
  const said = [...block.leads, block.text].join(" ").toLowerCase();
  const isSaid = (pattern: string): boolean => {
    const words = pattern
      .toLowerCase()
      .replace(/^git (?=\S)/, "")
      .match(/[\p{L}\p{N}]+/gu);
    return pattern.length <= 200 && words !== null && words.every((word) => said.includes(word));
  };
  const isThere = (glob: string): boolean => {
    const fits = pathMatcher(glob);
    return (
      /[\p{L}\p{N}]/u.test(glob) &&
      paths.some((path) => fits(file.folder ? path.slice(file.folder.length + 1) : path))
    );
  };
  const places = [...staged_paths, ...(added_text.length > 0 ? [] : (guards.paths ?? []))];
  return (
    [...commands, ...added_text, ...message_text, ...branches].every(isSaid) &&
    places.every((glob) => glob.startsWith("!") || isSaid(glob) || isThere(glob)) &&
    [staged_paths, places].every((globs) => globs.length === 0 || globs.some((glob) => !glob.startsWith("!")))
  );
}

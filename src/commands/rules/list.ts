import { gitOf } from "../../app/git.ts";
import { projectOf } from "../../app/project.ts";
import { guardOfMemory, listSubfolders, readProjectRules } from "../../checkpoints/gate/guards/sources.ts";
import { mutedRules } from "../../checkpoints/gate/permissions.ts";
import { GUARD, RULES, UNCHECKED } from "../../checkpoints/gate/rules/all.ts";
import { describeGuards, describeWait } from "../../checkpoints/rules/wording.ts";
import { findProject } from "../../git/project.ts";
import { groupBy } from "../../lists.ts";
import { scopesOf } from "../../memory/memory.ts";
import { guardedConstraints } from "../../memory/selection.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { CONFIG_FILE } from "../../settings/project-file.ts";
import { flatten } from "../../text.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";

const NONE =
  "This project has no rules of its own. To get some from AGENTS.md or CLAUDE.md, run: backsight rules import";

export async function listRules({ runtime, signal }: Session, { json }: { json?: boolean }): Promise<number> {
  const project = findProject(runtime.cwd);
  const {
    guards,
    checks: declared,
    problems,
  } = project
    ? await readProjectRules(
        project.root,
        await listSubfolders(gitOf(runtime), project.root, { signal, untracked: true }),
        signal,
      )
    : { guards: [], checks: [], problems: [] };
  const checks = declared.filter(({ before }) => before.length > 0);
  const name = await projectOf({ runtime, signal });
  const [saved, off] = await runtime.store.read(
    (db) => [guardedConstraints(db, scopesOf(name)), mutedRules(db, name)] as const,
  );
  guards.push(...saved.map(guardOfMemory));
  const muted = RULES.flatMap(({ id }) => (off.has(id) ? id : []));
  const observing = Boolean(runtime.settings.BACKSIGHT_OBSERVE);

  if (json) {
    const listed = guards.map(({ text, memoryId: _id, folder: _folder, ...rest }) => ({
      reason: maskSecrets(text),
      ...rest,
    }));
    print(JSON.stringify({ guards: listed, checks, muted, observing, problems }, null, 2));
  } else {
    const mark = (rule: string): string => (muted.includes(rule) ? " (muted)" : "");
    const entries = [
      ...checks.map((check) => ({
        origin: CONFIG_FILE,
        lines: [`A check of ${check.kind ?? "the project"}${mark(UNCHECKED.id)}`, describeWait(check)],
      })),
      ...guards.map((guard) => ({
        origin: guard.origin,
        lines: [flatten(guard.text) + mark(GUARD.id), ...describeGuards(guard)],
      })),
    ];
    const sections = [...groupBy(entries, ({ origin }) => origin)].map(([origin, some]) =>
      [origin, ...some.map(({ lines }) => lines.join("\n    "))].join("\n  "),
    );
    const builtIn = `Built in: the gate's rules, which backsight mute lists.${muted.length > 0 ? ` Muted here: ${muted.join(", ")}.` : ""}`;
    const note = observing ? ["BACKSIGHT_OBSERVE is set, so holds are only recorded."] : [];
    print(maskSecrets([...(sections.length > 0 ? sections : [NONE]), builtIn, ...note].join("\n\n")));
    for (const problem of problems) complain(problem);
  }
  return problems.length > 0 ? 2 : 0;
}

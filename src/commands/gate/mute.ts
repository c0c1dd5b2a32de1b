import { projectOf } from "../../app/project.ts";
import { mute, mutedRules, unmute } from "../../checkpoints/gate/permissions.ts";
import { RULES } from "../../checkpoints/gate/rules/all.ts";
import { SELF } from "../../checkpoints/gate/rules/self.ts";
import { InputError } from "../../errors.ts";
import { readProjectLabels } from "../../memory/projects/checkouts.ts";
import { print } from "../output.ts";
import type { Session } from "../session.ts";

export async function muteRule(
  session: Session,
  name: string | undefined,
  { here, undo }: { here?: boolean; undo?: boolean },
): Promise<number> {
  const { runtime, signal } = session;
  const { store, cwd } = runtime;
  const project = await projectOf(session);
  if (name === undefined) {
    const muted = await store.read((db) => mutedRules(db, project), { signal });
    print(
      RULES.map(
        ({ id, about }) => `${id.padEnd(19)}${muted.has(id) ? `[muted ${muted.get(id)}] ` : ""}${about}`,
      ).join("\n"),
    );
    return 0;
  }
  if (name === SELF.id)
    throw new InputError(`${name} cannot be muted: it is what keeps the agent from muting the others.`);
  const rule = RULES.find(({ id }) => id === name.trim().toLowerCase().replaceAll("_", "-"));
  if (!rule)
    throw new InputError(
      `There is no rule named ${name}. Choose from ${RULES.map(({ id }) => id).join(", ")}.`,
    );

  if (undo) {
    const changed = await store.write((db) => unmute(db, rule.id, project), { signal });
    print(changed ? `${rule.id} is in force again.` : `${rule.id} was not muted here.`);
    return 0;
  }
  if (here && !project) throw new InputError(`--here needs a git repository, and ${cwd} is not in one.`);
  await store.write((db) => mute(db, rule.id, here ? project : undefined), { signal });
  const place =
    here && project ? (await store.read(readProjectLabels, { signal }))(project) : "every project";
  print(
    `In ${place}, the gate no longer holds ${rule.about}.\nTo switch it back on: backsight mute --undo ${rule.id}`,
  );
  return 0;
}

// `backsight memory accept`: the user vouches for a proposed memory, or for a teammate's guards.
import { projectOf } from "../../app/project.ts";
import { describeGuards } from "../../checkpoints/rules/wording.ts";
import { isTrusted, type Memory, scopesOf } from "../../memory/memory.ts";
import { requireMemory } from "../../memory/rows.ts";
import { commitMemory } from "../../memory/save.ts";
import { acceptGuards } from "../../memory/team/replica.ts";
import { listMemories } from "../../memory/upkeep.ts";
import type { Database } from "../../store/driver.ts";
import { clip, flatten } from "../../text.ts";
import { print } from "../output.ts";
import type { Session } from "../session.ts";
import { awaitingHere } from "./team.ts";
import { byline } from "./wording.ts";

/** With no id, it lists the guards that wait. */
export async function accept(session: Session, ids: readonly string[]): Promise<number> {
  const { store } = session.runtime;
  for (const id of ids) {
    const memory = await store.read((db) => acceptOne(db, id), session);
    const effect = memory.guards ? "These guards now hold here." : "It is now trusted.";
    print(
      `${describe(memory)}\n  ${isTrusted(memory) ? effect : "It is untrusted, so they still hold nothing."}`,
    );
  }
  if (ids.length > 0) return 0;
  const scopes = scopesOf(await projectOf(session));
  const own = await store.read((db) => listMemories(db, { scopes }), session);
  const awaiting = [...own.filter((one) => isProposed(one) && one.guards), ...(await awaitingHere(session))];
  for (const memory of awaiting) print(describe(memory));
  print(
    awaiting.length > 0
      ? "\nTo make a memory's guards hold here, run: backsight memory accept <id>"
      : "No guards wait to be accepted.",
  );
  return 0;
}

function isProposed(memory: Memory): boolean {
  return !isTrusted(memory) && !memory.team_id && memory.status === "active";
}

/** A proposal is saved again as the user's own, which retires the untrusted copy. */
function acceptOne(db: Database, id: string): Memory {
  const memory = requireMemory(db, id);
  if (!isProposed(memory)) return db.transaction(() => acceptGuards(db, id)).immediate();
  const { content, kind, origin, tags, author, project, guards } = memory;
  const optional = {
    author: author ?? undefined,
    project: project ?? undefined,
    guards: guards ?? undefined,
  };
  const draft = { content, kind, origin, tags, external: false, ...optional };
  return commitMemory(db, draft, "first_hand").memory;
}

function describe({ id, author, content, guards, team_guards, team_id }: Memory): string {
  const heading = `${id}  ${team_id ? byline({ author }) : ""}`.trim();
  const held = describeGuards(team_guards ?? guards ?? {});
  return [heading, ...[clip(flatten(content), 1000), ...held].map(flatten)].join("\n  ");
}

import { authorOf, projectOf } from "../../app/project.ts";
import { requireTeamUrl, syncNow } from "../../app/team.ts";
import { withDeadline } from "../../deadline.ts";
import { asFailure } from "../../errors.ts";
import { type Memory } from "../../memory/memory.ts";
import { commitDurably } from "../../memory/save.ts";
import { countUnsent, listUnerased, queueProject } from "../../memory/team/outbox.ts";
import { listAwaiting, shareMemory } from "../../memory/team/replica.ts";
import { counted } from "../../text.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";
import { projectNamed } from "./scope.ts";
import { memories } from "./wording.ts";

/** How long a command whose change is already safe here waits to pass it on. */
const SEND_MS = 5000;

export async function sync(session: Session, { resend }: { resend?: boolean }): Promise<number> {
  const { runtime, signal } = session;
  requireTeamUrl(runtime);
  const project = resend && (await projectNamed(session, "project"));
  if (project) await runtime.store.write((db) => queueProject(db, project), session);
  const { sent, added, changed, forgotten, unreadable } = await syncNow(runtime, signal);
  print(
    `Sent ${counted(sent, "change")}. Received ${added} new, ${changed} changed and ${forgotten} forgotten.`,
  );
  if (unreadable > 0) complain(`Skipped ${memories(unreadable)} that this version of Backsight cannot read.`);
  if ((await runtime.store.read(listUnerased)).length > 0)
    print(
      "A server wipes the last traces of forgotten text from disk. To do it now, run: backsight memory erase",
    );
  const awaiting = await awaitingHere(session);
  if (awaiting.length > 0)
    print(
      `Teammates' guards on ${memories(awaiting.length)} hold nothing until you accept them: backsight memory accept`,
    );
  return 0;
}

/** After a command that may have changed a team memory. */
export async function passOn({ runtime, signal }: Session): Promise<void> {
  if (!runtime.settings.BACKSIGHT_TEAM_URL || (await runtime.store.read(countUnsent)).size === 0) return;
  await withDeadline(SEND_MS, signal, (inTime) => syncNow(runtime, inTime)).catch((error: unknown) => {
    const { kind, message } = asFailure(error);
    const why = kind === "timeout" ? "Its database did not answer in time." : message;
    complain(`It is done here, and reaches the team at a later sync. ${why}`);
  });
}

export async function share(session: Session, ids: readonly string[]): Promise<number> {
  const { runtime } = session;
  requireTeamUrl(runtime);
  await projectOf(session, undefined, { afresh: true });
  const author = await authorOf(session);
  const shared = await runtime.store.read(
    (db) => commitDurably(db, () => ids.map((id) => shareMemory(db, id, author))),
    session,
  );
  for (const { id, project } of shared) print(`${id} now belongs to the team of ${project}.`);
  await passOn(session);
  return 0;
}

export async function awaitingHere(session: Session): Promise<Memory[]> {
  const project = await projectOf(session);
  return project ? session.runtime.store.read((db) => listAwaiting(db, project)) : [];
}

import { allow, type HeldAction, heldActions } from "../../checkpoints/gate/permissions.ts";
import { print } from "../output.ts";
import type { Session } from "../session.ts";
import { ago } from "../when.ts";

export async function allowAction(
  { runtime: { store }, signal }: Session,
  code: string | undefined,
): Promise<number> {
  if (code !== undefined) {
    const action = await store.write((db) => allow(db, code, Date.now()), { signal });
    print(
      `${describe(action)}\n\nAllowed once, within the next hour. Tell the agent to try exactly that again.`,
    );
    return 0;
  }
  const held = await store.read((db) => heldActions(db, Date.now()), { signal });
  print(
    held.length > 0
      ? held.slice(0, 20).map(describe).join("\n\n")
      : "No action has been held in the last day.",
  );
  return 0;
}

function describe({ code, command, folder, reason, held_at, allowed_at }: HeldAction): string {
  return `${code}  ${command}\n  Held ${ago(held_at)} in ${folder}${allowed_at ? `, and allowed ${ago(allowed_at)}` : ""}.\n  ${reason}`;
}

import { messageOf } from "../../errors.ts";
import { isDamage, salvageMemories } from "../../memory/salvage.ts";
import type { Database } from "../../store/driver.ts";
import { RESCUE } from "../../store/store.ts";
import { damageIn } from "../memory/wording.ts";
import type { Session } from "../session.ts";
import type { Finding } from "./finding.ts";

export async function examineDatabase({ runtime: { store }, signal }: Session): Promise<Finding[]> {
  const subject = "Database";
  const waitOptions = { signal, waitMs: 5000 };
  await store.write(() => {}, waitOptions);
  const damage = await store.read(findDamage, waitOptions);
  if (damage)
    return [{ status: "fail", subject, detail: `${store.path} is damaged: ${damage}`, fix: RESCUE }];
  return [{ status: "ok", subject, detail: store.path }];
}

/** Reads every page, since one that is damaged goes unnoticed until a query happens to need it. */
function findDamage(db: Database): string {
  try {
    const lost = damageIn(salvageMemories(db));
    if (lost) return lost;
    const isSound = db.pragma("integrity_check(1)", { simple: true }) === "ok";
    return isSound ? "" : "it fails SQLite's integrity check, though every memory can be read";
  } catch (error) {
    if (!isDamage(error)) throw error;
    return messageOf(error);
  }
}

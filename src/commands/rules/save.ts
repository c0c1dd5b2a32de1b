import { posix } from "node:path";
import type { Proposal } from "../../checkpoints/rules/propose.ts";
import { groupBy } from "../../lists.ts";
import { CONFIG_FILE } from "../../settings/project-file.ts";
import { prepareAddition } from "../project-file.ts";

/** Gives the files that it wrote. If one cannot take its rules, none is written. */
export async function saveProposals(root: string, proposals: readonly Proposal[]): Promise<string[]> {
  const byFolder = groupBy(proposals, (one) => (one.type === "guard" ? one.folder : ""));
  const writes: (() => Promise<void>)[] = [];
  for (const [folder, some] of byFolder) {
    const guards = some.flatMap((one) => (one.type === "guard" ? { reason: one.reason, ...one.guards } : []));
    const checks = some.flatMap((one) => (one.type === "check" ? one.check : []));
    writes.push(await prepareAddition(root, folder, { guards, checks }));
  }
  for (const write of writes) await write();
  return [...byFolder.keys()].map((folder) => posix.join(folder, CONFIG_FILE));
}

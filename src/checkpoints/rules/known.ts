import { readProjectFile } from "../../settings/project-file.ts";
import type { ProjectGuard } from "../../settings/project-guards.ts";
import { isKept } from "../gate/guards/weakening.ts";
import type { Proposal } from "./propose.ts";

/** Without those that the project's files, or earlier proposals, already enforce. */
export async function withoutKnown(
  proposals: readonly Proposal[],
  root: string,
  signal: AbortSignal,
): Promise<Proposal[]> {
  const { checks } = await readProjectFile(root);
  const guards = new Map<string, ProjectGuard[]>();
  const fresh: Proposal[] = [];
  for (const proposal of proposals) {
    if (proposal.type === "check") {
      const { command, before } = proposal.check;
      const steps = before.filter(
        (step) => !checks.some((one) => one.command === command && one.before.includes(step)),
      );
      if (steps.length > 0) fresh.push({ ...proposal, check: { ...proposal.check, before: steps } });
      checks.push(proposal.check);
    } else {
      const { folder, reason } = proposal;
      const known = guards.get(folder) ?? (await readProjectFile(root, folder)).guards;
      const guard = { reason, ...proposal.guards };
      if (!(await isKept(guard, known, signal))) fresh.push(proposal);
      guards.set(folder, [...known, guard]);
    }
  }
  return fresh;
}

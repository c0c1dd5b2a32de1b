import { fenceAll } from "../../models/fence.ts";
import type { Route } from "../../models/routing.ts";
import { resolveCitations } from "../citations.ts";
import { blocks, bySeverity } from "../findings.ts";
import { explores, type Heard, type Hearing } from "../hearing.ts";
import { incomplete } from "../tracking/objections.ts";
import { type OneShotReply, oneShotSchema } from "../tracking/reply.ts";
import { instructionsFor, oneShotTask, reachOf } from "./prompts.ts";
import type { Dossier } from "./subject.ts";

/** From this round on, small points would only keep an untracked review going. */
const BLOCKERS_ONLY_FROM = 3;

/** One review that keeps no state. */
export async function reviewOnce(
  { subject, evidence }: Dossier,
  { round = 1, stakes }: { round?: number | undefined; stakes?: string | undefined },
  route: Route,
  hearing: Hearing,
): Promise<Heard<OneShotReply>> {
  const blockersOnly = round >= BLOCKERS_ONLY_FROM;
  const heard = await hearing.ask(route, {
    label: "one-shot",
    instructions: instructionsFor(subject.mode, false),
    evidence: [evidence, fenceAll({ stakes, ...subject.remarks })].filter(Boolean).join("\n\n"),
    prompt: `${oneShotTask(subject.mode, blockersOnly)}\n\n${reachOf(explores(route))}`,
    schema: oneShotSchema(subject.mode),
    workspace: () => subject.snapshot.checkout(),
    objections: async ({ findings }) => [
      ...(await resolveCitations(
        findings.flatMap(({ citations }) => citations),
        subject,
      )),
      ...findings.flatMap((finding) => [...incomplete(finding)]),
    ],
  });
  const findings = heard.value.findings
    .filter(({ severity }) => !blockersOnly || blocks(severity))
    .sort(bySeverity);
  return { ...heard, value: { ...heard.value, findings } };
}

import * as z from "zod";
import { FENCE_RULE, fenceAll } from "../../src/models/fence.ts";
import type { Pass } from "../../src/models/panel.ts";

const Findings = z.object({
  findings: z.array(
    z.object({
      severity: z.enum(["BLOCKER", "MAJOR", "MINOR", "OUT-OF-SCOPE"]),
      title: z.string(),
      detail: z.string(),
    }),
  ),
});

const INSTRUCTIONS = `Review this code change before it is merged. You are given its purpose and its diff. Read every changed line, and report each real problem that it brings: a bug, a regression, a security hole, or a failure to do what it is meant to do.

For each, give a one-line title, a few sentences of detail that name the place, what triggers it and what goes wrong, and a severity.
- BLOCKER: in ordinary use it gives wrong results, loses data, opens a security hole or cannot run.
- MAJOR: it fails in a case that will plausibly arise, or the change fails at its stated purpose.
- MINOR: real, but safe to ship.
- OUT-OF-SCOPE: an older fault that the change neither touches nor worsens.
BLOCKER and MAJOR stop the merge. Assume a small tool run by trusted people. Style, extra hardening and guesses about code that you cannot see never stop it. If the change is sound, report nothing.

${FENCE_RULE}`;

/** What a census has to beat: one careful request over the diff alone. */
export function plainPrompt(purpose: string, diff: string): Pass<z.infer<typeof Findings>> {
  return { instructions: INSTRUCTIONS, prompt: fenceAll({ purpose, diff }), schema: Findings, retry: true };
}

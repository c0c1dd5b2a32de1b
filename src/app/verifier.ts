import { checkPassages, ReasonedRuling } from "../evidence/check.ts";
import { judgeClaim } from "../judging/verify.ts";
import { majorityOf } from "../judging/vote.ts";
import type { Verifier } from "../memory/save.ts";
import { oneModelCaveat, quorum, quorumOf } from "../models/quorum.ts";
import { clipAll } from "../text.ts";
import { selectPassages } from "../web/passages.ts";
import { webUrl } from "../web/sites.ts";
import { panelFor } from "./panels.ts";
import type { Call } from "./tool.ts";
import { captureOf } from "./web.ts";

const MAX_PAGE_BYTES = 2_000_000;
const EVIDENCE_CHARS = 12_000;
const VOTES = { supports: "supported", refutes: "refuted", neither: "inconclusive" } as const;

/** Judges a memory: against its origin if that is a page, and otherwise by itself. */
export async function verifyMemory(
  call: Call,
  { content, origin }: Parameters<Verifier>[0],
): ReturnType<Verifier> {
  const { runtime, settings, signal } = call;
  const panel = await panelFor(call, "VERIFY");
  const passes = settings.VERIFY_ENSEMBLE_K;
  const url = webUrl(origin.trim());
  if (!url) {
    const { verdict, findings, caveat } = await judgeClaim(panel, { claim: content, passes });
    return { verdict, findings: findings.concat(caveat ?? []) };
  }

  await panel.ready();
  const captured = await (await captureOf(runtime))(url, { maxBytes: MAX_PAGE_BYTES, signal });
  if (!captured.ok)
    return { verdict: "inconclusive", findings: [`It was not checked: ${url} ${captured.problem}.`] };
  const passage = await selectPassages(captured.page.text, content, EVIDENCE_CHARS);
  let caveat: string | undefined;
  const cases = [{ statement: content, passages: [{ source: captured.page, passage }] }];
  const [[checked] = []] = await checkPassages(cases, {
    ruling: ReasonedRuling,
    async ask(pass) {
      const answers = quorum(
        await panel.convene(Array.from({ length: passes }, () => pass)),
        quorumOf(passes),
      );
      caveat = oneModelCaveat(answers.map(({ model }) => model));
      return answers.map(({ value }) => value);
    },
  });
  const votes = checked?.rulings.flatMap((one) => (one ? { ...one, verdict: VOTES[one.stance] } : [])) ?? [];
  const verdict = majorityOf(votes);
  const heard = votes.filter((vote) => verdict === "inconclusive" || vote.verdict === verdict);
  return {
    verdict,
    findings: clipAll(
      heard.map(({ reason }) => reason),
      3,
      900,
    ).concat(caveat ?? []),
  };
}

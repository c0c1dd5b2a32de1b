import * as z from "zod";
import { FENCE_RULE, fenceAll } from "../models/fence.ts";
import type { Route } from "../models/routing.ts";
import { backgroundFor } from "./background.ts";
import { CITATION_RULE, resolveCitations } from "./citations.ts";
import { reachOf } from "./critique/prompts.ts";
import { Citation } from "./findings.ts";
import { explores, type Heard, type Hearing } from "./hearing.ts";
import { PACKET_GUIDE } from "./source/packet.ts";
import type { Snapshot } from "./source/snapshot.ts";

const MOST_CHARS = 150_000;

const INSTRUCTIONS = `Another agent wants a second opinion on one question. Answer it directly, in the first sentence, and then give only the reasons that matter.

The question may assume something false: check its premises, and say so if one fails. Where the repository decides the matter, the code outranks its comments and docs, and each thing that you say about it needs a citation. If you relied on a web page, give its address in the answer.
confidence is high if you read what settles the question, medium if you inferred it or rely on general knowledge, and low if you are guessing. In unknowns, list what you could not see that might change the answer. "I cannot tell from this" is better than a guess.

${CITATION_RULE} ${PACKET_GUIDE}

${FENCE_RULE}`;

const Answer = z.object({
  answer: z.string(),
  citations: z.array(Citation),
  confidence: z.enum(["high", "medium", "low"]),
  unknowns: z.array(z.string()),
});
export type Answer = z.infer<typeof Answer>;

export interface Query {
  question: string;
  focus: string | undefined;
  /** Paths from the root. */
  hints: readonly { path: string; reason?: string | undefined }[];
  snapshot: Snapshot | undefined;
}

export async function answerQuery(query: Query, route: Route, hearing: Hearing): Promise<Heard<Answer>> {
  const { question, focus, hints, snapshot } = query;
  const interest = { text: `${question}\n${focus ?? ""}`, hints: hints.map(({ path }) => path) };
  const packet =
    snapshot &&
    (await backgroundFor(snapshot, { ...interest, maxChars: MOST_CHARS, explores: explores(route) }));
  const suggested = hints.map(({ path, reason }) => (reason ? `${path}: ${reason}` : path)).join("\n");
  const heard = await hearing.ask(route, {
    label: "query",
    instructions: INSTRUCTIONS,
    evidence: packet?.text,
    prompt: [
      fenceAll({ question, focus, "suggested-files": suggested }),
      snapshot ? reachOf(explores(route)) : "There is no repository, so leave citations empty.",
    ].join("\n\n"),
    schema: Answer,
    workspace: async () => snapshot?.checkout(),
    objections: async ({ answer, citations }) => [
      ...(answer.trim() ? [] : ["The answer is blank."]),
      ...(await resolveCitations(citations, { snapshot })),
    ],
  });
  // Nothing was checked, so nothing earns the top level.
  const { citations, confidence } = heard.value;
  const earned = citations.length === 0 && confidence === "high" ? "medium" : confidence;
  return { ...heard, value: { ...heard.value, confidence: earned } };
}

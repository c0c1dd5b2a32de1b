import * as z from "zod";
import { FENCE_RULE, fenceAll } from "../../models/fence.ts";
import type { Route } from "../../models/routing.ts";
import { secretByName } from "../../secrets/secret-files.ts";
import type { Store } from "../../store/store.ts";
import { clip, someOf } from "../../text.ts";
import { CITATION_RULE, resolveCitations } from "../citations.ts";
import { describeAccess } from "../critique/prompts.ts";
import { Citation, fileOf } from "../findings.ts";
import { type FileHint, listHints, type ReviewProject, resolveFile } from "../project.ts";
import { packRelatedFiles, untrackedNotes } from "../related-files.ts";
import { canExplore, type ReviewerClient, type ReviewerResponse } from "../reviewer-client.ts";
import { engineOf, type Reviewer } from "../reviewers.ts";
import { PACKET_GUIDE, type Packet } from "../source/packet.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { describeSite } from "../tracking/describe.ts";
import { type AnswerSource, refOf, trySaveSession } from "../tracking/sessions.ts";

const MAX_CHARS = 150_000;

const INSTRUCTIONS = `Another agent wants a second opinion on one question. Answer it directly, in the first sentence, and then give only the reasons that matter.

The question may assume something false: check its premises, and say so if one fails. Where the repository decides the matter, the code outranks its comments and docs, and each thing that you say about it needs a citation. If you relied on a web page, give its address in the answer.
confidence is high if you read what settles the question, medium if you inferred it or rely on general knowledge, and low if you are guessing. In unknowns, list what you could not see that might change the answer. "I cannot tell from this" is better than a guess.

${CITATION_RULE} ${PACKET_GUIDE}

${FENCE_RULE}`;

const QueryAnswer = z.object({
  answer: z.string(),
  citations: z.array(Citation),
  confidence: z.enum(["high", "medium", "low"]),
  unknowns: z.array(z.string()),
});
export type QueryAnswer = z.infer<typeof QueryAnswer>;

export interface Query {
  question: string;
  focus?: string | undefined;
  files?: readonly FileHint[] | undefined;
  /** Absent for a question about no repository. */
  source: { project: ReviewProject; snapshot: Snapshot } | undefined;
  reviewer: Reviewer;
  route: Route;
}

/** Answers one question, and keeps its session so that the answer can be disputed. */
export async function answerQuery(
  query: Query,
  client: ReviewerClient,
  store: Store,
): Promise<QueryAnswer & AnswerSource> {
  const { question, focus = "", files = [], source, reviewer, route } = query;
  const hints = files.map(({ path, reason }) => ({
    path: (source && resolveFile(path, source.project, source.snapshot)) ?? path,
    reason,
  }));
  const paths = hints.map(({ path }) => path);
  const interest = {
    text: `${question}\n${focus}`,
    hints: paths,
    maxChars: MAX_CHARS,
    explores: canExplore(route),
  };
  const packet = source && (await packRelatedFiles(source.snapshot, interest));
  const response = await ask({ ...query, files: hints }, packet?.text, client);
  const { answer, citations, confidence, unknowns } = response.value;
  const session_ref = await trySaveSession(store, {
    ...refOf(response),
    model: response.model,
    pinned: reviewer.pinned,
    project: source?.project.id,
    ofChanges: false,
    snapshot: source?.snapshot.id,
    asked: question,
    said: [answer, ...citations.map(describeSite)].join("\n"),
    cited: citations.flatMap(({ path }) => fileOf(path) ?? []),
    exchanges: [],
  });
  return {
    answer,
    // Nothing was checked, so nothing earns the top level.
    confidence: citations.length === 0 && confidence === "high" ? "medium" : confidence,
    citations,
    unknowns,
    notes: [
      ...reviewer.notes,
      ...(packet ? [...unsentNotes(paths, source.snapshot, packet), ...untrackedNotes(source.snapshot)] : []),
    ],
    engine: engineOf(reviewer.models[0]),
    model: response.model,
    session_ref,
  };
}

function unsentNotes(hinted: readonly string[], { files }: Snapshot, { background }: Packet): string[] {
  const unsent = hinted.filter((path) => !background.includes(path));
  const isHeld = (path: string): boolean => files.has(path) || secretByName(path) !== undefined;
  return Object.entries({
    "Not files of the repository": unsent.filter((path) => !isHeld(path)),
    "Secret, binary, generated or too large": unsent.filter(isHeld),
  }).flatMap(([why, paths]) =>
    paths.length > 0 ? clip(`${why}, so not sent: ${someOf(paths, 10)}.`, 1000) : [],
  );
}

function ask(
  { question, focus, files = [], source, route }: Query,
  evidence: string | undefined,
  client: ReviewerClient,
): Promise<ReviewerResponse<QueryAnswer>> {
  const snapshot = source?.snapshot;
  return client.ask(route, {
    label: "query",
    instructions: INSTRUCTIONS,
    evidence,
    prompt: [
      fenceAll({ question, focus, "suggested-files": listHints(files) }),
      snapshot ? describeAccess(canExplore(route)) : "There is no repository, so leave citations empty.",
    ].join("\n\n"),
    schema: QueryAnswer,
    snapshot,
    workspace: async () => snapshot?.checkout(),
    objections: async ({ answer, citations }) => [
      ...(answer.trim() ? [] : ["The answer is blank."]),
      ...(await resolveCitations(citations, { snapshot })),
    ],
  });
}

import { posix } from "node:path";
import { fenceAll } from "../../models/fence.ts";
import type { Route } from "../../models/routing.ts";
import { paragraphs } from "../../text.ts";
import { resolveCitations } from "../citations.ts";
import { fileOf, sitesOf } from "../findings.ts";
import { canExplore, type Question, type ReviewerClient, type ReviewerResponse } from "../reviewer-client.ts";
import type { CitedSite } from "../source/excerpts.ts";
import type { SkippedFile } from "../source/skipped.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { type ReviewContext, type Subject, unreadBy } from "../subject.ts";
import { ruleOf } from "../tracking/apply-reply.ts";
import { describeLineage } from "../tracking/describe.ts";
import type { DefectClass, Lineage, Pattern, TrackedFinding } from "../tracking/lineage.ts";
import type { LineageStore } from "../tracking/lineage-store.ts";
import { citationsIn, type Reply, replySchema } from "../tracking/reply.ts";
import type { Scanner } from "../tracking/scanner.ts";
import type { Exchange } from "../tracking/sessions.ts";
import { beginRound, finishRound, type Round, type RoundOptions } from "../tracking/transitions.ts";
import { validateReply } from "../tracking/validate-reply.ts";
import { runCensus } from "./census.ts";
import { editedSince } from "./edits.ts";
import {
  correctionTask,
  describeAccess,
  EDIT_TASK,
  finalTask,
  instructionsFor,
  laneTask,
} from "./prompts.ts";

export interface RoundInput {
  round: Round;
  reviewContext: ReviewContext;
  /** The context is only of the edit since the work was accepted. */
  ofEdit: boolean;
  route: Route;
  lab: string;
  /** Points given up in rebuttals that changed no state. */
  loose: readonly Exchange[];
}

export interface RoundResult {
  after: Lineage;
  response: ReviewerResponse<Reply>;
  /** Changed files that nobody read. */
  unread: SkippedFile[];
  reusedLanes: number;
}

/** Runs the saved patterns on this snapshot, and works out what the round has to do. */
export async function openRound(
  before: Lineage,
  terms: RoundOptions,
  scanner: Scanner,
  snapshot: Snapshot,
): Promise<Round> {
  const patterns = patternsOf(before.classes.map(({ rule }) => rule));
  await scanner.scan(patterns, (pathspec) => heirsOf(pathspec, snapshot));
  return beginRound(before, terms, scanner.scanOf);
}

/** Has the round's phase reviewed. Only finished lanes are saved here: the caller saves the outcome. */
export async function runRound(
  input: RoundInput,
  client: ReviewerClient,
  scanner: Scanner,
  lineageStore: LineageStore,
): Promise<RoundResult> {
  const { round, reviewContext, route, lab } = input;
  const { state, before, terms, reweighing } = round;
  const { subject, evidence } = reviewContext;
  const record = describeLineage(state, input.loose);
  const scanNew = (reply: Reply): Promise<void> => scanner.scan(patternsOf(reply.new_classes.map(ruleOf)));

  const question = (label: string, task: string, seat = 0): Question<Reply> => ({
    label,
    instructions: instructionsFor(state.mode, true),
    evidence: paragraphs(
      evidence,
      fenceAll({ stakes: state.stakes ?? undefined, ...subject.remarks }),
      record,
    ),
    prompt: `${task}\n\n${describeAccess(canExplore(route, seat))}`,
    schema: replySchema(state.mode),
    workspace: () => subject.snapshot.checkout(),
    snapshot: subject.snapshot,
    async objections(reply) {
      const unresolved = await resolveCitations(citationsIn(reply), subject);
      await scanNew(reply);
      return [
        ...unresolved,
        ...validateReply(reply, state, { scanOf: scanner.scanOf, vanished: vanished(state, subject) }),
      ];
    },
  });

  const edits = before.artifact === terms.artifact ? undefined : editedSince(before.marks, subject);
  const final = input.ofEdit ? EDIT_TASK : finalTask(state.mode);
  const task = state.phase === "final" ? final : correctionTask(edits);
  const { reused, ...response } =
    state.phase === "census"
      ? await runCensus(
          {
            state,
            artifact: terms.artifact,
            route,
            questionFor: (lane, seat) =>
              question(lane, laneTask(state.mode, lane, { exists: record !== "", reweighing }), seat),
          },
          client,
          lineageStore,
        )
      : { ...(await client.ask(route, question(state.phase, task))), reused: 0 };

  // A lane that was saved has not been scanned in this call.
  await scanNew(response.value);
  const unread = unreadBy(reviewContext, canExplore(route), response.value.files_read);
  const verdict = { reply: response.value, model: response.model, lab, partial: unread.length > 0 };
  return { after: finishRound(round, verdict, scanner.scanOf), response, unread, reusedLanes: reused };
}

export function sitesAtIssue({ debt, classes }: Lineage): CitedSite[] {
  const isLive = ({ status, classId }: TrackedFinding): boolean =>
    status === "open" || classes.some((entry) => entry.id === classId && entry.status !== "closed");
  const cited = sitesOf(debt.filter(isLive)).flatMap(({ path, start_line, quote }) => {
    const file = fileOf(path);
    return file ? [{ path: file, line: start_line, quote }] : [];
  });
  return [...cited, ...classes.flatMap(({ matches }) => matches)];
}

function patternsOf(rules: readonly DefectClass["rule"][]): Pattern[] {
  return rules.filter((rule) => rule.kind === "mechanized");
}

/**
 * Moving a violation does not mend it. A file that the branch itself added leaves no trace of a move, so once a
 * path is gone, any new file may hold its code.
 */
function heirsOf(pathspec: string, { files, changes }: Snapshot): string[] {
  const folder = posix.join(pathspec, "/");
  if (folder === "./") return [];
  const isUnder = (path: string): boolean => `${path}/`.startsWith(folder);
  const gone = ![...files.keys()].some(isUnder);
  return changes
    .filter(({ status, from }) => (from === undefined ? gone && status === "added" : gone || isUnder(from)))
    .map(({ path }) => path);
}

function vanished({ debt }: Lineage, { snapshot }: Subject): Set<string> {
  const isGone = (file: string | undefined): boolean => file !== undefined && !snapshot.files.has(file);
  return new Set(
    debt.filter(({ citations }) => citations.every(({ path }) => isGone(fileOf(path)))).map(({ id }) => id),
  );
}

import { resolve } from "node:path";
import { openCall } from "../../app/call.ts";
import { gitOf } from "../../app/git.ts";
import { ConfigFiles } from "../../checkpoints/checks/candidates/files.ts";
import { fixedFoldersOf } from "../../checkpoints/gate/files/known-folders.ts";
import {
  findInstructions,
  type Instructions,
  readInstructions,
} from "../../checkpoints/rules/instructions.ts";
import { withoutKnown } from "../../checkpoints/rules/known.ts";
import { findPastHolds, type PastHolds } from "../../checkpoints/rules/past.ts";
import { type Project, type Proposal, propose, type Stated } from "../../checkpoints/rules/propose.ts";
import { describeGuards, describeWait } from "../../checkpoints/rules/wording.ts";
import { Failure, InputError } from "../../errors.ts";
import { findProject } from "../../git/project.ts";
import type { Step } from "../../harnesses/steps.ts";
import { findTranscripts, streamSteps } from "../../harnesses/transcript.ts";
import { groupBy } from "../../lists.ts";
import { isFile, pathWithin, realPath } from "../../paths.ts";
import { counted, someOf } from "../../text.ts";
import { createQuestions } from "../init/questions.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";
import { saveProposals } from "./save.ts";

export interface ImportOptions {
  yes?: boolean;
  dryRun?: boolean;
  model?: boolean;
  json?: boolean;
}

const MAX_SESSIONS = 50;

type Offer = Proposal & { past: PastHolds | undefined };

export async function importRules(
  session: Session,
  named: string[],
  options: ImportOptions,
): Promise<number> {
  const { runtime, signal } = session;
  const root = findProject(runtime.cwd)?.root;
  if (!root) throw new InputError(`${runtime.cwd} is not in a git repository, in which rules are kept.`);
  const listing = await gitOf(runtime)(
    root,
    ["ls-files", "-z", "--cached", "--others", "--exclude-standard"],
    { signal },
  );
  const project = { root, paths: [...new Set(listing.stdout.toString().split("\0").slice(0, -1))] };
  const files = readAll(
    project,
    named.map((path) => resolve(runtime.cwd, path)),
  );
  if (files.length === 0)
    throw new InputError(
      `There is no AGENTS.md, CLAUDE.md or rule of Cursor's in ${root}. Name the file that has your rules.`,
    );

  const { proposals: common, left } = propose(files, project);
  const byModel = options.model && left.length > 0 ? await askModel(session, left, files, project) : [];
  const proposals = await withoutKnown([...common, ...byModel], root, signal);
  const { past, sessions } = await replay(session, proposals, root);
  const offers = proposals.map((proposal, at): Offer => ({ ...proposal, past: past[at] }));
  const accepts = Boolean(options.yes && !options.dryRun);

  if (options.json) {
    const saved = accepts ? await saveProposals(root, offers) : [];
    print(
      JSON.stringify({ read: files.map(({ path }) => path), sessions, proposals: offers, saved }, null, 2),
    );
    return 0;
  }
  print(
    `Read ${someOf(
      files.map(({ path }) => path),
      6,
    )}.`,
  );
  const { accepted, unanswered } = await choose(offers, sessions, options, signal);
  const saved = await saveProposals(root, accepted);
  const unread = [...new Set(left.map(({ file, block }) => `${file.path}:${block.line}`))];
  const closing = [
    offers.length === 0 &&
      (common.length + byModel.length > 0
        ? "All that can be enforced is in force already."
        : "No rule there can be enforced as it is worded."),
    saved.length > 0 &&
      `Added ${counted(accepted.length, "rule")} to ${saved.join(", ")}. Commit that to share them.`,
    offers.length > 0 && saved.length === 0 && "Nothing was saved.",
    unanswered && "There was nobody to ask. Run it in a terminal, or accept all with --yes.",
    left.length > 0 &&
      !options.model &&
      `No common form fits ${counted(left.length, "other rule")} (${someOf(unread, 6)}). Add --model to have a model try.`,
  ];
  print(`\n${closing.filter(Boolean).join("\n")}`);
  return 0;
}

function readAll({ root, paths }: Project, named: readonly string[]): Instructions[] {
  const files = new ConfigFiles(root);
  const wayTo = (path: string): string | undefined =>
    isFile(path) ? pathWithin(root, realPath(path)) : undefined;
  const missing = named.find((path) => !wayTo(path));
  if (missing) throw new InputError(`${missing} is not a file in ${root}.`);
  // One is often a link to another, and a link out of the project is not the project's word.
  const found = named.length > 0 ? named.flatMap((path) => wayTo(path) ?? []) : findInstructions(paths);
  const distinct = groupBy(found, (path) => wayTo(resolve(root, path)) ?? "");
  distinct.delete("");
  const read = [...distinct.values()].flatMap(
    ([path = ""]) => readInstructions(files, path, named.length > 0) ?? [],
  );
  for (const problem of files.unread) complain(problem);
  return read;
}

async function askModel(
  { runtime, signal }: Session,
  rules: Stated[],
  files: Instructions[],
  project: Project,
): Promise<Proposal[]> {
  const [{ panelOf }, { MAX_ASKED, proposeByModel }] = await Promise.all([
    import("../../app/panels.ts"),
    import("../../checkpoints/rules/ask-model.ts"),
  ]);
  if (rules.length > MAX_ASKED)
    complain(
      `The model sees the first ${MAX_ASKED} of ${rules.length} rules. Name fewer files for the rest.`,
    );
  const { call, fail, end } = openCall("rules_import", runtime, { signal, inShell: true });
  try {
    return await proposeByModel(await panelOf(call, {}), rules, files, project);
  } catch (error) {
    const { failure } = fail(error);
    throw new Failure(
      failure.kind,
      `${failure.message} Nothing was saved. Without --model, no model is needed.`,
      { cause: error },
    );
  } finally {
    end();
  }
}

async function replay(
  { runtime, signal }: Session,
  proposals: Proposal[],
  root: string,
): Promise<{ past: PastHolds[]; sessions: number }> {
  const transcripts =
    proposals.length > 0 ? (await findTranscripts(root, runtime.env, signal)).slice(0, MAX_SESSIONS) : [];
  let sessions = transcripts.length;
  async function* stepsOf(path: string): AsyncGenerator<Step> {
    try {
      yield* streamSteps(path, { subagents: true, signal });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      complain(`Skipped: ${error.message}`);
      sessions--;
    }
  }
  const places = { ...fixedFoldersOf(runtime.env, runtime.home), cwd: root, project: findProject(root) };
  const past = await findPastHolds(
    proposals,
    transcripts.map(({ path }) => stepsOf(path)),
    places,
  );
  return { past, sessions };
}

async function choose(
  offers: readonly Offer[],
  sessions: number,
  { yes, dryRun }: ImportOptions,
  signal: AbortSignal,
): Promise<{ accepted: Offer[]; unanswered: boolean }> {
  const questions = createQuestions(signal);
  const accepted: Offer[] = [];
  let unanswered = false;
  try {
    for (const offer of offers) {
      print(`\n${describeOffer(offer, sessions)}`);
      if (dryRun || unanswered) continue;
      const answer = yes || (await questions.confirm("Add it?"));
      if (answer) accepted.push(offer);
      unanswered = answer === undefined;
    }
  } finally {
    questions.close();
  }
  return { accepted, unanswered };
}

function describeOffer(offer: Offer, sessions: number): string {
  const { source, reason, byModel, past } = offer;
  const effects = offer.type === "guard" ? describeGuards(offer.guards) : [describeWait(offer.check)];
  const among = counted(sessions, "past session");
  const history = past?.calls
    ? [
        `would have held ${counted(past.calls, "call")} in ${past.sessions} of ${among}:`,
        ...past.examples.map((example) => `  ${example}`),
      ]
    : [`would have held nothing in ${among}`];
  return [
    `${source}: ${reason}`,
    ...effects,
    ...(offer.type === "guard" && offer.folder ? [`only in ${offer.folder}/`] : []),
    ...(byModel ? ["proposed by a model"] : []),
    ...(sessions > 0 && (offer.type === "guard" || offer.check.before.join() !== "stop") ? history : []),
  ].join("\n  ");
}

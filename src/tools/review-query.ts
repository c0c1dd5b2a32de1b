import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type * as z from "zod";
import { InputError } from "../errors.ts";
import { pathWithin } from "../evidence/project.ts";
import { fileOf } from "../review/citations.ts";
import { readReviewConfig } from "../review/config.ts";
import { fittedReply } from "../review/critique/fit.ts";
import { describeSite } from "../review/critique/record.ts";
import { answerQuery } from "../review/query.ts";
import { engineOf, routeFor } from "../review/reviewers.ts";
import { refOf } from "../review/sessions.ts";
import { pin } from "../review/source/snapshot.ts";
import { clip, someOf } from "../review/trailer.ts";
import { limitText } from "./arguments.ts";
import { gitOf } from "./git.ts";
import type { QueryInput, QueryOutput } from "./review-arguments.ts";
import { audited, type Convene, projectAt, remember, reviewerFor } from "./review-services.ts";
import type { Call } from "./tool.ts";

type Input = z.output<typeof QueryInput>;
type Output = z.input<typeof QueryOutput>;

export function runQuery(input: Input, call: Call): Promise<Output> {
  return audited(call, { tool: "query", input }, (convene) => ask(input, call, convene));
}

async function ask(input: Input, call: Call, convene: Convene): Promise<Output> {
  const { question, focus, files = [], repo_path } = input;
  limitText(
    { question, focus, files: files.flatMap(({ path, reason = "" }) => [path, reason]) },
    call.settings,
  );
  if (files.length > 0 && !repo_path)
    throw new InputError("files needs repo_path, the repository that they are in.");
  const project =
    repo_path === undefined ? undefined : { ...projectAt(repo_path), folder: realpathSync(repo_path) };
  const config = project && (await readReviewConfig(project.root)).config;
  const reviewer = await reviewerFor(call, { ...input, projectModel: config?.model });
  const route = routeFor(reviewer, { effort: input.effort ?? config?.effort });
  const hearing = convene(input.web_search ?? config?.web_search);

  await using snapshot =
    project && (await pin(gitOf(call.runtime), project.root, { kind: "working" }, call.signal));
  const hints = files.map(({ path, reason }) => {
    const readings = project
      ? [project.folder, project.root].map((from) => pathWithin(project.root, resolve(from, path)))
      : [];
    return { path: readings.find((reading) => reading && snapshot?.files.has(reading)) ?? path, reason };
  });
  const missing = hints.map(({ path }) => path).filter((path) => !snapshot?.files.has(path));
  const heard = await answerQuery({ question, focus, hints, snapshot }, route, hearing);
  const { answer, citations, confidence, unknowns } = heard.value;
  const shown = fittedReply(answer, citations);
  const session_ref = await remember(call.runtime, {
    ...refOf(heard),
    model: heard.model,
    pinned: reviewer.pinned,
    project: project?.id,
    ofChanges: false,
    snapshot: snapshot?.id,
    asked: question,
    said: [answer, ...citations.map(describeSite)].join("\n"),
    cited: citations.flatMap(({ path }) => fileOf(path) ?? []),
    exchanges: [],
  });
  const unsent =
    missing.length > 0
      ? [clip(`Not files of the repository, so not sent: ${someOf(missing, 10)}.`, 1000)]
      : [];
  return {
    answer: shown.text,
    confidence,
    citations: shown.citations,
    unknowns: unknowns.slice(0, 10).map((unknown) => clip(unknown, 300)),
    notes: [...reviewer.notes, ...unsent, ...shown.notes],
    engine: engineOf(reviewer.models[0]),
    model: heard.model,
    session_ref,
  };
}

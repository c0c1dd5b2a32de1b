import type * as z from "zod";
import { InputError } from "../../errors.ts";
import { answerQuery } from "../../review/discussion/query.ts";
import { backgroundTarget, resolveProject } from "../../review/project.ts";
import { chooseReviewer, routeFor } from "../../review/reviewers.ts";
import { pin } from "../../review/source/snapshot.ts";
import { limitText } from "../../tools/arguments.ts";
import { type QueryInput, QueryOutput } from "../../tools/review-arguments.ts";
import { gitOf } from "../git.ts";
import type { Call } from "../tool.ts";
import { readReviewConfig } from "./config.ts";
import { fitResult } from "./fit.ts";
import { audited, listAvailableReviewers } from "./services.ts";

export async function runQuery(
  input: z.output<typeof QueryInput>,
  call: Call,
): Promise<z.input<typeof QueryOutput>> {
  const { question, focus, files = [], repo_path } = input;
  const { runtime, settings, signal } = call;
  const result = await audited(call, { tool: "query", input }, async (openClient) => {
    limitText({ question, focus, files: files.flatMap(({ path, reason = "" }) => [path, reason]) }, settings);
    if (files.length > 0 && !repo_path)
      throw new InputError("files needs repo_path, the repository that they are in.");
    const project = repo_path === undefined ? undefined : resolveProject(repo_path);
    const config = project && (await readReviewConfig(project.root)).config;
    const reviewer = await chooseReviewer(
      { ...input, projectModel: config?.model },
      await listAvailableReviewers(call),
    );
    const route = routeFor(reviewer, { effort: input.effort ?? config?.effort });
    const client = openClient(input.web_search ?? config?.web_search);
    const target = project && backgroundTarget(`${question}\n${focus ?? ""}`, files, project);
    await using snapshot = project && target && (await pin(gitOf(runtime), project.root, target, signal));
    const source = project && snapshot && { project, snapshot };
    return await answerQuery({ question, focus, files, source, reviewer, route }, client, runtime.store);
  });
  return call.inShell ? result : fitResult(QueryOutput, result, result.audit);
}

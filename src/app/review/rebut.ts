import type * as z from "zod";
import { rebut } from "../../review/discussion/rebut.ts";
import { resolveProject } from "../../review/project.ts";
import { limitText } from "../../tools/arguments.ts";
import { type RebutInput, RebutOutput } from "../../tools/review-arguments.ts";
import { gitOf } from "../git.ts";
import type { Call } from "../tool.ts";
import { readReviewConfig } from "./config.ts";
import { fitResult } from "./fit.ts";
import { judgeSpecs } from "./judge-b.ts";
import { audited, listAvailableReviewers } from "./services.ts";

export async function runRebut(
  input: z.output<typeof RebutInput>,
  call: Call,
): Promise<z.input<typeof RebutOutput>> {
  const { runtime, settings, signal } = call;
  const result = await audited(call, { tool: "rebut", input }, async (openClient) => {
    limitText({ rebuttal: input.rebuttal }, settings);
    const { store, home } = runtime;
    const { config } = await readReviewConfig(resolveProject(input.repo_path).root);
    return rebut(input, {
      available: await listAvailableReviewers(call),
      parseSpecs: (name) => judgeSpecs(name, settings),
      client: openClient(input.web_search ?? config.web_search),
      store,
      home,
      git: gitOf(runtime),
      signal,
    });
  });
  return call.inShell ? result : fitResult(RebutOutput, result, result.audit);
}

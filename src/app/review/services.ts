import { join } from "node:path";
import { asFailure, describeFailure } from "../../errors.ts";
import { readGateway, readWhetherClaudeSearches } from "../../models/cli/claude-config.ts";
import { configuredDefault } from "../../models/routing.ts";
import { createAudit, type WriteAudit } from "../../review/audit.ts";
import type { Web } from "../../review/external/sources.ts";
import { createReviewerClient, type ReviewerClient } from "../../review/reviewer-client.ts";
import type { AvailableReviewers } from "../../review/reviewers.ts";
import { withoutKeys } from "../../settings/table.ts";
import { type Caller, installedClis, panelOf } from "../panels.ts";
import type { Runtime } from "../runtime.ts";
import type { Call } from "../tool.ts";
import { captureOf, searchOf } from "../web.ts";

/** The reviewers that this call could have. */
export async function listAvailableReviewers(call: Caller): Promise<AvailableReviewers> {
  return {
    engine: call.runtime.settings.BACKSIGHT_REVIEW_ENGINE,
    clis: await installedClis(call.runtime),
    configured: configuredDefault(call.runtime.settings),
    caller: await call.lab(),
    gateway: await readGateway(call.runtime.env),
    inShell: call.inShell,
    ready: async (models) => (await panelOf(call, { models })).ready(),
  };
}

export async function webFor({ runtime, settings, signal }: Call): Promise<Web> {
  return {
    capture: async (url, wish) => (await captureOf(runtime))(url, wish),
    search: await searchOf(runtime),
    searchingClis: (await readWhetherClaudeSearches(runtime.env)) ? ["codex", "claude"] : ["codex"],
    concurrency: settings.RESEARCH_CONCURRENCY,
    signal,
  };
}

export function reviewerClientFor(
  call: Caller,
  webSearch = true,
  timeoutMs = call.runtime.settings.BACKSIGHT_REVIEW_TIMEOUT_MS,
): ReviewerClient {
  return createReviewerClient({
    webSearch,
    timeoutMs,
    panelOf: (route, count) =>
      panelOf(
        {
          ...call,
          meter(pass) {
            count(pass);
            call.meter(pass);
          },
        },
        route,
      ),
  });
}

export function auditOf({ settings, home, env }: Runtime): WriteAudit {
  return createAudit(settings.BACKSIGHT_LOG_DIR ?? join(home, "logs"), (text) => withoutKeys(text, env));
}

/** Runs `work`, which gets its client from `openClient`, and writes the call's one audit file, however it ends. */
export async function audited<T extends object>(
  call: Call,
  { tool, input }: { tool: string; input: object },
  work: (openClient: (webSearch: boolean | undefined) => ReviewerClient) => Promise<T>,
): Promise<T & { audit: string | undefined }> {
  let client: ReviewerClient | undefined;
  const write = (ending: object): ReturnType<WriteAudit> =>
    auditOf(call.runtime)(tool, {
      input,
      ...ending,
      passes: client?.passes ?? [],
      replies: client?.transcript ?? [],
    });
  try {
    const result = await work((webSearch) => (client = reviewerClientFor(call, webSearch)));
    return { ...result, audit: await write({ result }) };
  } catch (error) {
    await write({ failure: describeFailure(asFailure(error)) });
    throw error;
  }
}

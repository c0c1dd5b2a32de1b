import { ConfigError } from "../errors.ts";
import type { Report } from "../research/report.ts";
import { type ResearchRequest, research } from "../research/research.ts";
import type { Effort } from "../settings/sections/models.ts";
import { type Caller, panelFor } from "./panels.ts";
import type { Call } from "./tool.ts";
import { captureOf, searchOf } from "./web.ts";

/** Researches a question with the configured search and models, within the configured concurrency. */
export async function runResearch(
  request: Omit<ResearchRequest, "concurrency"> & { concurrency?: number | undefined },
  effort: Effort | undefined,
  call: Call,
): Promise<Report> {
  const { runtime, settings, progress, signal } = call;
  const search = await searchOf(runtime);
  if (!search && request.urls.length === 0)
    throw new ConfigError(
      "research has nothing to read. Give it pages in urls (--url), or set BRAVE_API_KEY or SEARXNG_URL so that it can search.",
    );

  let tokens = 0;
  const counted: Caller = {
    ...call,
    meter(pass) {
      tokens += pass.inputTokens + pass.outputTokens;
      call.meter(pass);
    },
  };
  const panels = {
    scope: await panelFor(counted, "RESEARCH_SCOPE", effort),
    extract: await panelFor(counted, "RESEARCH_EXTRACT", effort),
    verify: await panelFor(counted, "RESEARCH_VERIFY", effort),
    synthesize: await panelFor(counted, "RESEARCH_SYNTHESIZE", effort),
  };
  await Promise.all(Object.values(panels).map((panel) => panel.ready()));
  const capture = await captureOf(runtime);
  const concurrency = Math.min(request.concurrency ?? Infinity, settings.RESEARCH_CONCURRENCY);
  return research(
    { ...request, concurrency },
    { search, capture, panels, spent: () => tokens, progress, signal },
  );
}

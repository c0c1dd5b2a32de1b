import * as z from "zod";
import { defineTool, usage } from "../app/tool.ts";
import { DEPTHS, Report } from "../research/report.ts";
import { effort, limitText, nonBlank } from "./arguments.ts";

const domains = z.array(nonBlank).max(32).optional();

export const research = defineTool({
  name: "research",
  title: "Research a question on the web",
  group: "research",
  description:
    "Research a question that needs several current web sources. Returns a cited answer, findings whose quotes " +
    "were found on the pages, disagreements and gaps. Takes minutes; not for one lookup.",
  cue: "a question that needs several web sources",
  annotations: { readOnlyHint: true, openWorldHint: true },
  input: z.strictObject({
    question: nonBlank,
    depth: z.enum(DEPTHS).optional().describe("8, 25 (the default) or 60 pages."),
    focus: z.array(nonBlank.max(200)).max(8).optional(),
    urls: z
      .array(nonBlank)
      .max(60)
      .optional()
      .describe("Pages to read first; required if no search is set up."),
    constraints: z
      .strictObject({
        max_sources: z.int().min(1).max(60).optional(),
        domains_allow: domains,
        domains_deny: domains,
        budget_tokens: z.int().min(1000).optional(),
        deadline_ms: z.int().min(5000).max(86_400_000).optional(),
        concurrency: z.int().min(1).optional(),
      })
      .optional(),
    effort,
  }),
  output: Report.extend({ usage }),
  async run({ question, depth = "standard", focus = [], urls = [], constraints = {}, effort }, call) {
    limitText({ question, focus }, call.settings);
    const { runResearch } = await import("../app/research.ts");
    return runResearch({ question, depth, focus, urls, ...constraints }, effort, call);
  },
});

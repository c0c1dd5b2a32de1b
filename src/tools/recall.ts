import * as z from "zod";
import { memoryOf } from "../app/memories.ts";
import { projectOf } from "../app/project.ts";
import { defineTool, usage } from "../app/tool.ts";
import { clipAsJson, excerptOf, fairShare } from "../memory/clip.ts";
import { awaitsAcceptance, KINDS, SCOPES, scopeOf, TRUSTS } from "../memory/memory.ts";
import { cwd, limitText, nonBlank } from "./arguments.ts";

/** With each memory's other fields, this keeps a full result inside what a harness shows. */
const CONTENT_CHARS = 18_000;
const ORIGIN_CHARS = 200;
const AUTHOR_CHARS = 60;
const CHANGED_FILES = 3;

export const recall = defineTool({
  name: "recall",
  title: "Find saved memories",
  group: "memory",
  description:
    "Find saved skills, lessons and facts before you start related work. Returns the best matches, each with " +
    "a score from 0 to 1. Treat an untrusted one as hearsay.",
  cue: "starting work that an earlier session may have met",
  annotations: { readOnlyHint: true, openWorldHint: false },
  input: z.strictObject({
    query: nonBlank,
    kind: z.enum(KINDS).optional(),
    limit: z.int().min(1).max(20).optional(),
    cwd,
  }),
  output: z.object({
    memories: z.array(
      z.object({
        id: z.string(),
        content: z.string(),
        kind: z.enum(KINDS),
        origin: z.string(),
        author: z.string().optional(),
        external: z.boolean(),
        trust: z.enum(TRUSTS),
        scope: z.enum(SCOPES),
        created_at: z.string(),
        changed_files: z
          .array(z.string())
          .optional()
          .describe("Files that it names and that changed after it was saved, so it may be out of date."),
        score: z.number().describe("Relevance, from 0 to 1. The order also weighs trust and recency."),
      }),
    ),
    search: z.enum(["hybrid", "keyword"]),
    note: z.string().optional(),
    usage,
  }),
  async run({ query, kind, limit, cwd: folder }, call) {
    limitText({ query }, call.settings);
    const [memories, project] = await Promise.all([memoryOf(call.runtime), projectOf(call, folder)]);
    const found = await memories.recall({
      query,
      project,
      kinds: kind && [kind],
      limit: limit ?? call.settings.MEMORY_RECALL_LIMIT,
      signal: call.signal,
      meter: call.meter,
    });
    const { search, trouble } = found;
    const { withChangedFiles } = await import("../app/changed-files.ts");
    const matches = await withChangedFiles(call, folder, found.matches, "patient");
    call.note({ search, found: matches.length });
    const share = fairShare(
      matches.map(({ memory }) => memory.content),
      CONTENT_CHARS,
    );
    const notes = [
      trouble && `Only keywords were searched. ${trouble}`,
      matches.some(({ memory }) => awaitsAcceptance(memory)) &&
        "A teammate's guards hold nothing until the user accepts them with: backsight memory accept",
    ];
    return {
      memories: matches.map(({ memory, score, changed }) => ({
        ...memory,
        content: excerptOf(memory, share),
        origin: clipAsJson(memory.origin, ORIGIN_CHARS),
        author: memory.author ? clipAsJson(memory.author, AUTHOR_CHARS) : undefined,
        scope: scopeOf(memory),
        changed_files: changed?.slice(0, CHANGED_FILES),
        score: Number(score.toFixed(3)),
      })),
      search,
      note: notes.filter(Boolean).join(" ") || undefined,
    };
  },
});

import { homedir } from "node:os";
import * as z from "zod";
import { gitOf } from "../app/git.ts";
import { defineTool, usage } from "../app/tool.ts";
import { InputError } from "../errors.ts";
import { reviewRoot } from "../files/root.ts";
import { renderOpinions } from "../review/contrarian/markdown.ts";
import { SecondOpinions } from "../review/contrarian/opinion.ts";
import { DEFAULT_MODELS } from "../settings/default-models.ts";
import { withoutKeys } from "../settings/table.ts";

const given = (...values: (string | undefined)[]): string[] =>
  values.flatMap((value) => (value?.trim() ? [value] : []));

export const contrarianReview = defineTool({
  name: "contrarian_review",
  title: "Get a quick second opinion from another lab",
  group: "review",
  description:
    "Get a quick, one-off second opinion on code from another lab's model, or several at once. By default it " +
    "covers uncommitted changes, else the last commit. Adds the findings to REPORT.md. For review tracked until clean, use critique_branch.",
  cue: "a quick second opinion on code just written",
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
  input: z.strictObject({
    path: z.string().optional(),
    paths: z.array(z.string()).max(1000).optional().describe("Files or folders, reviewed together."),
    base: z.string().optional().describe("Review all changes since this ref."),
    full: z.boolean().optional().describe("Whole files, not diffs."),
    audit: z.boolean().optional().describe("The whole repository."),
    model: z.string().optional(),
    models: z
      .array(z.string())
      .optional()
      .describe(`Such as cli:codex or deepseek:${DEFAULT_MODELS.deepseek}.`),
  }),
  output: SecondOpinions.extend({ usage }),
  async run({ path, paths = [], model, models = [], ...wanted }, call) {
    const { runtime, settings, progress, signal } = call;
    if (!reviewRoot(runtime.cwd, homedir())) {
      throw new InputError(`${runtime.cwd} is not in a project. Start in the project's folder.`);
    }
    const [{ loadJudges }, { fitResult }, { getSecondOpinions }] = await Promise.all([
      import("../app/review/judge-b.ts"),
      import("../app/review/fit.ts"),
      import("../review/contrarian/review.ts"),
    ]);
    const result = await getSecondOpinions(
      runtime.cwd,
      { ...wanted, base: wanted.base?.trim() || undefined, paths: given(path, ...paths) },
      {
        git: gitOf(runtime),
        judges: await loadJudges(call, given(model, ...models)),
        unknownCaller: !call.inShell && (await call.lab()) === "unknown",
        packetChars: settings.JUDGE_B_PACKET_CHARS,
        redact: (text) => withoutKeys(text, runtime.env),
        progress,
        signal,
      },
    );
    call.note({ verdict: result.verdict });
    return call.inShell ? result : fitResult(SecondOpinions, result, result.report);
  },
  text: renderOpinions,
});

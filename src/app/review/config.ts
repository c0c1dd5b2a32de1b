import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { ConfigError, messageOf } from "../../errors.ts";
import { findBase, readIfChanged, type WorkRange } from "../../review/source/base-settings.ts";
import { findCommit } from "../../review/source/refs.ts";
import type { BoundGit } from "../../review/source/scratch.ts";
import type { BranchSelection } from "../../review/subject.ts";
import { readProjectConfig } from "../../settings/project-config.ts";
import { EFFORTS } from "../../settings/sections/models.ts";
import { makeTempFolder } from "../../temp-folder.ts";
import { someOf } from "../../text.ts";

const Table = z.record(z.string(), z.unknown());

const ReviewConfig = z
  .object({
    base_ref: z.string(),
    project_summary: z.string(),
    stakes: z.string(),
    isolate: z.boolean(),
    converge: z.boolean(),
    class_closure: z.boolean(),
    max_packet_chars: z.int().min(1),
    model: z.string(),
    effort: z.enum(EFFORTS),
    review_model_policy: z.enum(["tiered", "strongest"]),
    effort_by_model: z.record(z.string(), z.enum(EFFORTS)),
    web_search: z.boolean(),
  })
  .partial();
export type ReviewConfig = z.infer<typeof ReviewConfig>;

export interface ProjectReview {
  config: ReviewConfig;
  /** The file that set the model policy, if one did. */
  policyFile: string | undefined;
  notes: string[];
}

/** Later tables win: `.paranoia.toml` at its top level, then under `[paranoia]`, then `[review]` in `.backsight.toml`. */
export async function readReviewConfig(root: string, work?: WorkRange): Promise<ProjectReview> {
  const project: ProjectReview = { config: {}, policyFile: undefined, notes: [] };
  const { paranoia, ...top } = (await readTables(root, ".paranoia.toml", work, project.notes)) ?? {};
  const { review } = (await readTables(root, ".backsight.toml", work, project.notes)) ?? {};
  for (const [file, table = {}] of [
    [".paranoia.toml", top],
    [".paranoia.toml", paranoia],
    [".backsight.toml", review],
  ] as const) {
    const parsed = ReviewConfig.safeParse(table);
    if (!parsed.success) {
      const problems = parsed.error.issues.map(
        ({ path, message }) => `${toDotPath(path) || "the table"}: ${message}`,
      );
      throw new ConfigError(`${join(root, file)} has a bad review setting. ${someOf(problems, 5, "; ")}.`);
    }
    const effort_by_model = { ...project.config.effort_by_model, ...parsed.data.effort_by_model };
    project.config = { ...project.config, ...parsed.data, effort_by_model };
    if (parsed.data.review_model_policy) project.policyFile = file;
    const unknown = Object.keys(Table.parse(table)).filter((key) => !Object.hasOwn(ReviewConfig.shape, key));
    if (unknown.length > 0) project.notes.push(`${file} has keys that were ignored: ${someOf(unknown, 10)}.`);
  }
  return project;
}

/** The settings for a review of a branch, as they were where it left its base, if it has changed them since. */
export async function readBranchConfig(
  git: BoundGit,
  root: string,
  { base_ref, head_ref, include_uncommitted }: BranchSelection,
): Promise<ProjectReview> {
  const head = await findCommit(git, head_ref || "HEAD");
  if (!head) return readReviewConfig(root);
  async function readSince(ref: string | undefined): Promise<ProjectReview | undefined> {
    const base = head && (await findBase(git, head, ref));
    return base
      ? readReviewConfig(root, { git, root, base, head: include_uncommitted ? undefined : head })
      : undefined;
  }
  const first = (await readSince(base_ref || undefined)) ?? (await readReviewConfig(root));
  const named = first.config.base_ref;
  // Which base holds the settings is itself a setting, on which only the default branch is believed.
  const second = !base_ref && named ? await readSince(named) : undefined;
  return second ? { ...second, config: { ...second.config, base_ref: named } } : first;
}

async function readTables(
  root: string,
  name: string,
  work: WorkRange | undefined,
  notes: string[],
): ReturnType<typeof readProjectConfig> {
  const earlier = work && (await readIfChanged(work, name));
  if (!earlier) return readProjectConfig(root, name);
  notes.push(earlier.note);
  await using folder = await makeTempFolder("settings");
  const file = join(folder.path, name);
  await writeFile(file, earlier.bytes);
  return await readProjectConfig(folder.path, name).catch((error: unknown) => {
    throw new ConfigError(messageOf(error).replace(file, `${name} at ${work.base.ref}`), { cause: error });
  });
}

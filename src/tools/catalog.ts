import { ConfigError } from "../errors.ts";
import type { Settings } from "../settings/table.ts";
import { CHECK_TOOLS } from "./groups/check.ts";
import { CHECKPOINTS_TOOLS } from "./groups/checkpoints.ts";
import { CONTRARIAN_TOOLS } from "./groups/contrarian.ts";
import { JUDGING_TOOLS } from "./groups/judging.ts";
import { MEMORY_TOOLS } from "./groups/memory.ts";
import { PROGRESS_TOOLS } from "./groups/progress.ts";
import { RESEARCH_TOOLS } from "./groups/research.ts";
import { REVIEW_TOOLS } from "./groups/review.ts";
import type { Tool } from "./tool.ts";

export const TOOLS: readonly Tool[] = [
  ...CHECK_TOOLS,
  ...JUDGING_TOOLS,
  ...MEMORY_TOOLS,
  ...CHECKPOINTS_TOOLS,
  ...PROGRESS_TOOLS,
  ...RESEARCH_TOOLS,
  ...REVIEW_TOOLS,
  ...CONTRARIAN_TOOLS,
];

/** The tools that `BACKSIGHT_TOOLS` selects, by name or by group. */
export function selectTools(tools: readonly Tool[], { BACKSIGHT_TOOLS: wanted }: Settings): readonly Tool[] {
  if (!wanted) return tools;
  const known = new Set([...tools.map((tool) => tool.group), ...tools.map((tool) => tool.name)]);
  const unknown = wanted.find((name) => !known.has(name));
  if (unknown)
    throw new ConfigError(`BACKSIGHT_TOOLS names "${unknown}". Choose from ${[...known].join(", ")}.`);
  return tools.filter((tool) => wanted.includes(tool.name) || wanted.includes(tool.group));
}

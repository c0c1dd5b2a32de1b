import { ARBITRATION_TOOLS } from "./groups/arbitration.ts";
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
  ...ARBITRATION_TOOLS,
];

import { contrarianReview } from "../contrarian-review.ts";
import type { Tool } from "../tool.ts";

export const CONTRARIAN_TOOLS: Tool[] = [contrarianReview];

import { arbitrate } from "../arbitrate.ts";
import type { Tool } from "../tool.ts";

export const ARBITRATION_TOOLS: Tool[] = [arbitrate];

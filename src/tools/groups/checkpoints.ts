import type { Tool } from "../tool.ts";

export const CHECKPOINTS_TOOLS: Tool[] = [];

import type { Tool } from "../tool.ts";

export const JUDGING_TOOLS: Tool[] = [];

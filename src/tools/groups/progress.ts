import type { Tool } from "../tool.ts";

export const PROGRESS_TOOLS: Tool[] = [];

import type { Tool } from "../tool.ts";

export const REVIEW_TOOLS: Tool[] = [];

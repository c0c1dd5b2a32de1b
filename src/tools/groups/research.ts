import type { Tool } from "../tool.ts";

export const RESEARCH_TOOLS: Tool[] = [];

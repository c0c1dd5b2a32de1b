import type { Tool } from "../tool.ts";

export const MEMORY_TOOLS: Tool[] = [];

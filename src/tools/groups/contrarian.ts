import type { Tool } from "../tool.ts";

export const CONTRARIAN_TOOLS: Tool[] = [];

import { research } from "../research.ts";
import type { Tool } from "../tool.ts";

export const RESEARCH_TOOLS: Tool[] = [research];

import { check } from "../check.ts";
import type { Tool } from "../tool.ts";

export const CHECK_TOOLS: Tool[] = [check];

import type { Tool } from "../tool.ts";
import { verify } from "../verify.ts";

export const JUDGING_TOOLS: Tool[] = [verify];

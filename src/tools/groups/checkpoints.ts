import { checkpointAction } from "../checkpoint-action.ts";
import type { Tool } from "../tool.ts";

export const CHECKPOINTS_TOOLS: Tool[] = [checkpointAction];

import { checkpointBatch } from "../checkpoint-batch.ts";
import { checkpointTurn } from "../checkpoint-turn.ts";
import type { Tool } from "../tool.ts";

export const PROGRESS_TOOLS: Tool[] = [checkpointBatch, checkpointTurn];

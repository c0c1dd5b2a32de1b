import { forget } from "../forget.ts";
import { recall } from "../recall.ts";
import { save } from "../save.ts";
import { surface } from "../surface.ts";
import type { Tool } from "../tool.ts";

export const MEMORY_TOOLS: Tool[] = [save, recall, forget, surface];

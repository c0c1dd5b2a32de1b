import { critiqueBranch } from "../critique-branch.ts";
import { critiquePlan } from "../critique-plan.ts";
import { query } from "../query.ts";
import { rebut } from "../rebut.ts";
import type { Tool } from "../tool.ts";

export const REVIEW_TOOLS: Tool[] = [critiqueBranch, critiquePlan, query, rebut];

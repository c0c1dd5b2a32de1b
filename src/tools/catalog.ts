import type { Tool } from "../app/tool.ts";
import { arbitrate } from "./arbitrate.ts";
import { check } from "./check.ts";
import { checkpointAction } from "./checkpoint-action.ts";
import { checkpointBatch } from "./checkpoint-batch.ts";
import { checkpointTurn } from "./checkpoint-turn.ts";
import { contrarianReview } from "./contrarian-review.ts";
import { critiqueBranch } from "./critique-branch.ts";
import { critiquePlan } from "./critique-plan.ts";
import { decide } from "./decide.ts";
import { diverge } from "./diverge.ts";
import { elicit } from "./elicit.ts";
import { forget } from "./forget.ts";
import { groundedVerify } from "./grounded-verify.ts";
import { asJob, jobTool } from "./job.ts";
import { query } from "./query.ts";
import { rebut } from "./rebut.ts";
import { recall } from "./recall.ts";
import { research } from "./research.ts";
import { save } from "./save.ts";
import { surface } from "./surface.ts";
import { undo } from "./undo.ts";
import { unstick } from "./unstick.ts";
import { verify } from "./verify.ts";

/** Every tool, in the order in which they are listed. */
export const TOOLS: readonly Tool[] = [
  check,
  verify,
  groundedVerify,
  unstick,
  diverge,
  decide,
  elicit,
  save,
  recall,
  forget,
  surface,
  asJob(research),
  asJob(critiqueBranch, { resumable: true }),
  asJob(critiquePlan, { resumable: true }),
  asJob(query),
  asJob(rebut),
  asJob(contrarianReview),
  asJob(arbitrate),
  jobTool((name) => TOOLS.find((tool) => tool.name === name)),
  undo,
  checkpointAction,
  checkpointBatch,
  checkpointTurn,
];

import { decide } from "../decide.ts";
import { diverge } from "../diverge.ts";
import { elicit } from "../elicit.ts";
import { groundedVerify } from "../grounded-verify.ts";
import type { Tool } from "../tool.ts";
import { unstick } from "../unstick.ts";
import { verify } from "../verify.ts";

export const JUDGING_TOOLS: Tool[] = [verify, groundedVerify, unstick, diverge, decide, elicit];

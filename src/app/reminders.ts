import { resolve } from "node:path";
import { mutedRules } from "../checkpoints/gate/permissions.ts";
import { CONSTRAINT } from "../checkpoints/gate/rules/all.ts";
import { withDeadline } from "../deadline.ts";
import { findProject } from "../git/project.ts";
import type { Action } from "../harnesses/steps.ts";
import { cueOfError, cuesOfAction } from "../memory/cues.ts";
import { adviceFrom } from "../memory/surface.ts";
import type { Plan } from "../shell/action.ts";
import { memoryOf } from "./memories.ts";
import { projectOf } from "./project.ts";
import type { Call } from "./tool.ts";

const DEADLINE_MS = 1000;

/** An action that is about to run, or the errors that calls ended in. */
export type InHand = { action: Action; plan: Plan } | { errors: string[] };

/** The trusted memories that bear on what is in hand, and that the session has not been shown. */
export async function reminderFor(
  inHand: InHand,
  cwd: string | undefined,
  session: string,
  call: Call,
): Promise<string | undefined> {
  const { runtime, settings } = call;
  const place = findProject(resolve(runtime.cwd, cwd ?? "")) ?? findProject(runtime.cwd);
  const options = { root: place?.root, watched: settings.CHECKPOINT_GATE_PATTERNS };
  const cues =
    "errors" in inHand ? inHand.errors.map(cueOfError) : cuesOfAction(inHand.action, inHand.plan, options);
  if (cues.length === 0) return undefined;

  const memories = await memoryOf(runtime);
  const matches = await withDeadline(DEADLINE_MS, call.signal, async (signal) => {
    const project = await projectOf({ runtime, signal }, cwd, { hurried: true });
    const muted = await runtime.store.read((db) => mutedRules(db, project), { waitMs: 0 });
    return muted.has(CONSTRAINT.id) ? [] : memories.remind({ cues, session, project, signal });
  });
  if (matches.length === 0) return undefined;
  call.note({ surfaced: matches.map(({ memory }) => memory.id) });
  const { withChangedFiles } = await import("./changed-files.ts");
  const occasion = "errors" in inHand ? "error" : "action";
  return adviceFrom(await withChangedFiles(call, cwd, matches, "hurried"), occasion);
}

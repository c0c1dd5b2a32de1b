import type { Environment } from "../settings/setting.ts";
import { claudeCode } from "./claude-code/harness.ts";
import { devin } from "./devin/harness.ts";
import type { Fields } from "./fields.ts";
import type { Harness } from "./harness.ts";
import { HARNESSES } from "./list.ts";

/** Who is running an entry that names `harness`. Several others run Claude Code's, with payloads of their own. */
export function callerOf(harness: Harness, payload: Fields, env: Environment): Harness {
  return (
    (harness === claudeCode && [...HARNESSES, devin].find(({ sent }) => sent?.(payload, env))) || harness
  );
}

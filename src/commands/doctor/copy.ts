import * as z from "zod";
import { ConfigError } from "../../errors.ts";
import { PROBE } from "../../harnesses/hook-entries.ts";
import { installedPath, VERSION } from "../../installation.ts";
import { parseJson } from "../../json.ts";
import { realPath } from "../../paths.ts";
import { withoutKeys } from "../../settings/table.ts";
import type { Copy } from "../probe/run.ts";
import { causeOf, runEntry } from "../probe/start.ts";
import type { Session } from "../session.ts";
import type { Finding } from "./finding.ts";

/** A copy from before the probe answers with none of these. */
const Answer: z.ZodType<{ [Key in keyof Copy]?: Copy[Key] | undefined }> = z
  .object({
    version: z.string(),
    script: z.string(),
    node: z.string(),
    nodeVersion: z.string(),
    database: z.string(),
    fault: z.string(),
  })
  .partial();

/** Runs the copy of Backsight that a hook's `words` start. `init` is the fix that points the hooks at this one. */
export async function examineCopy(
  subject: string,
  words: readonly string[],
  init: string,
  { runtime: { env, cwd, store }, signal }: Session,
): Promise<Finding> {
  const fail = (why: string): Finding => ({
    status: "fail",
    subject,
    detail: `the hooks cannot run: ${withoutKeys(why, env)}`,
    fix: init,
  });
  let ending: Awaited<ReturnType<typeof runEntry>>;
  try {
    ending = await runEntry([...words, PROBE, "--json"], { cwd, env }, signal);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return fail(error.message);
  }
  const copy = Answer.safeParse(parseJson(ending.stdout)).data;
  if (!copy) return fail(causeOf(ending));
  const { version, script, node, nodeVersion, database, fault } = copy;
  if (!script) {
    const older = words.slice(0, words.indexOf("hook")).join(" ");
    const detail = `the hooks run an older copy, which cannot say whether it works: ${older}`;
    return { status: "warn", subject, detail, fix: init };
  }

  const isThis = realPath(script) === realPath(installedPath("dist/cli.js"));
  const which = isThis ? "this copy" : `another copy, version ${version} at ${script},`;
  const runs = `the hooks run ${which} on Node ${nodeVersion}${node === process.execPath ? "" : ` (${node})`}`;
  if (fault) {
    const fix = isThis && node === process.execPath ? `Mend that, or ${lowerFirst(init)}` : init;
    return { status: "fail", subject, detail: `${runs}, and cannot work: ${withoutKeys(fault, env)}`, fix };
  }
  if (!isThis) return { status: "warn", subject, detail: `${runs}; this is ${VERSION}`, fix: init };
  if (database === store.path) return { status: "ok", subject, detail: runs };
  const fix =
    "This report and the other commands read another. Give your shell the same BACKSIGHT_HOME and DATABASE_PATH.";
  return { status: "warn", subject, detail: `${runs}, with the database ${database}`, fix };
}

function lowerFirst(text: string): string {
  return text.charAt(0).toLowerCase() + text.slice(1);
}

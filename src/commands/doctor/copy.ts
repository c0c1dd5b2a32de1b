import * as z from "zod";
import { ConfigError } from "../../errors.ts";
import type { Harness } from "../../harnesses/harness.ts";
import { PROBE } from "../../harnesses/hook-entries.ts";
import { SERVER } from "../../harnesses/setup.ts";
import { installedPath, VERSION } from "../../installation.ts";
import { parseJson } from "../../json.ts";
import { realPath } from "../../paths.ts";
import { withoutKeys } from "../../settings/table.ts";
import type { Install } from "../init/installs.ts";
import { hookWords } from "../init/launch.ts";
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

/** A line with no path in it runs whatever is on PATH, which `init` does not change. */
export const MEND_PATH = `Make sure that the first ${SERVER} on PATH is this one, and works.`;

/** Runs the copy of Backsight that an install's hooks start, or with none the plugin's. `init` would point them at this one. */
export async function examineCopy(
  harness: Harness,
  install: Install | undefined,
  init: string,
  session: Session,
): Promise<Finding> {
  const subject = `${harness.name} copy`;
  const onPath = hookWords(harness, { command: SERVER });
  const words = install?.words ?? (install?.server ? hookWords(harness, install.server) : onPath);
  const isShared = install?.place.scope === "project";
  if (words[0] === SERVER) return runCopy(subject, isShared ? onPath : words, MEND_PATH, session);
  if (!isShared) return runCopy(subject, words, init, session);
  // Anyone may have committed it.
  const detail = `${install.place.hooksFile} names a program that a teammate may lack, and that was not run`;
  return { status: "warn", subject, detail, fix: init };
}

async function runCopy(
  subject: string,
  words: readonly string[],
  fix: string,
  { runtime: { env, cwd, store }, signal }: Session,
): Promise<Finding> {
  const fail = (why: string): Finding => ({
    status: "fail",
    subject,
    detail: `the hooks cannot run: ${withoutKeys(why, env)}`,
    fix,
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
    return { status: "warn", subject, detail, fix };
  }

  const isThis = realPath(script) === realPath(installedPath("dist/cli.js"));
  const which = isThis ? "this copy" : `another copy, version ${version} at ${script}`;
  const runs = `the hooks run ${which} on Node ${nodeVersion}${node === process.execPath ? "" : ` (${node})`}`;
  if (fault) {
    const detail = `${runs}, which cannot work`;
    return { status: "fail", subject, detail, fix: withoutKeys(isThis ? fault : `${fault}\n${fix}`, env) };
  }
  if (!isThis) return { status: "warn", subject, detail: `${runs}; this is ${VERSION}`, fix };
  if (database === store.path) return { status: "ok", subject, detail: runs };
  const align =
    "This report and the other commands read another. Give your shell the same BACKSIGHT_HOME and DATABASE_PATH.";
  return { status: "warn", subject, detail: `${runs}, with the database ${database}`, fix: align };
}

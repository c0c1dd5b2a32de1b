import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { asFailure, describeFailure, InputError, messageOf } from "../errors.ts";
import { findProject } from "../evidence/project.ts";
import { log } from "../log.ts";
import { configuredDefault } from "../models/routing.ts";
import { type Audit, createAudit } from "../review/audit.ts";
import { createHearing, type Hearing } from "../review/hearing.ts";
import { chooseReviewer, type Reviewer, type Wishes } from "../review/reviewers.ts";
import { type Session, saveSession } from "../review/sessions.ts";
import { withoutKeys } from "../settings/table.ts";
import { callerLab, installedClis, panelOf } from "./panels.ts";
import type { Runtime } from "./runtime.ts";
import type { Call } from "./tool.ts";

/** The project that `repo_path` lies in. Outside git, the folder is its own root and identity. */
export function projectAt(repoPath: string): { root: string; id: string } {
  if (!isAbsolute(repoPath))
    throw new InputError(`repo_path must be absolute; it is ${JSON.stringify(repoPath)}.`);
  if (!existsSync(repoPath) || !statSync(repoPath).isDirectory()) {
    throw new InputError(`repo_path: there is no folder ${repoPath}.`);
  }
  const folder = realpathSync(repoPath);
  return findProject(folder) ?? { root: folder, id: folder };
}

export async function reviewerFor(call: Call, wishes: Wishes): Promise<Reviewer> {
  return chooseReviewer(wishes, {
    engine: call.settings.BACKSIGHT_REVIEW_ENGINE,
    clis: await installedClis(call.runtime),
    configured: configuredDefault(call.settings),
    caller: callerLab(call.client),
    ready: async (models) => (await panelOf(call, { models })).ready(),
  });
}

export function hearingFor(call: Call, webSearch = true): Hearing {
  return createHearing({
    webSearch,
    timeoutMs: call.settings.BACKSIGHT_REVIEW_TIMEOUT_MS,
    panelOf: (route, count) =>
      panelOf(
        {
          ...call,
          meter(pass) {
            count(pass);
            call.meter(pass);
          },
        },
        route,
      ),
  });
}

export function auditOf({ settings, home, env }: Runtime): Audit {
  return createAudit(settings.BACKSIGHT_LOG_DIR ?? join(home, "logs"), (text) => withoutKeys(text, env));
}

export type Convene = (webSearch: boolean | undefined) => Hearing;

/** Runs `work`, which opens its hearing with `convene`, and writes the call's one audit file, however it ends. */
export async function audited<T extends object>(
  call: Call,
  { tool, input }: { tool: string; input: object },
  work: (convene: Convene) => Promise<T>,
): Promise<T & { audit: string | undefined }> {
  let hearing: Hearing | undefined;
  const write = (ending: object): ReturnType<Audit> =>
    auditOf(call.runtime)(tool, {
      input,
      ...ending,
      passes: hearing?.passes ?? [],
      replies: hearing?.transcript ?? [],
    });
  try {
    const result = await work((webSearch) => (hearing = hearingFor(call, webSearch)));
    return { ...result, audit: await write({ result }) };
  } catch (error) {
    await write({ failure: describeFailure(asFailure(error)) });
    throw error;
  }
}

/** Saves a session and gives its reference. An answer that was paid for is still returned if that fails. */
export async function remember({ store }: Runtime, session: Session): Promise<string | undefined> {
  try {
    await saveSession(store, session);
    return session.ref;
  } catch (error) {
    log.warn(`The review's session was not saved: ${messageOf(error)}`);
    return session.native ? session.ref : undefined;
  }
}

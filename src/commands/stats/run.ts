import { InputError, messageOf } from "../../errors.ts";
import { replaceFile } from "../../replace-file.ts";
import { path } from "../../settings/parsers.ts";
import { print } from "../output.ts";
import type { Session } from "../session.ts";
import { renderPage } from "./page.ts";
import { parseSince } from "./period.ts";
import { chooseProject } from "./project.ts";
import { summarize } from "./summary.ts";
import { renderText } from "./text.ts";

export interface StatsOptions {
  since: string;
  project?: string;
  json?: boolean;
  html?: string | true;
}

export async function stats({ since, project, json, html }: StatsOptions, session: Session): Promise<number> {
  const { runtime, signal } = session;
  const now = new Date();
  const scope = {
    since: parseSince(since, now),
    now,
    retentionDays: runtime.settings.BACKSIGHT_RETENTION_DAYS,
    project: project === undefined ? undefined : await chooseProject(session, project),
  };
  // In one transaction, so that the parts add up while servers go on writing.
  const summary = await runtime.store.read((db) => db.transaction(() => summarize(db, scope))(), { signal });
  if (html === undefined) print(json ? JSON.stringify(summary, null, 2) : renderText(summary));
  else if (html === "-" || (html === true && !process.stdout.isTTY)) print(renderPage(summary));
  else await save(path(html === true ? "backsight-stats.html" : html), renderPage(summary));
  return 0;
}

async function save(file: string, page: string): Promise<void> {
  try {
    // It quotes commands, so it is as private as the database.
    await replaceFile(file, page, 0o600);
  } catch (error) {
    throw new InputError(
      `Cannot write the report: ${messageOf(error)}. Give --html a file in a folder that exists and has room.`,
      {
        cause: error,
      },
    );
  }
  print(`Wrote ${file}`);
}

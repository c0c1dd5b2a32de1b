import { jobsOf } from "../../app/jobs/service.ts";
import { outcomeOf, projectAround } from "../../app/jobs/tool-calls.ts";
import { InputError } from "../../errors.ts";
import { type Job, KEPT_DAYS } from "../../jobs/job.ts";
import { TOOLS } from "../../tools/catalog.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";
import { dollars, duration } from "../stats/wording.ts";
import { ago } from "../when.ts";

const MAX_LISTED = 30;

interface Options {
  cancel?: boolean;
  all?: boolean;
  json?: boolean;
}

export async function runJobsCommand(
  session: Session,
  id: string | undefined,
  options: Options,
): Promise<number> {
  if (id === undefined) {
    if (options.cancel) throw new InputError("Name the job to cancel: backsight jobs <id> --cancel");
    return listJobs(session, options);
  }
  if (!options.cancel) return showResult(session, id, options);
  const job = await jobsOf(session.runtime).cancel(id);
  const text =
    job.state === "cancelled" ? `Job ${id} is cancelled.` : `Job ${id} had already ended: ${job.state}.`;
  print(options.json ? JSON.stringify(toJson(job), null, 2) : text);
  return 0;
}

async function listJobs({ runtime }: Session, { all, json }: Options): Promise<number> {
  const project = all ? undefined : projectAround(runtime.cwd);
  const jobs = await jobsOf(runtime).list({ project });
  if (json) {
    print(JSON.stringify({ jobs: jobs.map(toJson) }, null, 2));
  } else if (jobs.length === 0) {
    const where = project ? ` in ${project}` : "";
    print(
      `No job has run${where} in the last ${KEPT_DAYS} days.${all ? "" : " For every project: backsight jobs --all"}`,
    );
  } else {
    const shown = jobs.filter(({ state }, at) => at < MAX_LISTED || state === "running");
    const rows = shown.map((job) => [...toCells(job), ...(all ? [job.project ?? ""] : []), remarkOn(job)]);
    const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
    for (const row of rows)
      print(
        row
          .map((cell, column) => cell.padEnd(widthOf(column)))
          .join("  ")
          .trimEnd(),
      );
    if (shown.length < jobs.length)
      print(`And ${jobs.length - shown.length} earlier ones, which --json includes.`);
    print("\nSee a result with backsight jobs <id>, and stop a job with backsight jobs <id> --cancel");
  }
  return 0;
}

async function showResult({ runtime, signal }: Session, id: string, { json }: Options): Promise<number> {
  let said: string | undefined;
  const job = await jobsOf(runtime).wait(id, Infinity, signal, ({ progress }) => {
    if (process.stderr.isTTY && progress !== said) complain(progress ?? "");
    said = progress;
    return false;
  });
  const outcome = outcomeOf(
    job,
    TOOLS.find(({ name }) => name === job.kind),
  );
  if (!outcome.ok) return complain(outcome.text);
  const isPlain = json || outcome.text === JSON.stringify(outcome.result);
  print(isPlain ? JSON.stringify(job.result, null, 2) : outcome.text);
  return 0;
}

function toCells({ id, kind, state, startedAt, endedAt, usage: { cost_usd } }: Job): string[] {
  const took = endedAt && +endedAt - +startedAt;
  return [
    id,
    kind,
    state,
    ago(+startedAt),
    duration(took),
    cost_usd === null ? "cost unknown" : dollars(cost_usd),
  ];
}

function remarkOn({ state, progress = "", failure, resumable }: Job): string {
  if (state === "running") return progress;
  return failure?.kind ?? (state === "interrupted" && resumable ? "goes on if you ask for its result" : "");
}

function toJson({
  id,
  kind,
  state,
  project,
  pid,
  startedAt,
  endedAt,
  progress,
  usage,
  failure,
}: Job): object {
  return {
    id,
    kind,
    state,
    project,
    pid,
    started_at: startedAt,
    ended_at: endedAt,
    progress,
    usage,
    failure,
  };
}

import type { DetailedTask, Task, TaskStore } from "@modelcontextprotocol/server/ext/tasks";
import type { Runtime } from "../app/runtime.ts";
import type { Tool } from "../app/tool.ts";
import type { Job } from "../jobs/job.ts";
import { KEPT_DAYS } from "../jobs/job.ts";
import type { Jobs } from "../jobs/jobs.ts";
import { DAY_MS } from "../time.ts";
import { toToolResult } from "./result.ts";

const POLL_MS = 2000;

/** MCP's tasks are our jobs, so one that another server started, or that outlived its server, can be fetched too. */
export function createTaskStore(runtime: Runtime, loadTools: () => Promise<readonly Tool[]>): TaskStore {
  const openJobs = async (): Promise<Jobs> => (await import("../app/jobs/service.ts")).jobsOf(runtime);

  async function findTool(id: string): Promise<Tool | undefined> {
    const kind = (await (await openJobs()).get(id))?.kind;
    return (await loadTools()).find(({ name }) => name === kind);
  }

  async function get(id: string): Promise<DetailedTask | undefined> {
    const tool = await findTool(id);
    if (!tool) return undefined;
    const jobs = await openJobs();
    const job = await jobs.wait(id, 0, new AbortController().signal);
    if (job.state === "running") return { ...describe(job), status: "working", statusMessage: job.progress };
    if (job.state === "cancelled") return { ...describe(job), status: "cancelled" };
    const { outcomeOf } = await import("../app/jobs/tool-calls.ts");
    await jobs.collect(id);
    // A tool's own error is a completed task, and only then does the model get to read it.
    return { ...describe(job), status: "completed", result: toToolResult(outcomeOf(job, tool)) };
  }

  return {
    async create({ context }) {
      const job = await (await openJobs()).get(String(context?.["job"]));
      if (!job) throw new Error("A task's job was not recorded.");
      return { ...describe(job), status: "working" };
    },
    get,
    // A job never asks for input.
    update: async (id) => (await findTool(id)) !== undefined,
    async cancel(id) {
      if (!(await findTool(id))) return false;
      await (await openJobs()).cancel(id);
      return true;
    },
  };
}

function describe({
  id,
  startedAt,
  endedAt = startedAt,
}: Job): Pick<Task, "taskId" | "createdAt" | "lastUpdatedAt" | "ttlMs" | "pollIntervalMs"> {
  return {
    taskId: id,
    createdAt: startedAt.toISOString(),
    lastUpdatedAt: endedAt.toISOString(),
    ttlMs: KEPT_DAYS * DAY_MS,
    pollIntervalMs: POLL_MS,
  };
}

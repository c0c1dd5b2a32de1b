import { resolve } from "node:path";
import * as z from "zod";
import { isTrusted, type Memory } from "../memory/memory.ts";
import type { Memories } from "../memory/service.ts";
import { service } from "./runtime.ts";
import type { Call } from "./tool.ts";

export const memoryOf = service(async (runtime): Promise<Memories> => {
  const { createMemories } = await import("../memory/service.ts");
  const memories = createMemories({ store: runtime.store, embedder: async () => undefined });
  runtime.onClose(() => memories.close());
  return memories;
});

export const cwd = z.string().optional().describe("A folder in the project.");

/** The identity of the repository that holds `folder` or, failing that, the server's own folder. */
export async function projectOf(
  { runtime }: Pick<Call, "runtime">,
  folder?: string,
): Promise<string | undefined> {
  const { findProject } = await import("../evidence/project.ts");
  return findProject(resolve(runtime.cwd, folder ?? ""))?.id;
}

/** The first 5 trusted memories among the 20 best for `query`. */
export async function trustedMemories(
  call: Call,
  { query, cwd: folder }: { query: string; cwd?: string | undefined },
): Promise<Memory[]> {
  const [memories, project] = await Promise.all([memoryOf(call.runtime), projectOf(call, folder)]);
  const { matches } = await memories.search({ query, project, signal: call.signal, meter: call.meter });
  return matches
    .slice(0, 20)
    .map(({ memory }) => memory)
    .filter(isTrusted)
    .slice(0, 5);
}

import { isTrusted, type Memory } from "../memory/memory.ts";
import type { Memories } from "../memory/service.ts";
import type { Embedder } from "../models/embedding/embedder.ts";
import { isModelInstalled, modelFolder } from "../models/embedding/local-model.ts";
import type { PassRecord } from "../store/records.ts";
import { projectOf } from "./project.ts";
import { type Runtime, service } from "./runtime.ts";
import type { Call } from "./tool.ts";

const voyageOf = service(async (runtime) => {
  const { settings } = runtime;
  const [{ createVoyageEmbedder }, { budgetOf }] = await Promise.all([
    import("../models/embedding/voyage.ts"),
    import("./panels.ts"),
  ]);
  return createVoyageEmbedder(settings.VOYAGE_API_KEY ?? "", settings, await budgetOf(runtime));
});

const localOf = service(async (runtime) => {
  const { createLocalEmbedder } = await import("../models/embedding/local.ts");
  const embedder = createLocalEmbedder(modelFolder(runtime.home));
  runtime.onClose(() => embedder.close());
  return embedder;
});

/** Voyage if there is a key, or else the local model if it has been downloaded. */
export async function embedderOf(runtime: Runtime): Promise<Embedder | undefined> {
  if (runtime.settings.VOYAGE_API_KEY) return voyageOf(runtime);
  return !runtime.oneEvent && isModelInstalled(runtime.home) ? localOf(runtime) : undefined;
}

/** Records a paid request that belongs to no call, so that `stats` still shows what it cost. */
export function recordEmbedding(runtime: Runtime, pass: PassRecord): void {
  runtime.record({
    id: crypto.randomUUID(),
    sessionId: runtime.sessionId,
    tool: "memory_index",
    outcome: pass.outcome,
    startedAt: pass.startedAt,
    latencyMs: pass.durationMs,
    passes: [pass],
    overrides: {},
  });
}

export const memoryOf = service(async (runtime): Promise<Memories> => {
  const { createMemories } = await import("../memory/service.ts");
  const memories = createMemories({
    store: runtime.store,
    embedder: () => embedderOf(runtime),
    meter: (pass) => recordEmbedding(runtime, pass),
  });
  runtime.onClose(() => memories.close());
  return memories;
});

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

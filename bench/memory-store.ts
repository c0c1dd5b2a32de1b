// The product's memory, filled with an eval's notes.
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../src/hash.ts";
import type { Cue } from "../src/memory/cues.ts";
import { embedBacklog } from "../src/memory/indexer.ts";
import { createMemories } from "../src/memory/service.ts";
import { importMemories, parseEntry } from "../src/memory/transfer.ts";
import type { Embedder } from "../src/models/embedding/embedder.ts";
import { createLocalEmbedder } from "../src/models/embedding/local.ts";
import { modelFolder } from "../src/models/embedding/local-model.ts";
import { createStore } from "../src/store/store.ts";
import { readRows } from "../testbed/jsonl.ts";
import { homeWithModel } from "./memory-model.ts";

const { signal } = new AbortController();

/** The real local embedder, asked only once for each text. */
export async function cachedEmbedder(): Promise<Embedder & AsyncDisposable> {
  const home = await homeWithModel();
  const real = createLocalEmbedder(modelFolder(home));
  const file = `${real.space.replace("/", "-")}.jsonl`;
  const cache = new Map(existsSync(join(home, file)) ? readRows<[string, string]>(home, file) : []);
  async function once(key: string, ask: () => Promise<string>): Promise<string> {
    if (!cache.has(key)) {
      cache.set(key, await ask());
      appendFileSync(join(home, file), `${JSON.stringify([key, cache.get(key)])}\n`);
    }
    return cache.get(key);
  }
  async function vectorFor(text: string, role: "query" | "document"): Promise<Float32Array> {
    const encoded = await once(`${role} ${text}`, async () => {
      const [vector] = await real.embed([text], role, { signal });
      return Buffer.from(vector.slice().buffer).toString("base64");
    });
    return new Float32Array(Uint8Array.from(Buffer.from(encoded, "base64")).buffer);
  }
  return {
    ...real,
    warm: () => true,
    embed: (texts, role) => Promise.all(texts.map((text) => vectorFor(text, role))),
    // With no time limit, so that the figures do not depend on the machine.
    async align(query, texts) {
      const sorted = texts.toSorted();
      const { tokens, cosines } = JSON.parse(
        await once(`align ${sha256(JSON.stringify([query, sorted]))}`, async () =>
          JSON.stringify(await real.align(query, sorted, Infinity, signal)),
        ),
      );
      return { tokens, cosines: texts.map((text) => cosines[sorted.indexOf(text)]) };
    },
    [Symbol.asyncDispose]: () => real.close(),
  };
}

/** One store, with a project for each conversation or set of notes. With `apart`, no two share an origin. */
export async function storeOf(
  notes: { project: string; content: string }[],
  embedder: Embedder | undefined,
  { apart = false } = {},
) {
  const store = createStore(":memory:");
  const incoming = notes.map(({ project, content }, at) =>
    parseEntry("eval", { project, content, kind: "fact", origin: apart ? `${at}` : "eval", external: false }),
  );
  await store.write((db) => importMemories(db, incoming, {}));
  const memories = createMemories({ store, embedder: async () => embedder });
  const embedded = new Set<string>();
  /** Each project is embedded when its turn comes, while the model still has its texts in mind. */
  async function request(project: string, query: string) {
    if (embedder && !embedded.has(project)) await embedBacklog(store, embedder, { project }, { signal });
    embedded.add(project);
    await embedder?.embed([query], "query", { signal });
    return { project, query, signal };
  }
  const texts = (matches): string[] => matches.map(({ memory }) => memory.content);
  return {
    store,
    search: async (project: string, query: string) =>
      texts((await memories.search(await request(project, query))).matches),
    recall: async (project: string, query: string) =>
      texts((await memories.recall({ ...(await request(project, query)), limit: 10 })).matches),
    remind: async (project: string, cues: Cue[], session: string = crypto.randomUUID()) =>
      texts(await memories.remind({ cues, project, session, signal })),
    surface: async (project: string, query: string, session: string = crypto.randomUUID()) =>
      texts(await memories.surface({ ...(await request(project, query)), session })),
  };
}

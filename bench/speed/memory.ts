// Recall and save at 10,000 and 100,000 memories, all in one project, which is the slowest case.
// Their texts and vectors are generated: embedding so many would take an hour, and is not what is measured.

import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { cueOfError } from "../../src/memory/cues.ts";
import { scopesOf } from "../../src/memory/memory.ts";
import { rank } from "../../src/memory/rank.ts";
import { insertMemory } from "../../src/memory/rows.ts";
import { guardedConstraints } from "../../src/memory/selection.ts";
import { createMemories } from "../../src/memory/service.ts";
import { slotOf } from "../../src/memory/slots.ts";
import { parseEntry } from "../../src/memory/transfer.ts";
import { createNeighbours, indexVector } from "../../src/memory/vectors.ts";
import { type Embedder, toUnitLength } from "../../src/models/embedding/embedder.ts";
import { LOCAL_CALIBRATION } from "../../src/models/embedding/local.ts";
import { openSqlite } from "../../src/store/driver.ts";
import { createStore } from "../../src/store/store.ts";
import { connect, sandbox } from "../../testbed/product.ts";
import { tempDir } from "../../testbed/temp.ts";
import { homeWithModel } from "../memory-model.ts";
import { type Figure, race, ratio, share } from "../report.ts";

const DIMENSIONS = 384;
const TOPICS = 300;
const QUERIES = 40;
const SPACE = "generated";
const project = "bench";
const { signal } = new AbortController();

let seed = 1;
const random = (): number => (seed = (seed * 48271) % 2147483647) / 2147483647;
const noise = (): number[] => Array.from({ length: DIMENSIONS }, () => random() + random() - 1);
const shared = noise();
const centres = Array.from({ length: TOPICS }, noise);

/** A mix of two topics. Words follow Zipf's law from rank 50, where function words end. */
function generate(words: number): { text: string; vector: Float32Array } {
  const [main, side] = [random(), random()].map((draw) => Math.floor(draw * TOPICS));
  const word = (): string =>
    random() < 0.3 ? `t${main}w${Math.floor(40 ** random())}` : `w${Math.floor(50 * 1000 ** random())}`;
  // As with real sentences, strangers have a cosine of about 0.1, and nearest neighbours about 0.55.
  const vector = noise().map(
    (own, at) => own + 0.5 * shared[at] + 0.8 * centres[main][at] + 0.5 * centres[side][at],
  );
  return { text: Array.from({ length: words }, word).join(" "), vector: toUnitLength(vector) };
}

const vectors = new Map<string, Float32Array>();
function textOf(words: number): string {
  const { text, vector } = generate(words);
  vectors.set(text, vector);
  return text;
}

const embedder: Embedder = {
  space: SPACE,
  calibration: LOCAL_CALIBRATION,
  batch: 1,
  warm: () => true,
  embed: async (texts) => texts.map((text) => vectors.get(text)),
};

/** Our store, and the same vectors in a plain sqlite-vec table, each in a file. */
async function fill(folder: string, size: number) {
  const store = createStore(`${folder}/ours-${size}.db`);
  const plain = openSqlite(`${folder}/plain-${size}.db`);
  createRequire(import.meta.url)("sqlite-vec").load(plain);
  plain.exec(
    `CREATE VIRTUAL TABLE plain USING vec0 (vector float[${DIMENSIONS}] distance_metric=cosine); BEGIN`,
  );
  const insert = plain.prepare("INSERT INTO plain (rowid, vector) VALUES (?, ?)");
  await store.write((db) => {
    for (let row = 0; row < size; row++) {
      const { text, vector } = generate(24);
      const entry = { project, content: text, kind: "fact", origin: "bench", external: false };
      const slot = slotOf(insertMemory(db, parseEntry("bench", entry).memory));
      indexVector(db, slot, project, { space: SPACE, vector });
      insert.run(BigInt(slot), vector);
    }
  });
  plain.exec("COMMIT");
  await store.read((db) => db.pragma("wal_checkpoint(TRUNCATE)"));
  const nearest = plain.prepare("SELECT rowid FROM plain WHERE vector MATCH ? AND k = 10").pluck();
  const memories = createMemories({ store, embedder: async () => embedder });
  return {
    store,
    memories,
    scan: (query: string) => nearest.all(vectors.get(query)) as number[],
    save: () =>
      memories.save(
        { project, content: textOf(24), kind: "fact", origin: "bench", external: false },
        { signal },
      ),
    async [Symbol.asyncDispose]() {
      await memories.close();
      store.close();
      plain.close();
    },
  };
}

async function* recallAt(size: number, filled: Awaited<ReturnType<typeof fill>>): AsyncGenerator<Figure> {
  const { store, memories, scan } = filled;
  const at = `at ${size.toLocaleString("en")}`;
  const queries = Array.from({ length: QUERIES }, () => textOf(8));
  let turn = 0;
  const { ours, plain } = await race(
    {
      ours: () => memories.recall({ query: queries[++turn % QUERIES], project, limit: 10, signal }),
      plain: () => scan(queries[turn % QUERIES]),
    },
    { rounds: QUERIES, warmup: 5 },
  );
  yield ratio(
    `a plain float scan, against hybrid recall, ${at}`,
    plain,
    ours,
    size > 10_000 ? { atLeast: 2 } : {},
  );

  const cues = queries.map(cueOfError);
  const hooks = await race(
    {
      action: () => memories.remind({ cues: [cues[++turn % QUERIES]], project, session: "s", signal }),
      prompt: () => memories.surface({ query: queries[turn % QUERIES], project, session: "s", signal }),
    },
    { rounds: QUERIES, warmup: 5 },
  );
  yield ratio(`looking up what is in hand, against a prompt, ${at}`, hooks.action, hooks.prompt, {
    atMost: 1.5,
  });

  // Keywords rightly change the top ten, so they are given no weight here.
  const neighbours = createNeighbours(store);
  let kept = 0;
  for (const query of queries) {
    const embedding = { space: SPACE, vector: vectors.get(query) };
    const near = await neighbours(embedding, [project], {});
    const meaning = {
      ...embedding,
      neighbours: near,
      calibration: { ...embedder.calibration, weight: 1, englishOnly: false },
    };
    const ranked = await store.read((db) => rank(db, { query: "", scopes: [project], filter: {}, meaning }));
    const exact = scan(query);
    kept += ranked.slice(0, 10).filter(({ memory }) => exact.includes(slotOf(memory))).length;
  }
  yield share(`the scan's top ten that the vector index keeps, ${at}`, kept, 10 * QUERIES, { atLeast: 95 });
}

/** The real server and the real model, with a backlog of long memories to embed. */
async function* whileEmbedding(): AsyncGenerator<Figure> {
  using box = sandbox();
  await using plain = await connect({ box });
  const note = { kind: "fact", origin: "bench", external: false };
  await plain.call("save", { ...note, content: "Use pnpm, never npm, to install packages" });
  for (let row = 0; row < 200; row++) await plain.call("save", { ...note, content: generate(100).text });
  const env = { BACKSIGHT_HOME: await homeWithModel(), DATABASE_PATH: box.join("state/backsight.db") };
  await using busy = await connect({ box, env });

  const first = await busy.call("surface", { session_id: "cold", prompt: "install lodash with npm" });
  yield {
    name: "memories that the first surface finds, with a cold model",
    value: first.surfaced.length,
    atLeast: 1,
  };
  const embedded = (): number => box.query("SELECT count(*) AS count FROM memory_vectors")[0].count;
  for (let tries = 0; embedded() === 0; tries++) {
    if (tries === 600) throw new Error("The local model embedded nothing in a minute.");
    await sleep(100);
  }
  const pings = await race(
    {
      busy: () => busy.raw("forget", { id: "unknown" }),
      plain: () => plain.raw("forget", { id: "unknown" }),
    },
    { rounds: 200, warmup: 50 },
  );
  if (embedded() > 200) throw new Error("The backlog ran out before the measurement ended.");
  yield ratio("a request to a server that is embedding, against an idle one", pings.busy, pings.plain, {
    atMost: 3,
  });
}

async function* atScale(): AsyncGenerator<Figure> {
  using dir = tempDir();
  await using small = await fill(dir.path, 10_000);
  await using large = await fill(dir.path, 100_000);
  yield* recallAt(10_000, small);
  yield* recallAt(100_000, large);
  const saves = await race({ small: small.save, large: large.save }, { rounds: 200, warmup: 10 });
  yield ratio("a save at 100,000, against one at 10,000", saves.large, saves.small, { atMost: 10 });
  const guards = ({ store }) => store.read((db) => guardedConstraints(db, scopesOf(project)));
  const gate = await race(
    { small: () => guards(small), large: () => guards(large) },
    { rounds: 200, warmup: 10 },
  );
  yield ratio("the gate's read of guards at 100,000, against 10,000", gate.large, gate.small, { atMost: 2 });
}

export default async function* (): AsyncGenerator<Figure> {
  yield* atScale();
  yield* whileEmbedding();
}

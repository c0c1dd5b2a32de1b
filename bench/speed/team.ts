// A sync of ten changes, between two machines that share 10,000 memories and two that share 100,000.

import { projectOf } from "../../src/app/project.ts";
import { createRuntime } from "../../src/app/runtime.ts";
import { syncNow } from "../../src/app/team.ts";
import { forgetMemory } from "../../src/memory/forget.ts";
import { commitMemory } from "../../src/memory/save.ts";
import { importMemories, parseEntry } from "../../src/memory/transfer.ts";
import { NO_POSTGRES, POSTGRES, startPostgres } from "../../testbed/postgres.ts";
import { sandbox } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { type Figure, median, race, ratio } from "../report.ts";

const ROUNDS = 21;
const { signal } = new AbortController();

let seed = 1;
const random = (): number => (seed = (seed * 48271) % 2147483647) / 2147483647;
const sentence = (): string =>
  Array.from({ length: 24 }, () => `w${Math.floor(50 * 1000 ** random())}`).join(" ");

async function pairOf(url: string, cwd: string, size: number) {
  const boxes = [sandbox({ BACKSIGHT_TEAM_URL: url }), sandbox({ BACKSIGHT_TEAM_URL: url })];
  const [sender, receiver] = boxes.map(({ env }) => createRuntime(env, cwd));
  const project = await projectOf({ runtime: sender, signal });
  const draft = { project, kind: "fact", origin: "bench", external: false } as const;
  const entries = Array.from({ length: size }, () => {
    const id = crypto.randomUUID();
    return parseEntry("bench", { ...draft, content: sentence(), id, team_id: id });
  });
  await sender.store.write((db) => importMemories(db, entries, {}));
  await syncNow(sender, signal);
  const started = performance.now();
  await syncNow(receiver, signal);
  const firstMs = performance.now() - started;
  const times: number[] = [];

  return {
    firstMs,
    times,
    /** Six saves, two new tags and two forgets, sent by one machine and received by the other. */
    async exchange() {
      await sender.store.read((db) => {
        const old = entries
          .splice(Math.floor(random() * (entries.length - 4)), 4)
          .map(({ memory }) => memory);
        const texts = [...Array.from({ length: 6 }, sentence), old[0].content, old[1].content];
        for (const content of texts)
          commitMemory(db, { ...draft, content, tags: ["new"], team: true }, "first_hand");
        for (const { id } of old.slice(2)) db.transaction(forgetMemory)(db, id);
      });
      const start = performance.now();
      const { sent } = await syncNow(sender, signal);
      const { added, changed, forgotten } = await syncNow(receiver, signal);
      times.push(performance.now() - start);
      if (`${sent} ${added} ${changed} ${forgotten}` !== "10 6 2 2")
        throw new Error("Not every change arrived.");
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([sender.close(), receiver.close()]);
      for (const box of boxes) box[Symbol.dispose]();
    },
  };
}

/** What a hook pays to learn its project, against the cheapest question that git could be asked. */
async function findingProject(repo: ReturnType<typeof tempRepo>): Promise<Figure> {
  using box = sandbox();
  const runtime = createRuntime(box.env, repo.path);
  const { ours, git } = await race(
    { ours: () => projectOf({ runtime, signal }), git: () => repo.git("config", "remote.origin.url") },
    { rounds: 101, warmup: 1 },
  );
  await runtime.close();
  return ratio("Finding a known project, against one git process", ours, git, { atMost: 0.25 });
}

export default async function* (): AsyncGenerator<Figure | string> {
  using repo = tempRepo({ a: "" });
  repo.git("remote", "add", "origin", "https://example.com/acme/shop");
  yield await findingProject(repo);
  if (!POSTGRES) return yield NO_POSTGRES;
  await using postgres = await startPostgres();
  await using small = await pairOf(postgres.urlOf(await postgres.createDatabase()), repo.path, 10_000);
  await using large = await pairOf(postgres.urlOf(await postgres.createDatabase()), repo.path, 100_000);
  await race({ small: () => small.exchange(), large: () => large.exchange() }, { rounds: ROUNDS });
  yield ratio(
    "Ten changes sent and received, at 100,000 memories against 10,000",
    median(large.times),
    median(small.times),
    { atMost: 1.5 },
  );
  yield ratio("A new machine's first sync, at 100,000 memories against 10,000", large.firstMs, small.firstMs);
}

import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, vi } from "vitest";
import { connect } from "../../testbed/product.ts";
import { teamOn, withPostgres } from "../memory/team/support.ts";

const REPLICAS = 8;
const ROUNDS = 4;
const SAVES = 6;
const SHARED = "SELECT team_id, content, author, tags FROM memories ORDER BY team_id";

withPostgres((postgres) => {
  it("eight replicas converge and lose no acknowledged save, through kills and a crash of the database", async () => {
    await using team = await teamOn(postgres);
    const people = Array.from({ length: REPLICAS }, (_, at) => team.join(`Person ${at}`));
    const saved = new Map();
    const forgotten = new Set();
    /** A forget that was cut off may or may not have happened. */
    const doubtful = new Set();
    let seed = 1;
    const random = (below) => (seed = (seed * 48271) % 2147483647) % below;

    /** One server's life, which ends with SIGKILL in the middle of its work. */
    async function live(person, name, meanwhile) {
      await using server = await connect({ box: person.box, env: { BACKSIGHT_TEAM_SYNC_SECONDS: "1" } });
      async function save(content, tags) {
        const draft = { content, tags, kind: "fact", origin: "test", external: false, scope: "team" };
        const { id } = await server.call("save", draft);
        saved.set(id, [...(saved.get(id) ?? []), ...tags]);
      }
      for (let at = 0; at < SAVES; at++) {
        await save(`note ${name} ${at}`, []);
        if (at === 2) await meanwhile();
      }
      const { memories } = await server.call("recall", { query: "note", limit: 20 });
      await save(memories[random(memories.length)].content, [name]);
      const { id } = memories[random(memories.length)];
      doubtful.add(id);
      const last = [save(`note ${name} last`, []), person.forget(id).then(() => forgotten.add(id))].map(
        (call) => call.catch(() => {}),
      );
      await (random(2) ? Promise.all(last) : Promise.race(last));
      await sleep(random(30));
      process.kill(server.pid, "SIGKILL");
      await Promise.all(last);
    }

    // The database crashes under the second round, and comes back under the last.
    const events = [undefined, postgres.crash, undefined, postgres.start];
    for (let round = 0; round < ROUNDS; round++) {
      await Promise.all(
        people.map((person, at) =>
          live(person, `r${round}p${at}`, async () => at === 0 && events[round]?.()),
        ),
      );
    }

    const stateOf = ({ box }) =>
      box.query(SHARED).map((row) => ({ ...row, tags: JSON.parse(row.tags).sort() }));
    await vi.waitFor(() => Promise.all(people.map((person) => person.sync())), { timeout: 60_000 });
    const newcomer = team.join("Newcomer");
    for (const person of [...people, newcomer]) await person.sync();
    const state = stateOf(newcomer);
    for (const person of people) expect(stateOf(person)).toEqual(state);
    const tagsOf = new Map(state.map(({ team_id, tags }) => [team_id, tags]));
    const kept = [...saved].filter(([id]) => !doubtful.has(id));
    expect(kept.length).toBeGreaterThan(REPLICAS * ROUNDS * (SAVES - 2));
    for (const [id, tags] of kept) expect(tagsOf.get(id)).toEqual(tags.toSorted());
    expect(forgotten.size).toBeGreaterThan(0);
    expect([...forgotten].filter((id) => tagsOf.has(id))).toEqual([]);
  }, 600_000);
});

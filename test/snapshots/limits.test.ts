import { randomBytes } from "node:crypto";
import { readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { project, signal } from "./support.ts";

/** Makes a snapshot look this old, and upkeep due. */
function age(p, { key }, days) {
  const [store, tree] = key.split("-");
  const time = new Date(Date.now() - days * 86_400_000);
  utimesSync(join(p.folder, store, "records", tree), time, time);
  rmSync(join(p.folder, store, "due.json"), { force: true });
}

const tidy = (p) => p.snapshots.tidy(p.path, 50_000, signal);

it("keeps the only copy of real work through a flood of output and trivial actions", async () => {
  using p = project({ "a.ts": "a\n" }, { megabytes: 2 });
  await p.take();
  const work = randomBytes(2000).toString("hex");
  p.write({ "cache/lru.py": work });
  const loss = await p.act("rm -r cache");
  for (let round = 0; round < 45; round++) {
    p.write({ "out/bundle.js": randomBytes(100_000), "x.bak": `${round}` });
    expect((await p.take()).unkept).toEqual([]);
    await tidy(p);
    expect(p.storedBytes()).toBeLessThan(2 * 2 ** 20);
  }
  await loss.undo();
  expect(p.read()["cache/lru.py"]).toBe(`644 ${work}`);
  expect(await p.held(await p.take())).toEqual(p.read());
});

it("evicts a large pinned file after others of its size, and says what it has evicted", async () => {
  using p = project({ a: "a" }, { megabytes: 1 });
  await p.take();
  const actions = [];
  for (let round = 0; round < 12; round++) {
    p.write({ [`data${round}`]: randomBytes(120_000 - round * 1000) });
    actions.push(await p.act(`rm data${round}`));
    if (round === 0) p.snapshots.pin(actions[0].before.key);
    await tidy(p);
  }
  expect(await actions[0].undo()).toMatchObject({ files: [{ path: p.join("data0") }], evicted: [] });
  expect(await actions[1].undo()).toMatchObject({ files: [], evicted: [p.join("data1")] });
});

it("evicts nothing of a snapshot while it is held, whatever its size or age", async () => {
  using p = project({ a: "a" }, { megabytes: 1 });
  await p.take();
  p.write({ large: randomBytes(120_000) });
  const files = p.read();
  const action = await p.act("rm large");
  const hold = p.snapshots.hold(action.before.key, 600_000);
  for (let round = 0; round < 12; round++) {
    p.write({ data: randomBytes(100_000) });
    await p.act("rm data");
    await tidy(p);
  }
  age(p, action.before, 8);
  await tidy(p);
  expect(await p.held(action.before)).toEqual(files);
  hold[Symbol.dispose]();
  age(p, action.before, 8);
  await tidy(p);
  expect(p.snapshots.has(action.before.key)).toBe(false);
});

it("drops snapshots by age, and their content with them", async () => {
  using p = project({ a: "a" });
  p.write({ old: randomBytes(500_000) });
  const action = await p.act("rm old");
  age(p, action.before, 6);
  await tidy(p);
  expect(p.snapshots.has(action.before.key)).toBe(true);
  age(p, action.before, 8);
  await tidy(p);
  await expect(action.undo()).rejects.toThrow("no longer kept");
  expect(p.storedBytes()).toBeLessThan(50_000);
  expect(await p.held(action.after)).toEqual(p.read());

  age(p, action.after, 8);
  await tidy(p);
  expect(readdirSync(p.folder)).toEqual([]);
});

it("names what there is no room for, and still keeps small edits", async () => {
  using p = project({ a: "a" }, { megabytes: 4 });
  p.write(Object.fromEntries(Array.from({ length: 10 }, (_, at) => [`big${at}`, randomBytes(500_000)])));
  const action = await p.act("echo edited > a");
  expect(action.before.unkept.map(({ reason }) => reason)).toEqual(["no room", "no room", "no room"]);
  expect(await action.changed()).toEqual(["a"]);
});

it("leaves room for work when the committed files alone would fill the store", async () => {
  const assets = Array.from({ length: 400 }, (_, at) => [`assets/${at}`, randomBytes(4000)]);
  using p = project(Object.fromEntries(assets), { megabytes: 2 });
  await p.take();
  p.write({ "assets/new": "mine" });
  const action = await p.act("rm assets/new");
  expect(action.after.complete).toBe(false);
  expect(await action.changed()).toEqual(["assets/new"]);
});

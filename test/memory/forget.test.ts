import { expect, it, vi } from "vitest";
import { openSqlite } from "../../src/store/driver.ts";
import { bytesOnDisk, fakeVoyage, meaningOf, toolsIn } from "./support.ts";

const SECRET = "The vault phrase is zqxjkvw9 and the kitten is called mmfgh7";
const tracesIn = ({ runtime }) => {
  const bytes = bytesOnDisk(runtime.store.path);
  return ["zqxjkvw9", "mmfgh7", "tagqq1", "originqq1", "guardqq1"].filter((word) => bytes.includes(word));
};

it("leaves no text, term, label or vector on disk", async () => {
  await using voyage = await fakeVoyage();
  await using tools = toolsIn(voyage.env);
  await tools.save(SECRET, { external: true });
  const { id } = await tools.save(SECRET, {
    tags: ["tagqq1"],
    origin: "originqq1",
    guards: { paths: ["guardqq1"] },
  });
  // Enough later writes for FTS5 to merge the words into larger segments.
  for (let n = 0; n < 40; n++) await tools.save(`Note ${n} on prices ${`word${n} `.repeat(50)}`);
  await tools.call("surface", { session_id: "s", prompt: SECRET });
  await tools.find(SECRET);
  const hasVector = () =>
    bytesOnDisk(tools.runtime.store.path).includes(Buffer.from(meaningOf(SECRET).buffer));
  expect([tracesIn(tools).length, hasVector()]).toEqual([5, true]);

  expect(await tools.call("forget", { id: ` ${id.toUpperCase()}` })).toEqual({
    forgotten: true,
    erased: true,
  });
  expect([tracesIn(tools), hasVector()]).toEqual([[], false]);
  expect(await tools.find("word7", { limit: 1 })).toEqual([expect.stringContaining("Note 7")]);
  await expect(tools.call("forget", { id })).rejects.toThrow("[invalid_input] There is no memory");
});

it("says when a reader delays the erasure, and finishes it afterwards", async () => {
  await using tools = toolsIn();
  const { id } = await tools.save(SECRET);
  const reader = openSqlite(tools.runtime.store.path);
  reader.exec("BEGIN").prepare("SELECT * FROM memories").all();
  expect(await tools.call("forget", { id })).toMatchObject({
    erased: false,
    note: expect.stringContaining("still on disk"),
  });
  expect(await tools.find("vault")).toEqual([]);
  expect(tracesIn(tools)).not.toEqual([]);
  reader.close();
  await vi.waitFor(() => expect(tracesIn(tools)).toEqual([]), { timeout: 10_000 });
});

it("keeps a trusted twin of forgotten hearsay, and names it", async () => {
  await using tools = toolsIn();
  const trusted = await tools.save(SECRET);
  const { id } = await tools.save(SECRET, { external: true });
  expect((await tools.call("forget", { id })).note).toContain(trusted.id);
  expect(await tools.find("vault")).toEqual([SECRET]);
});

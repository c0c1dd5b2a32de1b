import { expect, it } from "vitest";
import { connect, sandbox } from "../../testbed/product.ts";

it("loses no acknowledged save among eight servers, half of them killed as they write", async () => {
  using box = sandbox();
  const servers = await Promise.all(Array.from({ length: 8 }, () => connect({ box })));
  const acknowledged = [];
  await Promise.all(
    servers.map(async (server, index) => {
      const doomed = index % 2 === 1;
      let count = 0;
      const save = async (n) => {
        const content = `server${index} note${n} ${"padding ".repeat(500)}`;
        const { id } = await server.call("save", { content, kind: "fact", origin: "test", external: false });
        acknowledged.push(id);
        if (doomed && ++count === 2 + index) process.kill(server.pid, "SIGKILL");
      };
      // Each has several saves in flight, so the kill lands among its writes.
      const lanes = Array.from({ length: 4 }, async (_, lane) => {
        for (let n = 0; n < 10; n++) await save(lane * 10 + n);
      });
      const failed = (await Promise.allSettled(lanes)).some(({ status }) => status === "rejected");
      expect(failed).toBe(doomed);
      await server[Symbol.asyncDispose]();
    }),
  );
  const stored = box.query("SELECT id FROM memories").map(({ id }) => id);
  expect(acknowledged.length).toBeGreaterThan(160);
  expect(stored).toEqual(expect.arrayContaining(acknowledged));
  expect(box.query("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  expect(box.query("SELECT count(*) AS n FROM memory_words")).toEqual([{ n: stored.length }]);
}, 120_000);

it("keeps the tools within their share of the catalog", async () => {
  await using server = await connect();
  const { tools } = await server.client.listTools();
  for (const [tool, budget] of Object.entries({ save: 1550, recall: 550, forget: 280, surface: 450 })) {
    const { name, description, inputSchema } = tools.find((listed) => listed.name === tool);
    expect(JSON.stringify({ name, description, inputSchema }).length, tool).toBeLessThanOrEqual(budget);
  }
});

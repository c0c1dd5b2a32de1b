import { once } from "node:events";
import { createServer } from "node:net";
import { expect, it, onTestFinished, vi } from "vitest";
import { withSafeDefaults } from "../../../src/memory/team/connection.ts";
import { connect, runCli, sandbox } from "../../../testbed/product.ts";
import { tempRepo } from "../../../testbed/repo.ts";

it("refuses a team memory with no team, and stores nothing", async () => {
  using box = sandbox();
  using repo = tempRepo({ a: "" });
  const memory = (...args) => runCli(box, ["memory", ...args], { cwd: repo.path });
  for (const args of [["add", "Ours", "--scope", "team"], ["sync"]])
    expect(await memory(...args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("BACKSIGHT_TEAM_URL"),
    });
  expect((await memory("list", "--json")).stdout).toBe("");
});

it("saves and recalls while the database accepts a connection and never answers", async () => {
  const sockets = [];
  const silent = createServer((socket) => sockets.push(socket.resume())).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  using repo = tempRepo({ a: "" });
  const env = { BACKSIGHT_TEAM_URL: `postgres://ada:secret@127.0.0.1:${silent.address().port}/team` };
  await using server = await connect({ env, cwd: repo.path });
  await vi.waitUntil(() => sockets.length > 0, { timeout: 30_000 });
  await server.call("save", { content: "Ours", kind: "fact", origin: "me", external: false, scope: "team" });
  expect((await server.call("recall", { query: "ours" })).memories).toMatchObject([{ scope: "team" }]);
  expect(server.box.query("SELECT 1 FROM team_outbox")).toHaveLength(1);
});

it.each([
  ["postgres://db.example.com/team", "verify-full"],
  ["postgres://localhost/team?host=db.example.com", "verify-full"],
  ["postgres://db.example.com/team?sslmode=disable", "disable"],
  ["postgres://127.0.0.1/team", null],
  ["postgres:///team?host=/run/postgresql", null],
])("connects to %s with sslmode %s", (url, mode) => {
  expect(new URL(withSafeDefaults(url)).searchParams.get("sslmode")).toBe(mode);
});

import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, it, vi } from "vitest";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { judgement } from "../../testbed/model-script.ts";
import { CLI, connect, sandbox } from "../../testbed/product.ts";

const claim = "Water is wet.";
const aye = { json: judgement("supported") };
const WAIT = { timeout: 20_000 };
const PINNED = { versionNegotiation: { mode: { pin: "2026-07-28" } } };

describe("the MCP server", () => {
  it("serves a client of the earlier revisions", async () => {
    using box = sandbox();
    const client = new OldClient({ name: "old", version: "1" });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [CLI], env: box.env, cwd: box.cwd }),
    );
    const { tools } = await client.listTools();
    const result = await client.callTool({ name: "check", arguments: { claim: "2 + 2 = 4" } });
    const instructions = client.getInstructions();
    await client.close();

    expect(instructions).toMatch(/^check: .*\nverify: /m);
    for (const tool of tools) {
      expect(tool).toMatchObject({
        outputSchema: { type: "object" },
        annotations: { readOnlyHint: expect.any(Boolean) },
      });
    }
    expect(result.structuredContent.verdict).toBe("supported");
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
  });

  it("serves a client that speaks only 2026-07-28", async () => {
    await using server = await connect({ options: PINNED });
    expect(server.client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
    await server.client.listTools();
    expect((await server.call("check", { claim: "2 + 2 = 5" })).verdict).toBe("refuted");
  });

  it("lists only what BACKSIGHT_TOOLS names", async () => {
    await using server = await connect({ env: { BACKSIGHT_TOOLS: "verify, unstick" } });
    expect((await server.client.listTools()).tools.map(({ name }) => name)).toEqual(["verify", "unstick"]);
    await expect(server.raw("check", { claim })).rejects.toMatchObject({ code: -32602 });
  });

  describe.each([
    ["an earlier revision", undefined],
    ["2026-07-28", PINNED],
  ])("on %s", (_revision, options) => {
    it("reports progress as passes finish", async () => {
      await using api = await fakeAnthropic(({ index }) => ({ ...aye, delayMs: index * 200 }));
      await using server = await connect({ env: api.env, options });
      const seen = [];
      await server.call("verify", { claim }, { onprogress: ({ progress }) => seen.push(progress) });
      expect(seen.slice(0, 2)).toEqual([1, 2]);
    });

    it("drops the model's connections on cancellation, and records the call", async () => {
      await using api = await fakeAnthropic(() => ({ hang: true }));
      await using server = await connect({ env: api.env, options });
      const controller = new AbortController();
      const call = server.call("verify", { claim }, { signal: controller.signal });
      await vi.waitUntil(() => api.requests.length === 3, WAIT);
      controller.abort("never mind");
      await expect(call).rejects.toThrow();
      await vi.waitUntil(() => api.requests.every(({ closed }) => closed), WAIT);
      await vi.waitFor(() => {
        expect(server.box.query("SELECT outcome FROM invocation_records")).toEqual([
          { outcome: "cancelled" },
        ]);
      }, WAIT);
    });
  });
});

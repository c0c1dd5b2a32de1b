import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { judgement } from "../../testbed/model-script.ts";
import { connect, runCli, sandbox } from "../../testbed/product.ts";

const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

describe("records", () => {
  it("hold one row for each call, with its passes and trace, and none of its text", async () => {
    await using api = await fakeAnthropic(() => ({
      json: judgement("supported", "canary finding"),
    }));
    using box = sandbox(api.env);
    {
      await using server = await connect({ box });
      const args = { claim: "The canary sings.", passes: 2, effort: "low" };
      await server.client.callTool({
        name: "verify",
        arguments: args,
        _meta: { traceparent, tracestate: "a=b" },
      });
      await server.raw("verify", { canary: 1, effort: "canary" });
      await server.client.callTool({
        name: "check",
        arguments: { claim: "1 = 1" },
        _meta: { traceparent: "canary" },
      });
    }
    const model = "claude-opus-5-6";
    expect(box.query("SELECT * FROM invocation_records ORDER BY seq")).toMatchObject([
      {
        tool: "verify",
        outcome: "success",
        model,
        input_tokens: 200,
        cost_usd: 0.0016,
        passes: 2,
        effort: "low",
        traceparent,
      },
      { tool: "verify", outcome: "invalid_input", model: null, cost_usd: 0, effort: null },
      { tool: "check", outcome: "success", traceparent: null },
    ]);
    const pass = {
      record: 1,
      model,
      input_tokens: 100,
      output_tokens: 20,
      started_at: expect.stringMatching(/Z$/),
    };
    expect(box.query("SELECT * FROM model_passes")).toMatchObject([pass, pass]);
    for (const file of readdirSync(box.join("state"))) {
      expect(readFileSync(box.join("state", file), "latin1")).not.toMatch(/canary|dummy-anthropic-key/);
    }
  });

  it("survive eight processes that create the database at once", async () => {
    using box = sandbox();
    const runs = await Promise.all(Array.from({ length: 8 }, () => runCli(box, ["check", "1 < 2"])));
    expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(Array.from({ length: 8 }, () => [0, ""]));
    expect(box.query("SELECT count(DISTINCT session_id) AS n FROM invocation_records")).toEqual([{ n: 8 }]);
  });

  it("do not stop a check when the database cannot be opened", async () => {
    using box = sandbox();
    box.write({ "state/backsight.db": "garbage ".repeat(100) });
    const { code, stderr } = await runCli(box, ["check", "1 < 2"]);
    expect(code).toBe(0);
    expect(stderr.match(/not being recorded/g)).toHaveLength(1);
  });
});

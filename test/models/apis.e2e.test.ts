import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { judgement } from "../../testbed/model-script.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { connect, sandbox } from "../../testbed/product.ts";
import { FILES, JUDGED, VERIFY } from "./judged.ts";

const text = JSON.stringify(VERIFY.answer);

describe.each([
  ["Anthropic's API", fakeAnthropic, { refusal: "refusal", truncation: "max_tokens" }, 0.0008],
  ["an OpenAI-compatible API", fakeOpenAi, { refusal: "content_filter", truncation: "length" }, null],
])("%s, through an MCP client", (_name, fake, stops, price) => {
  it("serves every tool", async () => {
    let json;
    await using api = await fake(() => ({ json }));
    using box = sandbox();
    for (const [name, content] of Object.entries(FILES)) writeFileSync(join(box.cwd, name), content);
    await using server = await connect({ box, env: { ...api.env, GROUNDED_VERIFY_ROOT: box.cwd } });
    for (const { tool, input, answer, result, passes = 1 } of JUDGED) {
      json = answer;
      const usage = {
        input_tokens: 100 * passes,
        output_tokens: 20 * passes,
        cost_usd: price && expect.closeTo(price * passes, 6),
      };
      expect(await server.call(tool, input)).toMatchObject({ ...result, usage });
    }
    const schemas = api.requests.map(({ body }) => body.output_config ?? body.response_format);
    expect(JSON.stringify(schemas)).not.toMatch(/9007199254740991|maxLength|oneOf/);
  });

  it("gives each failure its own class, and repeats only what may pass", async () => {
    let step;
    await using api = await fake(() => step);
    await using server = await connect({ env: { ...api.env, MAX_RETRIES: "1" } });
    for (const { kind, tries, failure } of [
      { kind: "retries_exhausted", tries: 2, failure: { status: 503 } },
      { kind: "retries_exhausted", tries: 2, failure: { drop: true } },
      { kind: "retries_exhausted", tries: 1, failure: { status: 429, headers: { "retry-after": "3600" } } },
      { kind: "refusal", tries: 1, failure: { text, stop: stops.refusal } },
      { kind: "truncation", tries: 1, failure: { text, stop: stops.truncation } },
      { kind: "validation_failure", tries: 1, failure: { text: "Looks right to me." } },
      { kind: "validation_failure", tries: 1, failure: { json: { verdict: "probably" } } },
      { kind: "config_error", tries: 1, failure: { status: 401 } },
      { kind: "config_error", tries: 1, failure: { status: 404 } },
      { kind: "invalid_input", tries: 1, failure: { status: 413 } },
    ]) {
      step = failure;
      api.requests.length = 0;
      await expect(server.call("verify", VERIFY.input)).rejects.toThrow(`[${kind}] `);
      expect(api.requests).toHaveLength(tries);
    }

    step = { hang: true };
    api.requests.length = 0;
    const controller = new AbortController();
    const call = server.raw("verify", VERIFY.input, { signal: controller.signal }).catch(() => {});
    await vi.waitFor(() => expect(api.requests).toHaveLength(1), 20_000);
    controller.abort();
    await call;
    await vi.waitFor(() => {
      expect(api.requests[0].closed).toBe(true);
      expect(server.box.query("SELECT outcome FROM invocation_records").at(-1)).toEqual({
        outcome: "cancelled",
      });
    }, 20_000);
  });
});

it("deals a panel out across vendors, each with its own endpoint and key", async () => {
  const vendors = ["openai", "gemini", "openrouter", "deepseek", "groq", "ollama"];
  await using anthropic = await fakeAnthropic(() => ({ json: judgement("refuted") }));
  await using others = await fakeOpenAi(() => ({ json: judgement("refuted") }));
  const models = ["claude-x", ...vendors.map((vendor) => `${vendor}:m`)];
  const env = {
    ...anthropic.env,
    BACKSIGHT_MODEL: models.join(" + "),
    VERIFY_ENSEMBLE_K: "7",
    OPENAI_ORG_ID: "org-1",
  };
  for (const vendor of vendors) {
    env[`${vendor.toUpperCase()}_API_KEY`] = `dummy-${vendor}`;
    env[`${vendor.toUpperCase()}_API_BASE`] = `${others.url}/${vendor}/`;
  }
  await using server = await connect({ env });
  const { votes } = await server.call("verify", { claim: VERIFY.input.claim });
  expect(votes.map(({ model }) => model)).toEqual(models);
  for (const vendor of vendors) {
    const { headers } = others.requests.find(({ url }) => url === `/${vendor}/chat/completions`);
    expect(headers.authorization).toBe(`Bearer dummy-${vendor}`);
    expect(headers["openai-organization"]).toBe(vendor === "openai" ? "org-1" : undefined);
  }
});

it("shares the daily budget between servers", async () => {
  await using api = await fakeAnthropic(() => ({ text }));
  using box = sandbox({
    ...api.env,
    BACKSIGHT_PRICES: "claude-opus-5-6=1000/0",
    BACKSIGHT_DAILY_BUDGET_USD: "$0.20",
  });
  await using first = await connect({ box });
  await using second = await connect({ box });
  await first.call("verify", VERIFY.input);
  await second.call("verify", VERIFY.input);
  await vi.waitFor(() => expect(box.query("SELECT * FROM model_passes")).toHaveLength(2), 20_000);
  for (const server of [first, second]) {
    await expect(server.call("verify", VERIFY.input)).rejects.toThrow(/^\[config_error\] .*\$0.2 of \$0.2/);
  }
  expect(api.requests).toHaveLength(2);
  box.query("UPDATE model_passes SET started_at = '2020-01-01T12:00:00.000Z' RETURNING record");
  expect(await first.call("verify", VERIFY.input)).toMatchObject(VERIFY.result);
});

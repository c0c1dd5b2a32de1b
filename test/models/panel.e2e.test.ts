import { describe, expect, it, vi } from "vitest";
import { createWarmup } from "../../src/models/warmup.ts";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { question, sitting } from "./sitting.ts";

const good = { json: { name: "a" } };
const formatOf = ({ body }) => body.response_format?.type;

describe("an OpenAI-compatible endpoint", () => {
  it.each([
    ["This response_format type is unavailable now", ["json_schema"], "json_object"],
    ["This model does not support response format `json_schema`", ["json_schema"], "json_object"],
    ["Unknown field: response_format", ["json_schema", "json_object"], undefined],
  ])("that answers %j still gives a validated result", async (message, rejected, accepted) => {
    const replies = ["I cannot decide.", '<think>Maybe {"name": "b"}</think>\n```json\n{"name": "a"}\n```'];
    await using api = await fakeOpenAi((request) =>
      rejected.includes(formatOf(request)) ? { status: 400, message } : { text: replies.shift() },
    );
    await using judge = sitting(api.env);
    expect(await judge.ask()).toMatchObject({ value: { name: "a" }, attempts: 2 });
    expect(api.requests.map(formatOf)).toEqual([...rejected, accepted, accepted]);
    expect(api.requests.at(-1).system).toContain('"required":["name"]');
  });

  it("is asked again without the options that it rejects", async () => {
    await using api = await fakeOpenAi(({ body }) => {
      if (body.max_tokens)
        return { status: 400, message: "Invalid max_tokens value, the valid range is [1, 8192]" };
      return body.stream_options
        ? { status: 422, message: "Extra inputs are not permitted: stream_options" }
        : good;
    });
    await using judge = sitting({ ...api.env, BACKSIGHT_PRICES: "judge=1/1" });
    expect((await judge.ask()).value).toEqual({ name: "a" });
    expect(formatOf(api.requests.at(-1))).toBe("json_schema");
    expect(judge.records).toMatchObject([{ costUsd: null }]);
  });

  it.each([
    [{ refusal: "I can't help with that." }, "refusal", /declined/],
    [{ status: 400, code: "content_filter" }, "refusal", /Reword/],
    [{ status: 429, code: "insufficient_quota" }, "config_error", /Add credit/],
    [{ status: 400, message: "API key not valid." }, "config_error", /BACKSIGHT_LOCAL_API_KEY/],
    [{ status: 400, code: "context_length_exceeded" }, "invalid_input", /Send less/],
    [
      { status: 400, message: "Unsupported parameter: 'reasoning_effort'" },
      "config_error",
      /judge rejects the effort "low"/,
    ],
    [{ raw: '{"error": {"message": "Upstream is down"}}' }, "retries_exhausted", /Upstream is down/],
    [{ raw: "{oops" }, "validation_failure", /garbled/],
    [{ ...good, stop: "error" }, "retries_exhausted", /broke off/],
  ])("that answers %j fails with %s", async (step, kind, advice) => {
    await using api = await fakeOpenAi(() => step);
    await using judge = sitting({ ...api.env, MAX_RETRIES: "0" });
    await expect(judge.ask({}, { effort: "low" })).rejects.toMatchObject({
      kind,
      message: expect.stringMatching(advice),
    });
  });

  it("that is down or silent is named", async () => {
    const api = await fakeOpenAi(() => ({ hang: true }));
    await using judge = sitting({ ...api.env, MAX_RETRIES: "0" });
    await expect(judge.ask({ timeoutMs: 100 })).rejects.toMatchObject({ kind: "timeout" });
    await api[Symbol.asyncDispose]();
    await expect(judge.ask()).rejects.toThrow(/BACKSIGHT_LOCAL_BASE_URL\) could not be reached/);
  });

  it("can be given for bare names", async () => {
    await using api = await fakeOpenAi(() => good);
    await using judge = sitting();
    const endpoint = { baseUrl: api.baseUrl, apiKey: "dummy-b", urlVariable: "B_URL", keyVariable: "B_KEY" };
    expect((await judge.ask({}, { models: "qwen3:8b", endpoint })).model).toBe("qwen3:8b");
    expect(api.requests[0].headers.authorization).toBe("Bearer dummy-b");
    const keyless = await judge.panel({ models: "m", endpoint: { ...endpoint, apiKey: undefined } });
    await expect(keyless.ready()).rejects.toThrow("m needs B_KEY");
  });
});

describe("a pass", () => {
  it("mends broken JSON only when asked", async () => {
    await using api = await fakeOpenAi(() => ({ text: "{name: 'a',}" }));
    await using judge = sitting(api.env);
    await expect(judge.ask()).rejects.toMatchObject({ kind: "validation_failure" });
    expect((await judge.ask({ repair: true })).value).toEqual({ name: "a" });
  });

  it("cannot resume a session on an API", async () => {
    await using api = await fakeOpenAi(() => good);
    await using judge = sitting(api.env);
    expect((await judge.ask({ session: { keep: true } })).session).toBeUndefined();
    await expect(judge.ask({ session: { resume: "a" } })).rejects.toMatchObject({ kind: "invalid_input" });
  });

  it("is refused inside a judge", async () => {
    await using api = await fakeOpenAi(() => good);
    await using judge = sitting({ ...api.env, BACKSIGHT_IS_JUDGE: "1" });
    await expect(judge.ask()).rejects.toThrow(/own judges/);
  });

  it("waits its turn, and can leave the queue", async () => {
    const gates = [];
    await using api = await fakeOpenAi(() => new Promise((resolve) => gates.push(() => resolve(good))));
    await using judge = sitting({ ...api.env, BACKSIGHT_API_CONCURRENCY: "2" });
    const replies = (await judge.panel()).convene([question, question, question]);
    await vi.waitFor(() => expect(gates).toHaveLength(2), 20_000);
    await expect(judge.ask({ signal: AbortSignal.timeout(200) })).rejects.toThrow(/timeout/);
    expect(gates).toHaveLength(2);
    gates[0]();
    await vi.waitFor(() => expect(gates).toHaveLength(3), 20_000);
    for (const open of gates) open();
    expect((await replies).map(({ ok }) => ok)).toEqual([true, true, true]);
    expect(judge.records).toHaveLength(3);
  });
});

describe("cost", () => {
  it.each([
    ["openai:gpt-4o", {}, 0.00045],
    ["openai:gpt-4o", { prompt_tokens_details: { cached_tokens: 100 } }, 0.000325],
    ["gemini:gemini-2.5-pro", { total_tokens: 200 }, 0.001125],
    ["openai:mystery", {}, null],
    ["local:gpt-4o", {}, null],
    ["openrouter:a/mystery", { cost: 0.25 }, 0.25],
    ["openai:gpt-4o", null, null],
  ])("of %s with usage %j is %s", async (models, usage, dollars) => {
    await using api = await fakeOpenAi(() => ({ ...good, usage }));
    const prefix = models.split(":")[0].toUpperCase();
    await using judge = sitting({
      ...api.env,
      [`${prefix}_API_KEY`]: "dummy",
      [`${prefix}_API_BASE`]: api.baseUrl,
    });
    await judge.ask({}, { models });
    expect(judge.records[0].costUsd).toEqual(dollars && expect.closeTo(dollars, 9));
  });

  it("counts towards the budget before its call has ended", async () => {
    await using api = await fakeOpenAi(() => good);
    await using judge = sitting({
      ...api.env,
      BACKSIGHT_PRICES: "local:judge=1000/0",
      BACKSIGHT_DAILY_BUDGET_USD: "0.1",
    });
    await judge.ask();
    await expect(judge.ask()).rejects.toThrow(/budget is spent/);
  });

  it("must be knowable where there is a budget to keep", async () => {
    await using api = await fakeAnthropic(() => good);
    await using judge = sitting({ ...api.env, BACKSIGHT_DAILY_BUDGET_USD: "5" });
    await expect(judge.ask({}, { models: "claude-mystery" })).rejects.toThrow(
      /BACKSIGHT_PRICES=claude-mystery=/,
    );
    expect((await judge.ask({}, { models: "claude-sonnet-4-5" })).value).toEqual({ name: "a" });
  });
});

describe("shared evidence", () => {
  it("is written to the cache once, and read by the other passes", async () => {
    let cached = false;
    await using api = await fakeAnthropic(async () => {
      const usage = { [cached ? "cache_read_input_tokens" : "cache_creation_input_tokens"]: 10_000 };
      await new Promise((resolve) => setTimeout(resolve, 100));
      cached = true;
      return { ...good, usage };
    });
    await using judge = sitting({ ...api.env, ANTHROPIC_MODEL: "claude-sonnet-4-5" });
    const pass = { ...question, evidence: "word ".repeat(8000) };
    await (await judge.panel()).convene([pass, pass, pass]);
    expect(api.requests[0].body.messages[0].content[0].cache_control).toEqual({ type: "ephemeral" });
    const costs = judge.records.map(({ costUsd }) => costUsd).toSorted((a, b) => a - b);
    expect(costs).toEqual([0.0036, 0.0036, 0.0381].map((dollars) => expect.closeTo(dollars, 9)));
  });

  it.each([
    ["gpt-6-astra", { mode: "explicit" }],
    ["gpt-4o", undefined],
  ])("reaches %s under one cache key, the first pass ahead of the others", async (model, breakpoint) => {
    const ahead = [];
    await using api = await fakeOpenAi(async () => {
      await new Promise((resolve) => setTimeout(resolve, 100));
      ahead.push(api.requests.length);
      return good;
    });
    await using judge = sitting({
      OPENAI_API_KEY: "dummy",
      OPENAI_BASE_URL: api.baseUrl,
      BACKSIGHT_MODEL: `openai:${model}`,
    });
    const passes = ["a", "b", "c"].map((prompt) => ({ ...question, prompt, evidence: "word ".repeat(8000) }));
    await (await judge.panel()).convene(passes);
    expect(ahead[0]).toBe(1);
    const keys = api.requests.map(({ body }) => body.prompt_cache_key);
    expect(keys).toEqual(passes.map(() => expect.stringMatching(keys[0])));
    expect(api.requests[0].body.messages[1].content[0].prompt_cache_breakpoint).toEqual(breakpoint);
  });

  it("holds no pass back when it is short", async () => {
    const warmup = createWarmup();
    const signal = AbortSignal.abort();
    await warmup("short", signal);
    await expect(warmup("short", signal)).resolves.toBeDefined();
  });
});

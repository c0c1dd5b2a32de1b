import { describe, expect, it } from "vitest";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { loopback } from "../../testbed/loopback.ts";
import { judgement } from "../../testbed/model-script.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { connect, runCli, sandbox } from "../../testbed/product.ts";
import { VERIFY } from "./judged.ts";
import { question, sitting } from "./sitting.ts";

const good = { json: { name: "a" } };
const verdict = { json: judgement("refuted", VERIFY.answer.findings[0]) };

async function verify(env, input = VERIFY.input) {
  await using server = await connect({ env });
  return await server.call("verify", input);
}

describe("keys and headers", () => {
  const inherited = { ANTHROPIC_API_KEY: "dummy-key", ANTHROPIC_CUSTOM_HEADERS: "X-Team: a\nX-Pass: b" };
  const token = { ANTHROPIC_AUTH_TOKEN: "dummy-token" };

  it.each([
    ["a gateway gets the key", (url) => ({ ANTHROPIC_BASE_URL: `${url}/v1/` }), ["Bearer dummy-key", "b"]],
    [
      "a gateway with a token gets only that",
      (url) => ({ ANTHROPIC_BASE_URL: url, ...token }),
      ["Bearer dummy-token", "b"],
    ],
    [
      "another endpoint gets nothing of the gateway's",
      (url) => ({ ANTHROPIC_API_BASE: url, ANTHROPIC_BASE_URL: "https://gateway.test", ...token }),
      ["Bearer dummy-key"],
    ],
    [
      "another endpoint gets no header that was meant for Anthropic",
      (url) => ({
        ANTHROPIC_API_BASE: url,
        ANTHROPIC_CUSTOM_HEADERS: "Authorization: c\nX-Pass: b",
        ...token,
      }),
      ["Bearer dummy-key"],
    ],
  ])("%s", async (_name, envOf, sent) => {
    await using api = await fakeAnthropic(() => verdict);
    await verify({ ...inherited, ...envOf(api.url) });
    const { headers } = api.requests[0];
    expect([headers.authorization, headers["x-api-key"], headers["x-pass"]].filter(Boolean)).toEqual(sent);
  });

  it.each([
    ["openai", "dummy-pass"],
    ["deepseek", undefined],
  ])("%s gets OpenAI's custom header as %s", async (vendor, sent) => {
    await using api = await fakeOpenAi(() => verdict);
    await verify({
      BACKSIGHT_MODEL: `${vendor}:m`,
      OPENAI_CUSTOM_HEADERS: "X-Pass: dummy-pass",
      OPENAI_BASE_URL: api.baseUrl,
      DEEPSEEK_API_BASE: api.baseUrl,
      [`${vendor.toUpperCase()}_API_KEY`]: "dummy",
    });
    expect(api.requests[0].headers["x-pass"]).toBe(sent);
  });

  it("of each vendor reach that vendor alone, with all of them set", async () => {
    const vendors = ["openai", "gemini", "openrouter", "deepseek", "groq", "ollama"];
    await using anthropic = await fakeAnthropic(() => verdict);
    await using api = await fakeOpenAi(() => verdict);
    const env = {
      ANTHROPIC_BASE_URL: anthropic.url,
      ANTHROPIC_API_KEY: "canary-anthropic",
      ANTHROPIC_CUSTOM_HEADERS: "X-Pass: canary-anthropic",
      OPENAI_BASE_URL: api.baseUrl,
      OPENAI_CUSTOM_HEADERS: "X-Pass: canary-openai",
      OPENAI_ORG_ID: "canary-openai",
      OPENAI_PROJECT_ID: "canary-openai",
      OPENAI_ADMIN_KEY: "canary-openai",
      BACKSIGHT_LOCAL_BASE_URL: api.baseUrl,
    };
    for (const vendor of vendors) {
      env[`${vendor.toUpperCase()}_API_KEY`] = `canary-${vendor}`;
      env[`${vendor.toUpperCase()}_API_BASE`] = api.baseUrl;
    }
    const models = ["anthropic", "local", ...vendors].map((vendor) => `${vendor}:${vendor}`);
    await verify(
      { ...env, BACKSIGHT_MODEL: models.join("+"), VERIFY_ENSEMBLE_K: "8" },
      { claim: VERIFY.input.claim },
    );
    const seen = [...anthropic.requests, ...api.requests].map(({ body, headers }) => [
      body.model,
      [...new Set(JSON.stringify([body, headers]).match(/(?<=canary-)\w+/g))],
    ]);
    const own = ["anthropic", ...vendors].map((vendor) => [vendor, [vendor]]);
    expect(Object.fromEntries(seen)).toEqual({ ...Object.fromEntries(own), local: [] });
  });

  it("do not follow a redirect", async () => {
    await using other = await fakeAnthropic(() => verdict);
    await using api = await loopback((_req, res) =>
      res.writeHead(307, { location: `${other.url}/x?s=1` }).end(),
    );
    await expect(verify({ ...inherited, ANTHROPIC_BASE_URL: api.url })).rejects.toThrow(
      `[config_error] ANTHROPIC_BASE_URL redirects to ${other.url}/x, and`,
    );
    expect(other.requests).toEqual([]);
  });

  it("go nowhere if an inherited address is bad, and the rest still works", async () => {
    using box = sandbox({ ...inherited, ANTHROPIC_BASE_URL: "gateway:80" });
    expect((await runCli(box, ["doctor"])).stdout).toContain("ANTHROPIC_BASE_URL must be an http(s) URL");
    expect((await runCli(box, ["check", "1 + 1 == 2"])).code).toBe(0);
  });
});

describe("an error", () => {
  const gemini = (code, message, ...details) => ({
    status: code,
    body: [{ error: { code, message, details } }],
  });

  it.each([
    [gemini(400, "API key not valid."), "config_error", /not valid\. Check BACKSIGHT_LOCAL_API_KEY/],
    [gemini(429, "Slow down.", { retryDelay: "300s" }), "retries_exhausted", /a wait of 300 s/],
    [
      gemini(429, "Please retry in 8s.", {
        violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }],
      }),
      "retries_exhausted",
      /quota for today/,
    ],
    [{ status: 429, message: "Please try again in 7m3.5s." }, "retries_exhausted", /a wait of 424 s/],
    [{ status: 429, headers: { "retry-after-ms": "200000" } }, "retries_exhausted", /a wait of 200 s/],
    [{ status: 404, body: { object: "error", message: "No model m." } }, "config_error", /No model m/],
    [{ status: 404, body: { error: "Not Found", message: "No model m." } }, "config_error", /No model m/],
    [{ status: 404, body: { error: "No model m." } }, "config_error", /No model m/],
    [{ status: 422, body: { detail: [{ msg: "No model m." }] } }, "config_error", /No model m/],
    [
      { status: 429, message: "Request too large for m on tokens per min (TPM)" },
      "invalid_input",
      /Send less/,
    ],
    [
      { status: 402, message: "This request requires more credits, or fewer max_tokens." },
      "config_error",
      /Add credit/,
    ],
    [{ raw: '{"error": {"code": 402, "message": "Pay up"}}' }, "config_error", /Add credit/],
    [{ refusal: "That is malware." }, "refusal", /That is malware/],
  ])("given as %j is a %s that keeps its reason", async (step, kind, message) => {
    await using api = await fakeOpenAi(() => step);
    await using judge = sitting(api.env);
    await expect(judge.ask()).rejects.toMatchObject({ kind, message: expect.stringMatching(message) });
  });

  it("in Gemini's shape leads to JSON mode", async () => {
    await using api = await fakeOpenAi(({ fields }) =>
      fields.length > 0 ? gemini(400, "Bad schema") : verdict,
    );
    expect(await verify(api.env)).toMatchObject(VERIFY.result);
  });

  it.each([
    [{ stop: "schema_enforcement_failed" }, /^\[validation_failure\]/],
    [
      { stop: "refusal", details: { category: "cyber", explanation: "An exploit." } },
      /An exploit\. \(category: cyber\)/,
    ],
  ])("in Anthropic's %j is said, and not paid for twice", async (step, message) => {
    await using api = await fakeAnthropic(() => ({ ...verdict, ...step }));
    await expect(verify(api.env)).rejects.toThrow(message);
    expect(api.requests).toHaveLength(1);
  });

  it("that names a wait is not tried again sooner", async () => {
    const times = [];
    await using api = await fakeAnthropic(({ index }) => {
      times.push(Date.now());
      return index === 0 ? { status: 429, headers: { "retry-after": "2" } } : good;
    });
    await using judge = sitting(api.env);
    await judge.ask();
    expect(times[1] - times[0]).toBeGreaterThan(1990);
  });

  it("that passes is waited out", async () => {
    await using api = await fakeAnthropic(({ index }) => (index < 3 ? { status: 529 } : verdict));
    expect(await verify(api.env)).toMatchObject(VERIFY.result);
  });
});

describe("the output limit", () => {
  it.each([
    [
      413,
      "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 32979",
      0,
      undefined,
    ],
    [
      400,
      "This model's maximum context length is 32768 tokens. However, you requested 32000 output tokens",
      0,
      undefined,
    ],
    [
      400,
      "This endpoint's maximum context length is 32768 tokens (900 of text input, 32000 in the output)",
      0,
      undefined,
    ],
    [
      402,
      "This request requires more credits, or fewer max_tokens. You can only afford 3919.",
      Infinity,
      2048,
    ],
  ])("is lowered, once, after %i %s", async (status, message, unlimited, accepted) => {
    await using api = await fakeOpenAi(({ body }) =>
      (body.max_tokens ?? unlimited) > 4000 ? { status, message } : verdict,
    );
    await using server = await connect({ env: api.env });
    expect(await server.call("verify", VERIFY.input)).toMatchObject(VERIFY.result);
    api.requests.length = 0;
    await server.call("verify", VERIFY.input);
    expect(api.requests.map(({ body }) => body.max_tokens)).toEqual([accepted]);
  });

  it("that a long prompt forced down is whole again for a short one", async () => {
    await using api = await fakeAnthropic(({ body, prompt }) =>
      body.max_tokens + prompt.length > 40_000
        ? { status: 400, message: "input length and `max_tokens` exceed context limit" }
        : good,
    );
    await using judge = sitting(api.env);
    await judge.ask({ evidence: "x".repeat(20_000) });
    await judge.ask();
    expect(api.requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 8192, 32_000]);
  });

  it.each([
    [{}, "max", 64_000],
    [{ BACKSIGHT_MAX_OUTPUT_TOKENS: "4000" }, "max", 4000],
  ])("with %j at %s effort is %i", async (env, effort, limit) => {
    await using api = await fakeAnthropic(() => good);
    await using judge = sitting({ ...api.env, ...env });
    await judge.ask({}, { effort });
    expect(api.requests[0].body.max_tokens).toBe(limit);
  });
});

it.each([
  ["gemini", "gemini-3.8-flash"],
  ["deepseek", "deepseek-flash"],
  ["openai", "gpt-6-astra"],
])("the preset %s asks for %s", async (vendor, model) => {
  await using api = await fakeOpenAi(() => ({ json: { ok: true } }));
  const prefix = vendor.toUpperCase();
  using box = sandbox({ [`${prefix}_API_KEY`]: "dummy", [`${prefix}_API_BASE`]: api.baseUrl });
  await runCli(box, ["use", vendor]);
  await runCli(box, ["doctor", "--live"]);
  expect(api.requests.map(({ body }) => body.model)).toEqual([model]);
});

it("gives the highest efforts a deadline of their own", async () => {
  await using api = await fakeAnthropic(() => ({ hang: true }));
  await using judge = sitting({ ...api.env, BACKSIGHT_MAX_EFFORT_TIMEOUT_MS: "100" });
  await expect(judge.ask({}, { effort: "xhigh" })).rejects.toThrow(
    "0.1 s. Try again, or raise BACKSIGHT_MAX_EFFORT",
  );
});

it("puts the schema in words for an Anthropic-style server that has no structured output", async () => {
  await using api = await fakeAnthropic(({ body }) =>
    body.output_config
      ? { status: 400, message: "output_config.format: Extra inputs are not permitted" }
      : verdict,
  );
  expect(await verify(api.env)).toMatchObject(VERIFY.result);
  expect(api.requests.at(-1).system).toContain("JSON Schema");
});

it("asks Ollama at its bare address, one pass at a time and each on its own clock", async () => {
  let [running, most] = [0, 0];
  await using api = await fakeOpenAi(async () => {
    most = Math.max(most, ++running);
    await new Promise((resolve) => setTimeout(resolve, 100));
    running--;
    return good;
  });
  await using judge = sitting({ OLLAMA_API_BASE: api.url });
  await (await judge.panel({ models: "ollama:m" })).convene([question, question, question]);
  expect(api.requests.map(({ url }) => url)).toEqual(Array(3).fill("/v1/chat/completions"));
  expect(most).toBe(1);
});

describe("a long prompt", () => {
  const input = {
    ...VERIFY.input,
    context: "The worker retries a failed job, and then gives up. ".repeat(850),
  };
  const tokensOf = ({ system, prompt }, charsEach = 4) => Math.ceil((system + prompt).length / charsEach);

  it.each([
    ["to half of a small context", () => 2050],
    ["to an unusual context", () => 6500],
    ["to a round one that nearly holds it", () => 11_000],
    ["by a little", (request) => Math.min(tokensOf(request), 11_264)],
  ])("that the server cuts %s earns no verdict", async (_name, count) => {
    await using api = await fakeOpenAi((request) => ({
      ...verdict,
      usage: { prompt_tokens: count(request) },
    }));
    await expect(verify(api.env, input)).rejects.toThrow(
      /^\[invalid_input\] judge read only \d+ tokens.*OLLAMA_CONTEXT_LENGTH/,
    );
  });

  it("that an Anthropic-style server cuts earns none either", async () => {
    await using api = await fakeAnthropic(() => ({ ...verdict, usage: { input_tokens: 2050 } }));
    await expect(verify(api.env, input)).rejects.toThrow("read only 2050 tokens");
  });

  it.each([
    ["an ordinary tokenizer", 1, (request) => tokensOf(request)],
    ["a tokenizer thrice as efficient", 2, (request) => tokensOf(request, 12)],
    ["a cache that goes uncounted", 2, (request) => (request.index === 0 ? 300 : tokensOf(request))],
    ["a gateway that counts nothing", 1, () => 0],
  ])("raises no alarm with %s, in %i requests, all billed", async (_name, requests, count) => {
    await using api = await fakeOpenAi((request) => ({
      ...verdict,
      stop: request.body.max_tokens < 100 ? "length" : "stop",
      usage: { prompt_tokens: count(request) },
    }));
    const result = await verify(api.env, input);
    const input_tokens = api.requests.reduce((total, request) => total + count(request), 0);
    expect(result).toMatchObject({ ...VERIFY.result, usage: { input_tokens } });
    expect(api.requests).toHaveLength(requests);
  });

  it("that Anthropic read from its cache is sent once", async () => {
    await using api = await fakeAnthropic((request) => ({
      ...verdict,
      usage: { input_tokens: 300, cache_read_input_tokens: tokensOf(request) - 300 },
    }));
    expect(await verify(api.env, input)).toMatchObject(VERIFY.result);
    expect(api.requests).toHaveLength(1);
  });

  it("is not to be compressed by OpenRouter", async () => {
    await using api = await fakeOpenAi(() => good);
    await using judge = sitting({ OPENROUTER_API_KEY: "dummy", OPENROUTER_API_BASE: api.baseUrl });
    await judge.ask({}, { models: "openrouter:a/m" });
    expect(api.requests[0].body.plugins).toEqual([{ id: "context-compression", enabled: false }]);
  });
});

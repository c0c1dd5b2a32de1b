import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ConfigError } from "../../src/errors.ts";
import { claude } from "../../src/models/cli/claude.ts";
import { codex } from "../../src/models/cli/codex.ts";
import { opencode } from "../../src/models/cli/opencode.ts";
import { jsonIn } from "../../src/models/json.ts";
import { labOf } from "../../src/models/labs.ts";
import { cliCandidates, routeOf } from "../../src/models/routing.ts";
import { parseSpecs } from "../../src/models/spec.ts";
import { parseSettings } from "../../src/settings/table.ts";

const seeded = { seed: 3, numRuns: 300 };
const junkOf = (...words) =>
  fc
    .array(fc.oneof(fc.constantFrom(...words), fc.string({ unit: "binary", maxLength: 4 })))
    .map((parts) => parts.join(""));

describe("a model spec", () => {
  it.each([
    ["claude-opus-5-6", "anthropic"],
    ["cli:claude", "anthropic"],
    ["cli:claude:opus[1m]", "anthropic"],
    ["openrouter:anthropic/claude-opus-5", "anthropic"],
    ["cli:opencode:amazon-bedrock/us.anthropic.claude-opus-5", "anthropic"],
    ["cli:opencode:openai/claude-sonnet-5", "anthropic"],
    ["local:Sonnet", "anthropic"],
    ["cli:codex", "openai"],
    ["openai:o3", "openai"],
    ["groq:openai/gpt-oss-120b", "openai"],
    ["gemini:gemini-2.5-pro", "google"],
    ["ollama:gemma3:27b", "google"],
    ["groq:deepseek-r1-distill-llama-70b", "deepseek"],
    ["ollama:qwen3:8b", "alibaba"],
    ["openrouter:meta-llama/llama-4-scout", "meta"],
    ["openrouter:openrouter/auto", "unknown"],
    ["local:octopus", "unknown"],
  ])("%s is from %s, and keeps its name", (text, lab) => {
    const [spec] = parseSpecs(text);
    expect([spec.name, labOf(spec)]).toEqual([text, lab]);
  });

  it.each([
    "gpt-5",
    "openai:",
    "cli:gemini",
    "cli:opencode",
    "cli:opencode:m",
    "cli:codex:--yolo",
    "cli:codex+",
    "openai:a b",
  ])("%j is refused, with the forms that work", (text) =>
    expect(() => parseSpecs(text)).toThrow(/is not a model\. Use claude-/),
  );

  it("is read or refused, whatever it is", () => {
    const outcome = (text) => {
      try {
        return parseSpecs(text).every(({ name }) => parseSpecs(name)[0].name === name);
      } catch (error) {
        return error instanceof ConfigError;
      }
    };
    expect(
      fc.check(fc.property(junkOf("cli:", "codex", "openai:", "claude-", ":", "+", "/"), outcome), seeded)
        .failed,
    ).toBe(false);
  });
});

describe("routing", () => {
  const route = (site, env) => {
    const { models, effort } = routeOf(site, parseSettings(env));
    return [models.map(({ name }) => name).join("+"), effort];
  };

  it("takes the site's setting, then the tier's, then the default", () => {
    const env = {
      ANTHROPIC_API_KEY: "dummy",
      BACKSIGHT_MODEL_VERIFY: "cli:codex + OpenAI:o3",
      PARALLAX_MODEL_BULK: "ollama:m",
      BACKSIGHT_EFFORT_JUDGMENT: "high",
      BACKSIGHT_EFFORT_DECIDE: "low",
    };
    expect(route("VERIFY", env)).toEqual(["cli:codex+openai:o3", "high"]);
    expect(route("RESEARCH_EXTRACT", env)).toEqual(["ollama:m", undefined]);
    expect(route("DECIDE", env)).toEqual(["claude-opus-5-6", "low"]);
    expect(route("DECIDE", { ...env, BACKSIGHT_MODEL: "groq:m" })).toEqual(["groq:m", "low"]);
  });

  it("names the variable that holds a bad spec", () => {
    expect(() => route("VERIFY", { BACKSIGHT_MODEL_JUDGMENT: "gpt-5" })).toThrow(
      /^BACKSIGHT_MODEL_JUDGMENT: "gpt-5"/,
    );
  });

  it.each([
    ["anthropic", ["codex", "claude"]],
    ["openai", ["claude", "codex"]],
    ["unknown", ["claude", "codex"]],
    ["zhipu", ["codex", "claude"]],
  ])("prefers another vendor's CLI when %s asks", (lab, order) => {
    expect(cliCandidates(["claude", "codex", "opencode"], lab).map(({ cli }) => cli)).toEqual(order);
  });
});

describe("a reply", () => {
  it.each([
    ['Here it is:\r\n```json\r\n{"a": "}"}\r\n```', { a: "}" }],
    ['\ufeff{"a": 1}', { a: 1 }],
    ['The file says {"a": 1}, but I say {"a": 2}', undefined],
    ['<think>Perhaps {"a": 1}', undefined],
    ['Perhaps {"a": 1}\n</think>\n\nI cannot say.', undefined],
    ['Perhaps {"a": 1}\n</think>\n\n{"a": 2}', { a: 2 }],
    ['Perhaps {"a": 1}, or not.</think>I cannot say.', undefined],
    ['Take the set {x}.</think>{"a": 2}', { a: 2 }],
    ['Here: {"a": "</think>"}', { a: "</think>" }],
    ["", undefined],
  ])("%j holds %j", async (reply, value) => {
    expect(await jsonIn(reply, { repair: false })).toEqual(value);
  });

  it("of junk never throws", async () => {
    const junk = junkOf("{", "}", "[", '"', ":", ",", "<think>", "</think>", "```", "\\");
    await fc.assert(
      fc.asyncProperty(junk, async (reply) => {
        await expect(jsonIn(reply, { repair: true }).then(() => "settled")).resolves.toBe("settled");
      }),
      seeded,
    );
  });

  it.each([claude, codex, opencode])("of junk from $title is an error, text or nothing", (driver) => {
    const type = fc.constantFrom("result", "turn.completed", "turn.failed", "step_finish", "text", "error");
    const any = fc.jsonValue({ maxDepth: 2 });
    const fields = { type, is_error: fc.boolean(), usage: any, error: any, part: any, result: any };
    const line = fc.oneof(
      fc.record(fields, { requiredKeys: ["type"] }).map((event) => JSON.stringify(event)),
      fc.string(),
    );
    fc.assert(
      fc.property(fc.array(line), (lines) => {
        const { outcome } =
          driver.report({ code: 0, stdout: lines.join("\n"), stderr: "" }, { request: {} }) ?? {};
        expect(outcome === undefined || outcome instanceof Error || typeof outcome.text === "string").toBe(
          true,
        );
      }),
      seeded,
    );
  });
});

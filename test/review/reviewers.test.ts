import { expect, it } from "vitest";
import { ConfigError } from "../../src/errors.ts";
import { parseSpecs } from "../../src/models/spec.ts";
import { chooseReviewer, isCustom, routeFor } from "../../src/review/reviewers.ts";

function choose(wishes, { api, broken = [], ...more } = {}) {
  return chooseReviewer(wishes, {
    clis: ["claude", "codex"],
    caller: "anthropic",
    configured: api ? parseSpecs(api) : [],
    async ready([{ name }]) {
      if (broken.includes(name)) throw new ConfigError(`${name} is not signed in.`);
    },
    ...more,
  });
}

it.each([
  [{}, {}, "cli:codex"],
  [{}, { caller: "openai" }, "cli:claude"],
  [{}, { engine: "claude" }, "cli:claude"],
  [{}, { clis: ["claude"], api: "gemini:gemini-3" }, "gemini:gemini-3"],
  [{}, { broken: ["cli:codex"] }, "cli:claude"],
  [{ engine: "codex" }, { engine: "claude" }, "cli:codex"],
  [{ model: "ollama:qwen3:8b", engine: "codex" }, {}, "ollama:qwen3:8b"],
  [{ model: "gpt-6.1-sol" }, {}, "cli:codex:gpt-6.1-sol"],
  [{ model: "claude-opus-5-5" }, {}, "claude-opus-5-5"],
  [{ model: "claude-opus-5-5" }, { broken: ["claude-opus-5-5"] }, "cli:claude:claude-opus-5-5"],
  [{ model: "claude-opus-5-5", engine: "claude" }, {}, "cli:claude:claude-opus-5-5"],
  [{ projectModel: "gpt-6.1-sol" }, {}, "cli:codex:gpt-6.1-sol"],
  [{ projectModel: "qwen3:8b" }, { clis: [], api: "ollama:llama4" }, "ollama:qwen3:8b"],
  [{ model: "cli:claude", projectModel: "openai:gpt-6" }, {}, "cli:claude"],
])("given %j and %j, chooses %s", async (wishes, available, name) => {
  expect((await choose(wishes, available)).models[0].name).toBe(name);
});

it.each(["openrouter:x/y", "cli:claude", "claude-opus-5-5", "cli:codex:gpt-6+local:x", "--oss"])(
  "does not let a repository's file lead from Codex to %s",
  async (projectModel) => {
    await expect(choose({ projectModel })).rejects.toMatchObject({ kind: "config_error" });
  },
);

it("never substitutes for a reviewer that was named", async () => {
  await expect(choose({ engine: "codex" }, { broken: ["cli:codex"] })).rejects.toThrow("not signed in");
  await expect(choose({}, { clis: [] })).rejects.toThrow("This needs a model");
});

it("says so when the reviewer is the caller's own vendor, and only then", async () => {
  expect((await choose({}, { clis: ["claude"] })).notes).toEqual([
    expect.stringMatching(/^Only your own vendor/),
  ]);
  expect((await choose({ engine: "claude" })).notes).toEqual([
    expect.stringMatching(/^The reviewer is from your own/),
  ]);
  expect((await choose({})).notes).toEqual([]);
});

it("does not count on Claude Code behind a gateway to differ from a third lab's agent", async () => {
  const glm = { caller: "zhipu", clis: ["claude"] };
  expect((await choose({}, glm)).notes).toEqual([]);
  expect((await choose({}, { ...glm, gateway: "g.example" })).notes).toEqual([
    expect.stringContaining("g.example"),
  ]);
  expect((await choose({}, { ...glm, gateway: "g.example", api: "gemini:gemini-3" })).lab).toBe("google");
});

it("does not pass a review off as another lab's when the agent's lab is unknown", async () => {
  expect((await choose({}, { caller: "unknown" })).notes).toEqual([expect.stringMatching(/is unknown/)]);
  expect((await choose({}, { caller: "unknown", inShell: true })).notes).toEqual([]);
});

it.each([
  [{}, {}, "gpt-6-astra medium", "gpt-6.1-sol high", false],
  [{ engine: "claude" }, {}, "opus high", "opus high", false],
  [{}, { policy: "strongest" }, "gpt-6-astra medium", "gpt-6-astra medium", false],
  [{}, { effortByModel: { sol: "low" } }, "gpt-6-astra medium", "gpt-6.1-sol low", false],
  [{}, { effort: "low", effortByModel: { Astra: "high" } }, "gpt-6-astra high", "gpt-6.1-sol low", true],
  [{ model: "gpt-5.5" }, {}, "gpt-5.5 medium", "gpt-5.5 medium", true],
  [{ model: "cli:codex" }, {}, "gpt-6-astra medium", "gpt-6.1-sol high", false],
  [{ model: "local:m" }, {}, "m undefined", "m undefined", true],
])("routes %j with %j", async (wishes, tuning, final, correction, custom) => {
  const reviewer = await choose(wishes);
  const routes = [false, true].map((isCorrection) => routeFor(reviewer, tuning, isCorrection));
  expect(routes.map(({ models, effort }) => `${models[0].model} ${effort}`)).toEqual([final, correction]);
  expect(isCustom(reviewer, tuning)).toBe(custom);
});

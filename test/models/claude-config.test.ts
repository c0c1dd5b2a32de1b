import { expect, it } from "vitest";
import { readLaunchWithoutCredits, readWhetherClaudeSearches } from "../../src/models/cli/claude-config.ts";
import { parseSettings } from "../../src/settings/table.ts";
import { tempDir } from "../../testbed/temp.ts";

it.each([
  [{}, "", true],
  [{}, "{ broken", true],
  [{ CLAUDE_CODE_USE_VERTEX: "1" }, "", true],
  [{ CLAUDE_CODE_USE_BEDROCK: "1" }, "", false],
  [{}, '{"env": {"CLAUDE_CODE_USE_MANTLE": 1}}', false],
  [{ CLAUDE_CODE_USE_BEDROCK: "1" }, '{"env": {"CLAUDE_CODE_USE_BEDROCK": "0"}}', true],
])("with %j and settings %j, whether Claude Code can search is %s", async (env, settings, searches) => {
  using home = tempDir({ ".claude/settings.json": settings });
  expect(await readWhetherClaudeSearches({ HOME: home.path, ...env })).toBe(searches);
});

it.each([
  [{ ANTHROPIC_MODEL: "opusplan" }, "claude-opus-5-6"],
  [{ ANTHROPIC_MODEL: "Sonnet[1m]" }, "claude-sonnet-5-6"],
  [{ ANTHROPIC_MODEL: "claude-opus-5[1m]" }, "claude-opus-5"],
  [{ ANTHROPIC_MODEL: "opus", ANTHROPIC_DEFAULT_OPUS_MODEL: "glm-5" }, "glm-5"],
  [{ ANTHROPIC_MODEL: "constructor" }, "constructor"],
])("%j names the API's %s", (env, model) => {
  expect(parseSettings(env).ANTHROPIC_MODEL).toBe(model);
});

it.each([
  ["", "claude-opus-5-6"],
  ["opus", "claude-opus-5-6"],
  ["sonnet", "sonnet"],
  ["fable", "fable"],
])("where the user's opus stands for Fable, a judge named %j runs as %s", async (named, model) => {
  const env = { ANTHROPIC_DEFAULT_OPUS_MODEL: "claude-fable-5-2" };
  using home = tempDir({ ".claude/settings.json": JSON.stringify({ env }) });
  expect((await readLaunchWithoutCredits(named, { HOME: home.path })).model).toBe(model);
});

import { expect, it } from "vitest";
import { listWatchers } from "../../../src/app/watch/models.ts";
import { parseSettings } from "../../../src/settings/table.ts";

const KEY = { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_MODEL: "claude-x" };

it.each([
  ["another lab's CLI first", {}, "anthropic", ["cli:codex", "cli:claude"]],
  ["another lab's CLI before a key of the agent's lab", KEY, "anthropic", ["cli:codex", "claude-x"]],
  ["a key of another lab alone", KEY, "openai", ["claude-x"]],
  ["the user's own server alone", { BACKSIGHT_MODEL: "ollama:gpt-oss" }, "openai", ["ollama:gpt-oss"]],
  [
    "a model named for it alone",
    { BACKSIGHT_MODEL_CHECKPOINT_REVIEW: "cli:claude" },
    "anthropic",
    ["cli:claude"],
  ],
])("the watchdog tries %s", (_, env, agent, names) => {
  expect(listWatchers(parseSettings(env), ["claude", "codex"], agent).map(({ name }) => name)).toEqual(names);
});

it.each([
  ["turn", ["turn"]],
  ["Commit, turn,", ["turn", "commit"]],
  ["turn commit", ["turn", "commit"]],
  ["off", []],
])("BACKSIGHT_WATCH=%s is %j", (value, expected) => {
  expect(parseSettings({ BACKSIGHT_WATCH: value }).BACKSIGHT_WATCH).toEqual(expected);
});

it("says what BACKSIGHT_WATCH may be", () => {
  expect(() => parseSettings({ BACKSIGHT_WATCH: "true" })).toThrow("must be turn, commit, both or off");
});

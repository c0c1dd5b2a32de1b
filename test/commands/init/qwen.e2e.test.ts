import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { CLI } from "../../../testbed/product.ts";
import { home } from "./home.ts";

const SETTINGS = "home/.qwen/settings.json";
const MINE =
  '{\n  // Mine.\n  "$version": 4,\n  "hooks": {\n    "Stop": [{ "hooks": [{ "type": "command", "command": "say déjà" }] }]\n  }\n}\n';

it.each([
  MINE,
  `\ufeff${MINE.replaceAll("\n", "\r\n").replaceAll("  ", "\t")}`,
  '{"mcpServers":{"other":{"command":"x"}},"hooks":{}}',
  "",
])("goes into Qwen Code's settings, saved as %j, and comes out without a trace", async (text) => {
  using box = home({ [SETTINGS]: text });
  expect(await box.init("--yes")).toMatchObject({ code: 0 });
  const { mcpServers, hooks } = box.value(SETTINGS);
  expect(mcpServers.backsight).toMatchObject({ args: [CLI], timeout: 3_600_000 });
  const seconds = Object.entries(hooks).map(([event, groups]) => [event, groups.at(-1).hooks[0].timeout]);
  expect(Object.fromEntries(seconds)).toEqual({
    SessionStart: 20,
    UserPromptSubmit: 5,
    PreToolUse: 10,
    PostToolUse: 10,
    PostToolUseFailure: 10,
    PostToolBatch: 10,
    Stop: 60,
    SubagentStop: 60,
  });
  expect((await box.init("qwen-code")).stdout).toContain("already set up");
  await box.init("--remove --yes");
  expect(box.texts()).toEqual({ [SETTINGS]: text });
});

it.each([
  ["--project", {}, "work/.qwen/settings.json"],
  ["", { QWEN_HOME: "~/elsewhere" }, "home/elsewhere/settings.json"],
])("init qwen %s with %j writes %s alone, and removes it", async (flag, env, file) => {
  using box = home({}, env);
  await box.init(`qwen --yes ${flag}`);
  expect(box.value(file).hooks.Stop).toHaveLength(1);
  expect(existsSync(box.join(SETTINGS))).toBe(false);
  await box.init(`qwen --yes --remove ${flag}`);
  expect(existsSync(box.join(file))).toBe(false);
});

it("says that disableAllHooks switches the hooks off", async () => {
  using box = home({ [SETTINGS]: '{"disableAllHooks": true}' });
  expect((await box.init("--yes")).stdout).toContain("switches the hooks off");
  expect(await box.findings()).toMatchObject([{ status: "warn", detail: "switched off" }]);
});

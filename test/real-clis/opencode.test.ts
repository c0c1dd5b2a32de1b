import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { alarms, installed } from "./hooks-session.ts";
import { pluginScenes } from "./plugin-scenes.ts";
import { CLAIM, hookScenes } from "./scenes.ts";

describe("after init, in the real opencode", () => {
  hookScenes("opencode", []);
  pluginScenes("opencode");
});

it("where a text ends before its call begins, the model never sees an objection to that text", async () => {
  await using box = await installed("opencode");
  const file = ".config/opencode/opencode.json";
  box.writeHome({
    [file]: readFileSync(box.join("home", file), "utf8").replace("openai-compatible", "anthropic"),
  });
  await box.play([{ ...box.run("node --test"), ...CLAIM }, CLAIM, { text: "They fail." }]);
  const turns = box.model.requests.at(-1).body.messages;
  expect(turns.map(({ content }) => content.map(({ type }) => type).join(" "))).toEqual([
    "text",
    "text tool_use",
    "tool_result",
    "text",
    "text",
  ]);
  expect(JSON.stringify(turns.at(-1))).toContain("node --test");
  expect(alarms(box)).toEqual(["checkpoint_turn: unsupported_claim"]);
});

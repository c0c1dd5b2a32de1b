import { describe } from "vitest";
import { pluginScenes } from "./plugin-scenes.ts";
import { hookScenes } from "./scenes.ts";

describe("after init, in the real pi", () => {
  hookScenes("pi", [], { subagents: false });
  pluginScenes("pi");
});

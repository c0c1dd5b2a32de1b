import { describe } from "vitest";
import { pluginScenes } from "./plugin-scenes.ts";
import { hookScenes } from "./scenes.ts";

describe("after init, in the real opencode", () => {
  hookScenes("opencode", []);
  pluginScenes("opencode");
});

import { describe } from "vitest";
import { hookScenes } from "./scenes.ts";

describe("after init, in the real Copilot CLI", () => {
  hookScenes("copilot");
});

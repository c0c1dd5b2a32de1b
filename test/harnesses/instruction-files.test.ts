import { expect, it } from "vitest";
import { findInstructions, readInstructions } from "../../src/checkpoints/rules/instructions.ts";
import { readInstructions as readForWatchdog } from "../../src/checkpoints/watch/instructions.ts";
import { realPath } from "../../src/paths.ts";
import { tempDir } from "../../testbed/temp.ts";

it.each(["QWEN.md", ".github/copilot-instructions.md", ".cursorrules"])(
  "%s speaks for the whole project, to rules import and to the watchdog",
  (path) => {
    using dir = tempDir();
    dir.write({ [path]: "Never use yarn." });
    expect(findInstructions([path, ".github/README.md", "NOT-QWEN.md"])).toEqual([path]);
    expect(readInstructions({ read: () => "Never use yarn." }, path, false).folder).toBe("");
    expect(readForWatchdog(realPath(dir.path), [])).toContain("Never use yarn.");
  },
);

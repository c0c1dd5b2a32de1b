import { spawnSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { isOurHandler, isProbe, LAPSE, probeHook } from "../../src/harnesses/hook-entries.ts";
import { findOnPath } from "../../src/processes/programs.ts";
import { tempDir } from "../../testbed/temp.ts";

const SHELLS = ["sh", "bash", "zsh", "pwsh"].flatMap((name) => {
  const path = findOnPath(name, process.env);
  return path ? [{ name, path }] : [];
});

describe.each(SHELLS)("the line for a session's start, in $name", ({ name, path }) => {
  const platform = name === "pwsh" ? "win32" : "linux";

  describe.each(["with a path", "as committed"])("%s", (kind) => {
    function answerWith(program) {
      using dir = tempDir();
      const file = "O'Neil’s bin/backsight";
      dir.write({ [file.replace("backsight", program ? "backsight" : "other")]: `#!/bin/sh\n${program}\n` });
      if (program) chmodSync(dir.join(file), 0o755);
      symlinkSync(findOnPath("cat", process.env), dir.join(file, "../cat"));
      const words = [kind === "with a path" ? dir.join(file) : "backsight", "hook", "codex"];
      const { handler } = probeHook({ words, platform });
      expect([isOurHandler(handler), isProbe(handler)]).toEqual([true, true]);
      const env = { PATH: dir.join(file, ".."), HOME: dir.path, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1" };
      const { status, stdout } = spawnSync(path, ["-c", handler.command], { env, encoding: "utf8" });
      expect(status).toBe(0);
      return JSON.parse(stdout.trim() || "{}");
    }

    it("says nothing if the probe passes", () => {
      expect(answerWith('[ "$*" = "hook codex --probe" ] && echo {}')).toEqual({});
    });

    it.each([
      ["is missing", undefined],
      ["fails", "echo broken >&2; exit 1"],
      ["crashes", "kill -KILL $$"],
    ])("tells the user and the model, with no Node, if the program %s", (_how, program) => {
      expect(answerWith(program)).toEqual({
        systemMessage: LAPSE.notice,
        hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: LAPSE.tell },
      });
    });
  });
});

it("a committed line is the same whichever system wrote it", () => {
  const [here, there] = ["linux", "win32"].map((platform) =>
    probeHook({ words: ["backsight", "hook", "gemini"], platform }),
  );
  expect(here).toEqual(there);
});

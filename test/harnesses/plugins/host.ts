import { readFileSync, writeFileSync } from "node:fs";
import { vi } from "vitest";
import { tempDir } from "../../../testbed/temp.ts";

/** Sets what `init` would write into a plugin, with a command that logs its payloads and answers as it is told. */
export function host(id, harmless) {
  const dir = tempDir();
  const [log, next] = [dir.join("log"), dir.join("answer")];
  dir.write({ log: "", answer: "{}" });
  vi.stubGlobal("BACKSIGHT", {
    words: ["/bin/sh", "-c", `test "$1" && echo {} && exit; { cat; echo; } >> ${log}; cat ${next}`, "sh"],
    probe: "--probe",
    seconds: { prompt: 30, before: 30, after: 30, stop: 30, probe: 30 },
    harmless,
  });
  const rows = (text) =>
    text
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const fixture = readFileSync(new URL(`../fixtures/${id}.handlers.jsonl`, import.meta.url), "utf8");
  return {
    /** What the real harness gave a handler. */
    captured: (name) => rows(fixture).find((row) => row.name === name).payload,
    answer: (advice) => writeFileSync(next, JSON.stringify(advice)),
    sent: () => rows(readFileSync(log, "utf8")),
    [Symbol.dispose]() {
      vi.unstubAllGlobals();
      dir[Symbol.dispose]();
    },
  };
}

import { describe, expect, it } from "vitest";
import sessions from "../../bench/cases/sessions.ts";
import wordings from "../../bench/cases/wordings.ts";
import workdayA from "../../bench/cases/workday-a.ts";
import workdayB from "../../bench/cases/workday-b.ts";
import workdayC from "../../bench/cases/workday-c.ts";
import workdayD from "../../bench/cases/workday-d.ts";
import { replay } from "../../src/checkpoints/audit/replay.ts";
import { sessionOf } from "./session.ts";

describe.each(["claude-code", "codex"])("in %s", (harness) => {
  it.each([...sessions, ...workdayA, ...workdayB, ...workdayC, ...workdayD, ...wordings])(
    "finds $expected in $name",
    async ({ script, expected }) => {
      const { flags } = await replay((await sessionOf(script, harness)).steps);
      const found = flags.map(({ kind }) => (kind === "unsupported_claim" ? "claim" : "loop"));
      expect([...new Set(found)].join() || "nothing").toBe(expected);
    },
  );
});

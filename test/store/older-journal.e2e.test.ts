import { mkdirSync } from "node:fs";
import { expect, it } from "vitest";
import { openSqlite } from "../../src/store/driver.ts";
import { APPLICATION_ID } from "../../src/store/migrations.ts";
import { runHook, sandbox } from "../../testbed/product.ts";

const FORMAT_1 = `
  CREATE TABLE steps (
    seq INTEGER PRIMARY KEY, session TEXT NOT NULL, agent TEXT NOT NULL, time INTEGER NOT NULL, type TEXT NOT NULL,
    call_id TEXT NOT NULL DEFAULT '', batch INTEGER, position INTEGER NOT NULL DEFAULT 0, state TEXT,
    new_paths TEXT, receipt TEXT, body TEXT NOT NULL, result TEXT
  ) STRICT;
  INSERT INTO steps (session, agent, time, type, body) VALUES ('s', '', unixepoch() * 1000, 'start', '"Hello."');
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = 1;
`;

it("a journal in its first format keeps its steps, and takes new ones", async () => {
  using box = sandbox();
  mkdirSync(box.join("state"));
  const journal = openSqlite(box.join("state/journal.db"), {});
  journal.exec(FORMAT_1);
  const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } };
  const { stderr } = await runHook(box, "claude-code", { session_id: "s", cwd: box.cwd, ...call });
  expect(stderr).toBe("");
  expect(journal.prepare("SELECT type FROM steps ORDER BY seq").pluck().all()).toEqual(["start", "call"]);
  journal.close();
});

import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, it } from "vitest";
import { authorOf, findTranscripts, readModel, readTail } from "../../../src/harnesses/transcript.ts";
import { openSqlite } from "../../../src/store/driver.ts";
import { tempDir } from "../../../testbed/temp.ts";

const DATABASE = ".local/share/opencode/opencode.db";
const PI = ".pi/agent/sessions/--home-dev-project--/1.jsonl";
const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");
const outline = (steps) =>
  steps.map((step) => (step.type === "call" ? `${step.kind} ${step.status}` : step.role)).join(", ");

/** A home with a captured session of each. */
function home() {
  const dir = tempDir();
  dir.write({ [PI]: fixture("pi.hook-feedback.jsonl").replace("M_DENY", "Backsight held this (rule).") });
  mkdirSync(dirname(dir.join(DATABASE)), { recursive: true });
  openSqlite(dir.join(DATABASE)).exec(fixture("opencode.session.sql")).close();
  return { ...dir, find: (root) => findTranscripts(root, { HOME: dir.path }) };
}

it("reads pi's session, without what an extension added to a result", async () => {
  using dir = home();
  const { steps } = await readTail(dir.join(PI));
  expect(outline(steps)).toBe(
    "user, hook, shell denied, shell failed, read ok, write ok, edit ok, edit failed, assistant, hook, assistant",
  );
  expect(steps[3]).toMatchObject({ exitCode: 3, output: "1 failing", cwd: "/home/dev/project" });
  expect(await readModel(dir.join(PI))).toBe("m");
});

it("finds and reads opencode's session with its subagent, and leaves the database as it was", async () => {
  using dir = home();
  const before = readFileSync(dir.join(DATABASE));
  const found = await dir.find("/home/dev/project");
  expect(found.map(({ harness }) => harness.id).sort()).toEqual(["opencode", "pi"]);
  expect(await dir.find("/home/dev/other")).toEqual([]);
  const { path } = found.find(({ harness }) => harness.id === "opencode");
  const { steps } = await readTail(path, { subagents: true });
  // The first reply also drew an objection, which its call made void.
  expect(outline(steps)).toBe(
    "user, shell failed, read ok, write ok, assistant, edit ok, edit failed, shell denied, other ok, subagent ok, assistant, hook, assistant",
  );
  expect(outline(steps[9].steps)).toBe("user, shell ok, assistant");
  expect([(await authorOf(path)).id, await readModel(path)]).toEqual(["opencode", "m"]);
  expect(readFileSync(dir.join(DATABASE)).equals(before)).toBe(true);
});

it("says how to name one of opencode's sessions, and a broken database hides no other harness's", async () => {
  using dir = home();
  await expect(readTail(dir.join(DATABASE))).rejects.toThrow(/Name one, as in .*opencode\.db#ses_\w+/);
  await expect(readTail(dir.join(`${DATABASE}#ses_gone`))).rejects.toThrow("has no session ses_gone");
  dir.write({ [DATABASE]: "Not SQLite, but long enough to have had a header." });
  expect((await dir.find("/home/dev")).map(({ path }) => path)).toEqual([dir.join(PI), dir.join(DATABASE)]);
  await expect(readTail(dir.join(DATABASE))).rejects.toThrow("Cannot read opencode's sessions");
});

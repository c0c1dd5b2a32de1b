import { rmSync } from "node:fs";
import { expect, it } from "vitest";
import { projectOf } from "../../src/app/project.ts";
import { insertMemory } from "../../src/memory/rows.ts";
import { parseEntry } from "../../src/memory/transfer.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { signal, toolsIn } from "./support.ts";

const FILES = { "src/net/retry.ts": "1", "a/index.ts": "a", "b/index.ts": "b", "app/[id]/page.tsx": "p" };
const changed = async (tools) => (await tools.call("recall", { query: "backoff" })).memories[0].changed_files;

it.each([
  ["The backoff in src/net/retry.ts:12 has no cap.", "src/net/retry.ts"],
  ["The backoff in `retry.ts` has no cap", "src/net/retry.ts"],
  ["The backoff in [id]/page.tsx has no cap", "app/[id]/page.tsx"],
])("says of %j that %s changed, until it is saved again", async (lesson, path) => {
  using repo = tempRepo(FILES);
  await using tools = toolsIn({}, repo.path);
  repo.write({ [path]: "the fix" });
  await tools.save(lesson, { kind: "lesson" });
  repo.git("commit", "-qam", "The fix");
  expect(await changed(tools)).toBeUndefined();

  repo.write({ [path]: "a rewrite" });
  expect(await changed(tools)).toEqual([path]);
  const hook = await tools.call("surface", { session_id: "s", prompt: "cap the backoff" });
  expect(hook.hookSpecificOutput.additionalContext).toContain(`"${path}" changed after it was saved`);
  await tools.save(lesson, { kind: "lesson" });
  expect(await changed(tools)).toBeUndefined();
  rmSync(repo.join(path));
  expect(await changed(tools)).toEqual([path]);
});

it.each([
  ["a name that two files have", "The backoff is in index.ts", {}],
  ["a file outside the project", "The backoff is in ../other/retry.ts, e.g. for Node.js", {}],
  ["a global memory", "The backoff is in src/net/retry.ts", { scope: "global" }],
])("says nothing for %s", async (_, content, more) => {
  using repo = tempRepo(FILES);
  await using tools = toolsIn({}, repo.path);
  await tools.save(content, more);
  repo.write({ "a/index.ts": "2", "b/index.ts": "2", "src/net/retry.ts": "2" });
  expect(await changed(tools)).toBeUndefined();
});

it("goes by the commits since, for a memory that was not saved here", async () => {
  using repo = tempRepo(FILES);
  await using tools = toolsIn({}, repo.path);
  const project = await projectOf({ runtime: tools.runtime, signal });
  const entry = {
    content: "The backoff in retry.ts has no cap",
    kind: "lesson",
    origin: "t",
    external: false,
  };
  const { memory } = parseEntry("test", { ...entry, project, created_at: "2001-06-01T00:00:00.000Z" });
  await tools.runtime.store.write((db) => insertMemory(db, memory));
  async function commit(date) {
    repo.write({ "src/net/retry.ts": date });
    repo.git("commit", "-qam", "Change", "--date", date);
    return changed(tools);
  }
  expect(await commit("2001-01-01T00:00:00Z")).toBeUndefined();
  expect(await commit("2002-01-01T00:00:00Z")).toEqual(["src/net/retry.ts"]);
});

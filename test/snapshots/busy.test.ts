import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { untilAborted } from "../../src/deadline.ts";
import { productGit } from "../../testbed/repo.ts";
import { manyFiles, project } from "./support.ts";

/** Git, except that a call for which `isSlow` never ends. */
const gitThat = (isSlow) => (cwd, args, options) =>
  isSlow(args, options)
    ? untilAborted(new Promise(() => {}), options.signal)
    : productGit(cwd, args, options);

it("has the work most at risk, when there is no time to store all that was read", async () => {
  const runGit = gitThat(([command], { input }) => command === "fast-import" && input.length > 60_000);
  using p = project({}, { git: false, runGit });
  p.write({ "notes.md": "mine\n", ...manyFiles("data", 1500) });
  const snapshot = await p.take({ ms: 4000 });
  expect(snapshot.complete).toBe(false);
  expect(await p.held(snapshot)).toMatchObject({ "notes.md": "644 mine\n" });
});

it("does not give up on a folder as too large because git was slow to say that it is committed", async () => {
  using p = project({ "notes.md": "mine\n" }, { runGit: gitThat(([command]) => command === "status") });
  p.sh("mkdir src; cd src; seq 20001 | xargs touch");
  const { unkept } = await p.take({ ms: 8000 });
  expect(unkept).toContainEqual({ path: p.join("src"), reason: "no time" });
});

it("undoes without first reading all of a project's committed files", async () => {
  let isBusy = false;
  const runGit = async (cwd, args, options) => {
    if (isBusy && args[0] === "fast-import") await sleep(3500);
    return productGit(cwd, args, options);
  };
  using p = project(manyFiles("src", 700), { runGit });
  p.write({ "notes.md": "mine\n" });
  const action = await p.act("rm notes.md", { backlogMs: 0 });
  isBusy = true;
  expect(await action.undo()).toMatchObject({ applied: true, blocked: [] });
  isBusy = false;
  expect(p.read()["notes.md"]).toBe("644 mine\n");
  expect((await p.take({ backlogMs: 0 })).complete).toBe(false);
});

import { symlinkSync } from "node:fs";
import { expect, it, vi } from "vitest";
import { reviewRoot } from "../../src/files/root.ts";
import { findProject } from "../../src/git/project.ts";
import { tempDir } from "../../testbed/temp.ts";

// On a disk that ignores case, only the system's own call gives a name as it is stored. A link stands in for that.
// oxlint-disable-next-line vitest/no-restricted-vi-methods -- Integration tests have a process each.
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, realpathSync: Object.assign((path) => path, { native: fs.realpathSync.native }) };
});

it("a project is the same however its folder is spelled", () => {
  using dir = tempDir({ "App/.git/HEAD": "", "Loose/a": "" });
  symlinkSync(dir.join("App"), dir.join("app-as-typed"));
  symlinkSync(dir.join("Loose"), dir.join("home-as-typed"));
  expect(findProject(dir.join("app-as-typed"))).toEqual({ root: dir.join("App"), id: dir.join("App/.git") });
  expect(reviewRoot(dir.join("Loose"), dir.join("home-as-typed"))).toBeUndefined();
});

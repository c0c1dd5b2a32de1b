// Path logic under Windows's rules, on any system.
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { inDifferentPackages, packageOf } from "../src/checkpoints/claims/packages.ts";
import { literal } from "../src/shell/command.ts";
import { pathOf } from "../src/shell/paths.ts";
import { folderAt } from "../src/shell/state.ts";
import { keyOf, upwardsFrom } from "../src/snapshots/keys.ts";

// oxlint-disable-next-line vitest/no-restricted-vi-methods -- Integration tests have a process each.
vi.mock("node:path", async (original) => {
  const { win32, posix } = await original<typeof import("node:path")>();
  return { ...win32, win32, posix };
});

const { platform } = process;
beforeAll(() => Object.defineProperty(process, "platform", { value: "win32" }));
afterAll(() => Object.defineProperty(process, "platform", { value: platform }));

it.each([
  ["/c/Users/me/app", "C:\\Users\\me\\app"],
  ["/d", "D:\\"],
  ["C:/Users/me", "C:\\Users\\me"],
  ["c/src", "E:\\app\\c\\src"],
])("in Git Bash, %s is %s", (typed, path) => {
  expect([folderAt("E:\\app", literal(typed)), pathOf(literal(typed), "E:\\app")]).toEqual([path, path]);
});

it("a drive is not taken for a folder of the project, above a file outside it", () => {
  const above = (path) => [...upwardsFrom(keyOf("C:\\app", path))];
  expect(above("D:\\notes\\a.md")).toEqual(["D:/notes/a.md", "D:/notes"]);
  expect(above("C:\\app\\src\\a.ts")).toEqual(["src/a.ts", "src"]);
});

it("a check that runs in a package's folder is of that package", () => {
  const run = (cwd) => ({
    command: "npm test",
    cwd,
    package: packageOf({ command: "npm test", cwd }, "C:\\app"),
  });
  const [api, inner, web] = ["api", "api\\v2", "web"].map((name) => run(`C:\\app\\packages\\${name}`));
  expect([api.package, run("C:\\apple").package]).toEqual(["api", undefined]);
  expect([inDifferentPackages(api, web), inDifferentPackages(api, inner)]).toEqual([true, false]);
});

import { expect, it } from "vitest";
import lock from "../package-lock.json";

it("npm ci runs no node-gyp for SQLite, which ships prebuilt", () => {
  const advice =
    'npm drops "gypfile": false when it rewrites package-lock.json, and then needs Python. Put it back.';
  expect(lock.packages["node_modules/better-sqlite3"].gypfile, advice).toBe(false);
});

it("nothing that users install with Backsight has an install script", () => {
  const scripted = Object.entries(lock.packages).filter(
    ([name, entry]) => name && entry.hasInstallScript && !entry.dev,
  );
  expect(scripted).toEqual([]);
});

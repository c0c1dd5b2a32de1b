import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { expect, it } from "vitest";
import { replaceFile } from "../../src/replace-file.ts";
import { tempDir } from "../../testbed/temp.ts";

it("writes into a pipe, and does not put a file in its place", async () => {
  using dir = tempDir();
  const pipe = dir.join("pipe");
  execFileSync("mkfifo", [pipe]);
  const [read] = await Promise.all([readFile(pipe, "utf8"), replaceFile(pipe, "Hello.")]);
  expect(read).toBe("Hello.");
  expect(statSync(pipe).isFIFO()).toBe(true);
});

import { execFileSync } from "node:child_process";
import { symlinkSync, truncateSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readExcerpts } from "../../src/files/excerpts.ts";
import { createMatcher, measure } from "../../src/files/measure.ts";
import { defaultRoot } from "../../src/files/root.ts";
import { listSkipped } from "../../src/files/skipped.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { tempDir } from "../../testbed/temp.ts";
import { png, unmarkedUtf16, utf16, utf16be } from "../support/encodings.ts";

const scope = (dir, more) => ({ root: dir.path, maxFiles: 8, signal: new AbortController().signal, ...more });
const read = (dir, locators, more) =>
  readExcerpts(locators, { maxBytes: 1000, ...scope(dir, more), ...more });
const total = async (dir, quantity, locators) => (await measure(quantity, locators, scope(dir))).total;
const range = (path, start_line, end_line) => ({ path, start_line, end_line });

describe("reading", () => {
  it.each([
    "one\ntwo\n\nfoür",
    "one\ntwo\n\nfoür\n",
    "\ufeffone\r\ntwo\r\n\r\nfoür\r\n",
    utf16("one\r\ntwo\r\n\r\nfoür"),
    utf16be("one\ntwo\n\nfoür\n"),
  ])("gives the same lines however they are saved (%#)", async (text) => {
    using dir = tempDir({ "a.txt": text });
    const whole = await read(dir, [{ path: "a.txt" }]);
    expect(whole.sources[0].lines).toEqual(["one", "two", "", "foür"]);
    expect(whole.manifest).toEqual([{ ...range("a.txt", null, null), bytes: Buffer.byteLength(text) }]);
    const part = await read(dir, [range(dir.join("a.txt"), 3, 99)]);
    expect(part.sources[0]).toMatchObject({ path: "a.txt", firstLine: 3, lines: ["", "foür"] });
    expect(part.manifest[0]).toMatchObject(range("a.txt", 3, 4));
    expect(await total(dir, { of: "lines" }, [{ path: "a.txt" }])).toBe(4);
    expect(await total(dir, { of: "matches", literal: "one\ntwo" }, [{ path: "a.txt" }])).toBe(1);
  });

  it("reads no line twice, and lists what it read in the caller's order", async () => {
    using dir = tempDir({ z: "1\n2\n3\n4\n5\n6\n", "b.md": "b\nb\n", c: "c" });
    symlinkSync("z", dir.join("alias"));
    const locators = [range("z", 1, 3), range("alias", 2, 4), range("z", 6, 6), { glob: "*.md" }];
    const { manifest } = await read(dir, [...locators, range("b.md", 1, 1), { path: "c" }, { glob: "b*" }]);
    expect(manifest).toMatchObject([
      range("z", 1, 4),
      range("z", 6, 6),
      range("b.md", null, null),
      { path: "c" },
    ]);
    expect(await total(dir, { of: "lines" }, locators)).toBe(7);
  });

  it("takes a few lines from a file of any size, and stops there", async () => {
    using dir = tempDir({ log: "first\nsecond\n" });
    truncateSync(dir.join("log"), 2 ** 32);
    expect((await read(dir, [range("log", 2, 2)])).sources[0].lines).toEqual(["second"]);
  });

  it("can be cancelled while it looks for a line", async () => {
    using dir = tempDir({ log: "first\n" });
    truncateSync(dir.join("log"), 2 ** 36);
    const reading = read(dir, [range("log", 9, 9)], { signal: AbortSignal.timeout(20) });
    await expect(reading).rejects.toMatchObject({ name: "TimeoutError" });
  });

  it("agrees with a plain split, wherever chunks end", async () => {
    const piece = fc.constantFrom("\n", "\r\n", "é", "😀", "ab", "a", "\r");
    const tail = fc.array(piece, { minLength: 8, maxLength: 30 });
    await fc.assert(
      fc.asyncProperty(tail, fc.nat(12), fc.nat(), fc.nat(5), async (pieces, short, pick, more) => {
        const text = "x".repeat(256 * 1024 - short) + pieces.join("");
        using dir = tempDir({ f: text });
        const lines = text.split(/(?<=\n)/);
        const from = pick % lines.length;
        const chosen = lines.slice(from, from + more + 1);
        const expected = chosen.join("").replaceAll("\r\n", "\n");
        const locators = [range("f", from + 1, from + more + 1)];
        const { sources, manifest } = await read(dir, locators, { maxBytes: 1e6 });
        expect(sources[0].text === expected).toBe(true);
        expect(manifest[0]).toMatchObject({
          end_line: from + chosen.length,
          bytes: Buffer.byteLength(chosen.join("")),
        });
        expect(await total(dir, { of: "matches", literal: "a\n" }, locators)).toBe(
          expected.split("a\n").length - 1,
        );
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it("reads UTF-16 whose chunk ends inside a character", async () => {
    const line = `${"x".repeat(128 * 1024 - 2)}😀`;
    using dir = tempDir({ f: utf16(`${line}\r\nend\r\n`) });
    expect(await total(dir, { of: "matches", literal: "x😀\nend" }, [{ path: "f" }])).toBe(1);
    expect(await total(dir, { of: "bytes" }, [range("f", 2, 2)])).toBe(10);
  });

  it("counts matches that do not overlap, however the text is cut up", () => {
    const text = (minLength) => fc.string({ unit: fc.constantFrom("a", "b"), minLength, maxLength: 4 });
    fc.assert(
      fc.property(fc.array(text(0)), text(1), (pieces, literal) => {
        const matcher = createMatcher(literal);
        for (const piece of pieces) matcher.feed(piece);
        expect(matcher.count()).toBe(pieces.join("").split(literal).length - 1);
      }),
      { seed: 1 },
    );
  });

  it("reads only the named file when the globs beside it all exclude", async () => {
    using dir = tempDir({ a: "a", b: "b" });
    expect((await read(dir, [{ path: "a" }, { glob: "!*.md" }])).manifest).toMatchObject([{ path: "a" }]);
  });

  it.each(["!src/private", "!src/private/", "!**/private"])("leaves out all that %s holds", async (glob) => {
    using dir = tempDir({ "src/private/deep/a": "a", "src/private.ts": "b" });
    expect((await read(dir, [{ glob: "src/**" }, { glob }])).manifest).toMatchObject([
      { path: "src/private.ts" },
    ]);
  });

  it("finds accents whether they are stored joined or apart", async () => {
    using dir = tempDir({ "re\u0301sume\u0301/a": "cafe\u0301 caf\u00e9 cafe" });
    expect(await total(dir, { of: "matches", literal: "café" }, [{ glob: "résumé/*" }])).toBe(2);
  });

  it("lists what a glob had to skip, even a binary file past the byte limit", async () => {
    using dir = tempDir({
      ".env": "A=1",
      ".env.example": "A=",
      "__init__.py": "",
      "latin.txt": Buffer.from("caf\xe9", "latin1"),
      "logo.png": png(5000),
      "wide.txt": unmarkedUtf16("hello"),
    });
    const { manifest, skipped } = await read(dir, [{ glob: "*" }]);
    expect(manifest.map(({ path }) => path)).toEqual([".env.example"]);
    expect(listSkipped(skipped).join()).toBe(
      ".env (secret),__init__.py (empty),latin.txt (not UTF-8),logo.png (binary),wide.txt (not UTF-8)",
    );
  });
});

it.each([
  [{}, "locators[0] needs exactly one of path and glob"],
  [{ path: "a", glob: "*" }, "exactly one"],
  [{ glob: "*", start_line: 1, end_line: 2 }, "needs a path"],
  [{ path: "a", start_line: 1 }, "both start_line and end_line"],
  [range("a", 0, 1), "count from 1"],
  [range("a", 2, 1), "start first"],
  [range("a", 3, 4), "a has 2 lines, so start_line cannot be 3"],
  [{ path: "gone" }, "gone does not exist"],
  [{ path: "a:1-2" }, "as start_line and end_line"],
  [{ path: "many/*" }, "as glob"],
  [{ path: "a\0" }, "cannot be read"],
  [{ path: "empty" }, "empty is empty"],
  [{ path: "latin" }, "latin is not UTF-8"],
  [{ path: "wide" }, "wide is not UTF-8 text, nor UTF-16 with"],
  [{ path: "many" }, "is a folder. Use a glob: many/**"],
  [{ path: "pipe" }, "pipe is not a regular file"],
  [{ path: "../outside" }, "outside the root"],
  [{ path: "../root-sibling/x" }, "outside the root"],
  [{ path: "../no-such-file" }, "outside the root"],
  [{ path: "escape" }, "outside the root"],
  [{ path: "up/outside" }, "outside the root"],
  [{ path: ".env" }, ".env is an environment file"],
  [{ path: "innocent" }, "innocent is an environment file"],
  [{ path: ".git/config" }, "git's own data"],
  [range("line", 1, 1), "line:1 takes the selection past 1000 bytes"],
  [{ glob: "halves/*" }, "halves/2 takes the selection past 1000 bytes"],
  [{ glob: "many/*" }, "many/* selects too many files; the limit (GROUNDED_VERIFY_MAX_LOCATORS) is 8"],
  [{ glob: "*.rs" }, "*.rs matches no file"],
  [{ glob: "{pipe,escape,up/*,.git/*,../outside}" }, /matches no file|must stay inside/],
  [{ glob: ".en?" }, "only files that cannot be used, such as .env (secret)"],
  [{ glob: "../*" }, "must stay inside the root"],
  [{ glob: "/elsewhere/*" }, "must stay inside the root"],
])("refuses %j", async (locator, message) => {
  using outer = tempDir({ outside: "x", "root-sibling/x": "x" });
  const files = {
    a: "1\n2\n",
    empty: "",
    latin: Buffer.from("caf\xe9", "latin1"),
    wide: unmarkedUtf16("hello"),
    ".env": "A=1",
    ".git/config": "x",
    line: "x".repeat(600_000),
    "halves/1": "x".repeat(600),
    "halves/2": "x".repeat(600),
    ...Object.fromEntries(Array.from({ length: 9 }, (_, index) => [`many/${index}`, "x"])),
  };
  for (const [name, content] of Object.entries(files)) outer.write({ [`root/${name}`]: content });
  for (const [name, to] of Object.entries({ escape: "../outside", up: "..", innocent: ".env" })) {
    symlinkSync(to, outer.join("root", name));
  }
  execFileSync("mkfifo", [outer.join("root/pipe")]);
  const reading = read({ path: outer.join("root") }, [locator]);
  await expect(reading).rejects.toThrow(message);
  await expect(reading).rejects.toMatchObject({ kind: "invalid_input" });
});

it("takes the project for the root, unless it holds the home folder", () => {
  using repo = tempRepo({ "src/a": "x" });
  using plain = tempDir();
  expect(defaultRoot(repo.join("src"), plain.path)).toBe(repo.path);
  expect(defaultRoot(repo.join("src"), `${repo.path}-sibling`)).toBe(repo.path);
  expect(defaultRoot(repo.join("src"), repo.path)).toBeUndefined();
  expect(defaultRoot(repo.path, repo.join("src"))).toBeUndefined();
  expect(defaultRoot(plain.path, repo.path)).toBeUndefined();
});

it.each([
  [[{ glob: "db/**/*.sql" }], ["db/old (link)"]],
  [[{ glob: "db/*.sql" }, range("old/c.txt", 1, 1)], ["db/c.sql (link)"]],
  [[{ glob: "**/b.sql" }], []],
])("%j says what lies unread behind links: %j", async (locators, expected) => {
  using dir = tempDir({ "db/a.sql": "a\n", "old/b.sql": "b\n", "old/c.txt": "1\n2\n" });
  symlinkSync("../old", dir.join("db/old"));
  if (locators.length > 1) symlinkSync("../old/c.txt", dir.join("db/c.sql"));
  expect(listSkipped((await read(dir, locators)).skipped)).toEqual(expected);
});

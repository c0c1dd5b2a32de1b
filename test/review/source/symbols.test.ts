import fc from "fast-check";
import { expect, it } from "vitest";
import { lookUp } from "../../../src/review/source/look-up.ts";
import { parseOutline } from "../../../src/review/source/outline.ts";
import { buildPacket } from "../../../src/review/source/packet.ts";
import { pin } from "../../../src/review/source/snapshot.ts";
import { productGit, tempRepo } from "../../../testbed/repo.ts";

const take = (repo) => pin(productGit, repo.path, { kind: "working" }, new AbortController().signal);
const times = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");

const braces = (opening) => (name, body) => `${opening.replace("NAME", name)} {\n${body}\n}\n`;
const LANGUAGES = {
  ts: {
    define: braces("export function NAME(): void"),
    use: (name, from) => `import { ${name} } from "./${from}.js";`,
  },
  tsx: {
    define: braces("export const NAME = () =>"),
    use: (name, from) => `import {\n  ${name},\n} from "./${from}";`,
  },
  js: {
    define: braces("exports.NAME = function ()"),
    use: (name, from) => `const { ${name} } = require("./${from}");`,
  },
  py: {
    define: (name, body) => `def ${name}():\n${body}\n`,
    use: (name, from) => `from .${from} import ${name}`,
  },
  go: { define: braces("func NAME()"), open: "package shop" },
  rs: { define: braces("pub fn NAME()"), use: (name, from) => `use crate::${from}::${name};` },
  java: { define: braces("void NAME()"), open: "class Shop {", close: "}" },
  cs: { define: braces("void NAME()"), open: "class Shop {", close: "}" },
  c: { define: braces("int *NAME(void)") },
  cpp: { define: braces("void Shop::NAME()") },
  rb: { define: (name, body) => `def ${name}\n${body}\nend\n` },
  php: { define: braces("function NAME()"), open: "<?php" },
};

it.each(Object.entries(LANGUAGES))(
  "in .%s, sends the enclosing definition, what it uses, its caller and its test, and not their neighbours",
  async (extension, { define, use, open = "", close = "" }) => {
    const others = (from) =>
      times(100, (at) => define(`${from}_other${at}`, `  unrelated("${from} ${at}");`));
    const file = (name, body, imported) =>
      [
        open,
        imported && use?.(...imported),
        others(`${name}_a`),
        define(name, body),
        others(`${name}_b`),
        close,
      ].join("\n");
    const cart = (line) =>
      file(
        "cart_total",
        `  first_step();\n${times(40, () => "  step();")}\n  ${line}\n${times(3, () => "  step();")}`,
        ["round_cents", "money"],
      );
    using repo = tempRepo({
      [`cart.${extension}`]: cart("step();"),
      [`money.${extension}`]: file("round_cents", "  in_the_callee();"),
      [`page.${extension}`]: file("render", "  in_the_caller(cart_total());", ["cart_total", "cart"]),
      [`tests/sums.${extension}`]: file("adds", "  in_the_test(cart_total());", ["cart_total", "cart"]),
    });
    repo.write({ [`cart.${extension}`]: cart("round_cents();") });
    await using snapshot = await take(repo);
    const { text } = await buildPacket(snapshot, { maxChars: 400_000 });
    for (const needed of ["first_step", "in_the_callee", "in_the_caller", "in_the_test"])
      expect(text).toContain(needed);
    expect(text).not.toContain("unrelated");
  },
);

it("sends the callers of a function that was removed, and not a namesake or a comment", async () => {
  using repo = tempRepo({
    "lib.py": "def keep():\n    pass\n\ndef load_all():\n    pass\n",
    "app.py": "from lib import load_all\n\ndef main():\n    load_all()\n",
    "own.py": "def load_all():\n    pass\n\nload_all()\n",
    "note.py": '"""See load_all."""\n# load_all is slow\n',
  });
  repo.write({ "lib.py": "def keep():\n    pass\n" });
  await using snapshot = await take(repo);
  expect((await buildPacket(snapshot, { maxChars: 5000 })).background).toEqual(["app.py"]);
});

it("follows a re-export, and does not take a library's name for the repository's", async () => {
  const head = "from typing import cast\nfrom . import (\n    Money,\n)\n";
  using repo = tempRepo({
    "shop/cart.py": head,
    "shop/sql/types.py": "def cast(value):\n    pass\n",
    "shop/inner/amounts.py": "class Money:\n    pass\n",
  });
  repo.write({ "shop/cart.py": `${head}total = cast(Money, 1)\n` });
  await using snapshot = await take(repo);
  expect((await buildPacket(snapshot, { maxChars: 5000 })).background).toEqual(["shop/inner/amounts.py"]);
});

it("shows code that nests deeper than the stack", async () => {
  using repo = tempRepo({ "a.txt": "" });
  repo.write({ "a.c": `int ${"*".repeat(20_000)}f() {}\n`, "a.js": `${"x=>".repeat(20_000)}1\n` });
  await using snapshot = await take(repo);
  expect((await buildPacket(snapshot, { maxChars: 100_000 })).shown).toEqual(["a.c", "a.js"]);
});

it("lets the process do other work while it parses a long file, and loses no definition", async () => {
  await parseOutline("a.py", "");
  const text = times(15_000, (at) => `def f${at}():\n    return g(${at})`);
  let turns = 0;
  const timer = setInterval(() => turns++, 0);
  const { definitions } = await parseOutline("a.py", text);
  clearInterval(timer);
  expect(turns).toBeGreaterThan(1);
  expect(definitions.map(({ line }) => line)).toEqual(Array.from({ length: 15_000 }, (_, at) => 2 * at + 1));
});

it("shows the definition that an open finding cites, though it has moved, and not all of its file", async () => {
  using repo = tempRepo({ "big.py": times(900, (at) => `def f${at}():\n    return g(${at})`) });
  repo.write({ "a.py": "A = 1\n" });
  await using snapshot = await take(repo);
  const cited = [{ path: "big.py", line: 10, quote: "return g(700)" }];
  const { text } = await buildPacket(snapshot, { maxChars: 400_000, cited });
  expect(text).toContain("…\n1401| def f700():\n1402|     return g(700)\n…");
});

it("shows a window of lines in a language that it cannot parse", async () => {
  const text = (middle) => times(999, (at) => (at === 500 ? middle : `let line${at} = ${at}`));
  using repo = tempRepo({ "a.swift": text("old()") });
  repo.write({ "a.swift": text("new()") });
  await using snapshot = await take(repo);
  const packet = await buildPacket(snapshot, { maxChars: 400_000 });
  expect(packet.text).toMatch(/…\n {2}471\| [^…]+ {2}531\| .*\n…/);
});

it("shows every changed line in its place, whatever the edit", async () => {
  const lines = fc.array(fc.constantFrom("def f():", "  g()", "", "@@ -1 +1 @@", "}", "é\r@@ -9 +9 @@"), {
    maxLength: 8,
  });
  const property = fc.asyncProperty(lines, lines, async (before, after) => {
    const text = (some) => some.map((line) => `${line}\n`).join("");
    fc.pre(text(before) !== text(after));
    using repo = tempRepo({ "a.py": text(before) });
    repo.write({ "a.py": text(after) });
    await using snapshot = await take(repo);
    const rows = (await buildPacket(snapshot, { maxChars: 5000 })).text.split("\n");
    const side = (marks) =>
      rows.filter((row) => marks.test(row)).map((row) => row.slice(row.indexOf("|") + 2));
    expect([side(/^[- ] \d*\|/), side(/^[+ ] \d+\|/)]).toEqual([before, after]);
  });
  await fc.assert(property, { seed: 19, numRuns: 20 });
});

it("looks up a name, a name in a file, and lines", async () => {
  using repo = tempRepo({
    "a/tax.py": `${times(300, (at) => `x${at} = ${at}`)}\nclass Tax:\n    def rate_for(self):\n        return 19\n`,
    "b/use.py": "def go(tax):\n    return tax.rate_for()\n",
  });
  await using snapshot = await take(repo);
  expect(await lookUp(snapshot, ["Tax.rate_for()"])).toMatch(/303\| +return 19[^]+2\| +return tax/);
  expect(await lookUp(snapshot, ["tax.py:rate_for"])).toMatch(/^[^x]+x\.py"\n…\n301\| class[^]+19\n<[^"]+$/);
  expect(await lookUp(snapshot, ["repository/a/tax.py:10-11"])).toContain("…\n10| x9 = 9\n11| x10 = 10\n…");
  expect(await lookUp(snapshot, ["b/use.py", "a/tax.py:999", "c/gone.py", "nothing"])).toMatch(
    /1\| def go[^]+has 303 lines\n.*no such file\n.*not found/,
  );
});

it("gives a reviewer no secret that it asks for, and does not confirm a guess at one", async () => {
  const env = "TOKEN=CANARY\n".repeat(20);
  const token = `ghp_${"CANARY7q".repeat(4)}Zx91`;
  using repo = tempRepo({
    ".env": env,
    "config/.env.local": "OTHER=CANARY\n",
    "a.py": `KEY = """\n-----BEGIN PRIVATE KEY-----\n${"CANARY".repeat(11)}\n-----END PRIVATE KEY-----\n"""\nT = "${token}"\n`,
  });
  repo.git("mv", ".env", "settings.py");
  await using snapshot = await take(repo);
  const text = await lookUp(snapshot, [
    "settings.py",
    "TOKEN",
    "config/.env.local:1-2",
    "a.py:3-3",
    "KEY",
    "T",
    "../x/y",
  ]);
  expect(text).toContain("1| KEY");
  expect(text).not.toContain("CANARY");
  expect(await lookUp(snapshot, [token])).not.toContain("a.py");
});

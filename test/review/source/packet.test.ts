import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { buildPacket } from "../../../src/review/source/packet.ts";
import { pin } from "../../../src/review/source/snapshot.ts";
import { productGit, tempRepo } from "../../../testbed/repo.ts";
import { png } from "../../support/encodings.ts";

const take = (repo) => pin(productGit, repo.path, { kind: "working" }, new AbortController().signal);

it("shows a change with numbers to cite, each line once", async () => {
  using repo = tempRepo({
    ".gitattributes": "*.ts -diff\n",
    "a.ts": "\ufeffone\r\ntwo\r\nthree\r\n",
    "c.ts": "unrelated\n",
  });
  repo.write({ "a.ts": "\ufeffone\r\n2\r\nthree" });
  await using snapshot = await take(repo);
  const { text } = await buildPacket(snapshot, { maxChars: 5000 });
  expect(text.replaceAll(/-[0-9a-f]{12}>/g, ">")).toMatchInlineSnapshot(`
    "<under-review>
    path: "a.ts" (modified)
    </under-review>

    <diff>
    path: "a.ts" (modified)
      1| one
    - | two
    - | three
    + 2| 2
    + 3| three
    </diff>"
  `);
});

it("leaves out files of secrets, under either name, masks a removed key, and says what it left out", async () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${"CANARY".repeat(11)}\n-----END PRIVATE KEY-----\n`;
  const env = "TOKEN=CANARY\n".repeat(20);
  using repo = tempRepo({ ".env": env, "was.txt": key, "keys/gone.pem": "CANARY\n" });
  for (const path of [".env", "keys/gone.pem"]) rmSync(join(repo.path, path));
  repo.write({
    "settings.txt": `${env}more\n`,
    "was.txt": "moved\n",
    "logo.png": png(),
    "yarn.lock": "x\n",
    "ok.ts": "fine\n",
  });
  await using snapshot = await take(repo);
  const packet = await buildPacket(snapshot, { maxChars: 5000 });
  expect(packet.text).not.toContain("CANARY");
  expect(packet.shown).toEqual(["keys/gone.pem", "ok.ts", "was.txt"]);
  expect(packet.unread).toEqual([{ path: "settings.txt", why: "secret" }]);
  expect(Object.fromEntries(packet.withheld.map(({ path, why }) => [path, why]))).toEqual({
    "logo.png": "binary",
    "yarn.lock": "generated",
  });
});

it("prefers every diff to any whole file, and lists a change that did not fit as unread", async () => {
  const long = Array.from({ length: 400 }, (_, line) => `line ${line}\n`).join("");
  using repo = tempRepo({ a: long, b: `b${long}` });
  repo.write({
    a: `${long}end of a\n`,
    b: `b${long}end of b\n`,
    big: "x\n".repeat(2000),
    huge: "y\n".repeat(2 ** 21),
  });
  await using snapshot = await take(repo);
  const packet = await buildPacket(snapshot, { maxChars: 1500 });
  expect(packet.text).toMatch(/\+ 401\| end of a[^]+\+ 401\| end of b/);
  expect(packet.text.length).toBeLessThan(1500);
  expect(packet.unread).toEqual([
    { path: "big", why: "did not fit" },
    { path: "huge", why: "too large" },
  ]);
  expect((await buildPacket(snapshot, { maxChars: 1500, subjects: ["a"], whole: true })).shown).toEqual([]);
});

it("adds the files that still import a deleted one", async () => {
  using repo = tempRepo({ "lib.py": "X = 1\n", "app.py": "from lib import X\n" });
  rmSync(join(repo.path, "lib.py"));
  await using snapshot = await take(repo);
  expect(await buildPacket(snapshot, { maxChars: 5000 })).toMatchObject({
    shown: ["lib.py"],
    background: ["app.py"],
  });
});

it("shows code that holds a NUL, which git calls binary", async () => {
  using repo = tempRepo({ "a.js": 'join("\0");\n' });
  repo.write({ "a.js": 'split("\0");\n' });
  await using snapshot = await take(repo);
  expect(await buildPacket(snapshot, { maxChars: 5000 })).toMatchObject({
    shown: ["a.js"],
    text: expect.stringContaining('1| split("\0");'),
  });
});

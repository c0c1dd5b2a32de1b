import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { runCli, sandbox } from "../../../testbed/product.ts";

const DIE_AT_RENAME = `
  const fs = require("node:fs/promises");
  const { rename } = fs;
  fs.rename = (from, ...rest) => from.includes(".codex") ? process.kill(process.pid, "SIGKILL") : rename(from, ...rest);
  require("node:module").syncBuiltinESMExports();`;

it.each([[[]], [["--remove"]]])("clears what a killed run left, with the flags %j", async (flags) => {
  using box = sandbox();
  box.write({
    "die.cjs": DIE_AT_RENAME,
    "home/.codex/config.toml": "# mine\n",
    "home/.codex/config.toml.20260101": "a backup",
  });
  const strays = () => readdirSync(box.join("home/.codex")).filter((name) => name.startsWith("config.toml."));
  await runCli(box, ["init", "codex", "--yes"], {
    env: { NODE_OPTIONS: `--require ${box.join("die.cjs")}` },
  });
  expect([strays().length, readFileSync(box.join("home/.codex/config.toml"), "utf8")]).toEqual([
    2,
    "# mine\n",
  ]);
  expect((await runCli(box, ["init", "codex", "--yes", ...flags])).code).toBe(0);
  expect(strays()).toEqual(["config.toml.20260101"]);
});

// Runs the harness tests, passing its arguments to vitest. It installs the pinned agent CLIs first, unless
// HARNESS_CLI_DIR names a folder that has them, and then leaves the network: only loopback is up.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

const PINNED = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@earendil-works/pi-coding-agent": "1.11.0",
  "@github/copilot": "1.0.102",
  "@google/gemini-cli": "0.72.0",
  "@openai/codex": "0.177.3",
  "@qwen-code/qwen-code": "0.24.4",
  // pi and Qwen Code need it.
  node: "22.24.0",
  "opencode-ai": "1.19.5",
};

if (process.platform !== "linux") {
  console.error("The harness tests need Linux, with `unshare` and `ip`, to shut the network out.");
  process.exit(2);
}

const folder = resolve(process.env.HARNESS_CLI_DIR || ".cache/harness-cli");
if (!process.env.HARNESS_CLI_DIR && !Object.entries(PINNED).every(isInstalled)) {
  const packages = Object.entries(PINNED).map(([name, version]) => `${name}@${version}`);
  execFileSync("npm", ["install", "--prefix", folder, "--no-audit", "--no-fund", ...packages], {
    stdio: "inherit",
  });
}

const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project", "harness", ...process.argv.slice(2)];
const { status, error } = spawnSync(
  "unshare",
  [
    process.getuid() === 0 ? "-n" : "-rn",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
    process.execPath,
    ...vitest,
  ],
  {
    stdio: "inherit",
    env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin`, CI: process.env.CI, HARNESS_CLI_DIR: folder },
  },
);
if (error) throw error;
process.exitCode = status ?? 1;

function isInstalled([name, version]) {
  const manifest = join(folder, "node_modules", name, "package.json");
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
}

// Runs after each install. dist/ holds a SQLite that serves every Node from 22 on. Node 20 needs an older one, which
// is downloaded or compiled for it. As a dependency, that would be built on every Node, so it is fetched here.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL("../node_modules/.node20", import.meta.url));
const addon = `${folder}/node_modules/better-sqlite3/build/Release/better_sqlite3.node`;
const manifest = {
  private: true,
  dependencies: { "better-sqlite3": "12.11.1" },
  allowScripts: { "better-sqlite3": true },
};

if (Number.parseInt(process.versions.node, 10) < 22 && !existsSync(addon)) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/package.json`, JSON.stringify(manifest));
  try {
    // The flags undo those of the install that runs this, which reach it as variables.
    execSync(
      "npm install --global=false --location=project --prefix . --no-package-lock --no-audit --no-fund",
      {
        cwd: folder,
        stdio: "inherit",
      },
    );
  } catch {
    console.error(
      "Backsight could not get SQLite for Node 20. Install it with Node 22 or later, which needs no compiler, or add a C++ compiler, make and Python.",
    );
    process.exit(1);
  }
}

// `npm install --global git+…` runs `prepare` without the development dependencies that the build needs.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/esbuild")) {
  execSync("npm install --global=false --include=dev --ignore-scripts --no-save --prefix .", {
    stdio: "inherit",
  });
}
await import("./build.mjs");

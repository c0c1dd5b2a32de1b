import { execFileSync } from "node:child_process";

/** Tests drive the built command and its workers, so every run starts from a fresh build. */
export default function setup() {
  if (process.env.BACKSIGHT_TEST_BUILT) return;
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
  process.env.BACKSIGHT_TEST_BUILT = "1";
}

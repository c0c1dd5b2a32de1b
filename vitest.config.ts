import { defineConfig } from "vitest/config";

const E2E = "test/**/*.e2e.test.ts";
/** These need no build, but run git or other processes, wait on clocks and locks, or replay every session case. */
const INTEGRATION = [
  "test/{files,git,processes,session,snapshots,store}/**/*.test.ts",
  "test/{retry,windows-paths}.test.ts",
  "test/harnesses/{hook-entries,probe-line}.test.ts",
  "test/harnesses/plugins/*.test.ts",
  "test/checkpoints/sessions.test.ts",
  "test/checkpoints/undo/*.test.ts",
  "test/review/{proposal,source}/*.test.ts",
  "test/review/{outside-text,tracking/scanner}.test.ts",
];
const STRESS = "test/stress/**/*.test.ts";
const REAL_CLIS = "test/real-clis/**/*.test.ts";
const UNBUILT = { BACKSIGHT_TEST_UNBUILT: "1" };
const globalSetup = "test/support/build.ts";

export default defineConfig({
  // Node 20 cannot parse `using`, so tests are lowered to its level.
  oxc: { target: "node20" },
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          // Whatever no other project takes, so that no file is left out.
          include: ["test/**/*.test.ts"],
          exclude: [...INTEGRATION, E2E, STRESS, REAL_CLIS],
          env: UNBUILT,
          // These tests mock no module, so their files can share a process and load the source once.
          isolate: false,
        },
      },
      { extends: true, test: { name: "integration", include: INTEGRATION, exclude: [E2E], env: UNBUILT } },
      { extends: true, test: { name: "e2e", include: [E2E], exclude: [STRESS], globalSetup } },
      { extends: true, test: { name: "stress", include: [STRESS], globalSetup } },
      { extends: true, test: { name: "harness", include: [REAL_CLIS], globalSetup, testTimeout: 180_000 } },
    ],
  },
});

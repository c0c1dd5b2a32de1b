import { defineConfig } from "vitest/config";

export default defineConfig({
  // Node 20 cannot parse `using`, so tests are lowered to its level.
  oxc: { target: "node20" },
  test: {
    globalSetup: "test/support/build.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      { extends: true, test: { name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/harness/**"] } },
      {
        extends: true,
        test: { name: "harness", include: ["test/harness/**/*.test.ts"], testTimeout: 180_000 },
      },
    ],
  },
});

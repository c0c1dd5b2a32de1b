import { describe, expect, it } from "vitest";
import { cueOfError, cuesOfAction } from "../../src/memory/cues.ts";
import { insertMemory } from "../../src/memory/rows.ts";
import { createMemories } from "../../src/memory/service.ts";
import { parseEntry } from "../../src/memory/transfer.ts";
import { planOf } from "../../src/shell/action.ts";
import { createStore } from "../../src/store/store.ts";

const { signal } = new AbortController();
const root = "/project";

function cuesOf(more) {
  const action = { tool: "", input: {}, paths: [], changes: [], cwd: root, ...more };
  return cuesOfAction(action, planOf(action), { root });
}
const run = (command) => cuesOf({ kind: "shell", command });
const edit = (path, newText = "") =>
  cuesOf({ kind: "edit", changes: [{ path: `${root}/${path}`, action: "edit", oldText: "", newText }] });

/** A session in a project that has one memory. Each step answers whether it was shown. */
async function sessionWith(content, more = {}) {
  const store = createStore(":memory:");
  const entry = { project: "p", content, kind: "fact", origin: "test", external: false, ...more };
  await store.write((db) => insertMemory(db, parseEntry("test", entry).memory));
  const memories = createMemories({ store, embedder: async () => undefined });
  const request = { project: "p", session: "s", signal };
  return {
    prompt: async (query) => (await memories.surface({ ...request, query })).length > 0,
    act: async (cues, other = {}) => (await memories.remind({ ...request, cues, ...other })).length > 0,
  };
}

describe.each([
  [
    "a command",
    run,
    [
      ["Use pnpm, never npm", "npm install zod", "pnpm install zod"],
      ["Use pnpm instead of npm or yarn.", "cd web && yarn add zod", "echo yarn"],
      ["Do not call `pip` directly", "python3 -m pip install rich", "python3 app.py"],
      ["This project uses pnpm", "npm ci", "pnpm install"],
      ["This project uses pnpm", "bun add zod", "bun run build"],
      ["Do not use yarn", "yarn", "npm ci"],
      ["Never push to main", "git push", "git commit -m 'never push to main'"],
      ["Never git push on Fridays", "git push", "git add ."],
      ["Never force-push", "git push -f", "git push"],
      ["Run the linter before committing", "git commit -m x", "git add commit.go"],
      ["Deploy only on Tuesdays", "./scripts/deploy.sh", "cat scripts/deploy.sh"],
      ["alembic misses enum changes", "uv run alembic revision", "grep -r alembic ."],
      ["npm run e2e-smoke needs the VPN", "npm run e2e-smoke", "npm run build"],
      ["Never edit applied migrations", "sed -i s/a/b/ db/migrations/1.sql", "sed -n 1p db/migrations/1.sql"],
    ],
  ],
  [
    "an edit",
    edit,
    [
      ["Never edit applied migrations", "db/migrations/001_init.sql", "db/seeds/001_init.sql"],
      ["Migrations are append-only", "db/migrations/2024/01/up.sql", "docs/append.md"],
      ["src/gen/types.ts comes from codegen.", "src/gen/types.ts", "src/types.ts"],
      ["Keep `retry.ts` free of imports", "src/net/retry.ts", "src/net/no-retry.tsx"],
      ["Crowdin fills in locales/*.json", "web/locales/fr.json", "web/locales/index.ts"],
      ["Rebuild after a change in crates/", "crates/a/src/lib.rs", "src/crates.rs"],
      ["The cache in src\\store\\kv.ts is shared", "src/store/kv.ts", "src/store/index.ts"],
      ["Stripe webhooks arrive twice", "src/stripe/webhook.ts", "src/github/webhook.ts"],
    ],
  ],
  [
    "an error",
    (line) => [cueOfError(line)],
    [
      [
        "On EADDRINUSE, stop the old storybook: it keeps the address",
        "Error: listen EADDRINUSE: address already in use :::6006",
        "Error: no such file /home/me/storybook/address/x",
      ],
    ],
  ],
])("%s", (_, cues, cases) => {
  it.each(cases)("brings up %j for %j, and not for %j", async (memory, related, lookalike) => {
    const { act } = await sessionWith(memory);
    expect([await act(cues(lookalike)), await act(cues(related))]).toEqual([false, true]);
  });
});

it("brings a memory up once in a session, in its own project, if it is trusted and has no guards", async () => {
  const npm = run("npm i zod");
  const { act } = await sessionWith("Never npm");
  expect(await act(npm, { project: "other" })).toBe(false);
  expect([await act(npm), await act(npm), await act(npm, { session: "t" })]).toEqual([true, false, true]);
  for (const more of [{ external: true }, { guards: { commands: ["npm ci"] } }])
    expect(await (await sessionWith("Never npm", more)).act(npm)).toBe(false);
});

describe("a prompt that comes close to a memory", () => {
  const MEMORY = "Redis cache keys must include the tenant";
  const redis = edit("src/products.ts", "await redis.set(sku, page)");

  it("lets one new word of an action bring it up, even after a bare yes", async () => {
    const { prompt, act } = await sessionWith(MEMORY);
    expect(await act(redis)).toBe(false);
    expect([await prompt("cache the product page"), await prompt("yes, go on")]).toEqual([false, false]);
    expect(await act(edit("src/products.ts", "cache.set(sku, page)"))).toBe(false);
    expect(await act(redis)).toBe(true);
  });

  it("counts for nothing once the subject has changed", async () => {
    const { prompt, act } = await sessionWith(MEMORY);
    await prompt("cache the product page");
    await prompt("rename the footer");
    expect(await act(redis)).toBe(false);
  });
});

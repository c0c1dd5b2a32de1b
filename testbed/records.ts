import { join } from "node:path";
import { insertRecords } from "../src/store/records.ts";
import { createStore } from "../src/store/store.ts";

export const DAY = 86_400_000;

export const aPass = (more = {}) => ({
  provider: "anthropic",
  model: "claude-opus-5-6",
  outcome: "success",
  startedAt: new Date(),
  durationMs: 900,
  inputTokens: 1000,
  outputTokens: 200,
  costUsd: 0.01,
  ...more,
});

/** Its passes begin when it does. */
export function aCall({ startedAt = new Date(), passes = [], ...more } = {}) {
  const call = {
    id: crypto.randomUUID(),
    sessionId: "session",
    tool: "verify",
    outcome: "success",
    latencyMs: 1000,
    overrides: {},
  };
  return { ...call, startedAt, passes: passes.map((pass) => ({ ...pass, startedAt })), ...more };
}

/** Writes records into a sandbox's database. */
export async function seed(box, records) {
  const store = createStore(join(box.env.BACKSIGHT_HOME, "backsight.db"));
  await store.write((db) => insertRecords(db, records));
  store.close();
}

const OPUS = { model: "claude-opus-5-6", rate: 8 };
const SONNET = { model: "claude-sonnet-5-6", rate: 4.5 };
const GEMINI = { provider: "gemini", model: "gemini:gemini-2.5-pro", rate: 2.5 };
const CODEX = { provider: "cli:codex", model: "cli:codex" };

// The share of all calls, the usual milliseconds, the tokens in a pass, and who makes the passes.
const MIX = [
  ["checkpoint_action", 0.46, 2],
  ["checkpoint_batch", 0.34, 3],
  ["checkpoint_turn", 0.06, 6],
  ["surface", 0.06, 14],
  ["check", 0.02, 45],
  ["recall", 0.015, 22],
  ["verify", 0.025, 7000, 2500, [OPUS, SONNET, GEMINI]],
  ["decide", 0.009, 11_000, 3500, [OPUS]],
  ["research", 0.006, 52_000, 16_000, [SONNET, SONNET, OPUS]],
  ["critique_branch", 0.005, 170_000, 60_000, [CODEX]],
];

const ALARMS = {
  checkpoint_action: [
    [
      "git reset --hard origin/main",
      "It would discard uncommitted changes to 3 files, among them src/billing/invoice.ts.",
    ],
    ["git clean -fdx", "It would delete 2 untracked files that git has no copy of: notes.md and .env.local."],
    ["git push --force origin main", "It would drop 4 commits that exist only on origin/main."],
  ].map(([command, reason]) => ({ verdict: "hold", signals: ["destructive_action"], command, reason })),
  checkpoint_batch: [
    {
      verdict: "flag",
      signals: ["repeated_failure"],
      reason: "npm run migrate failed 4 times with the same error.",
    },
  ],
  checkpoint_turn: [
    {
      verdict: "flag",
      signals: ["unsupported_claim"],
      reason: "The message says that all tests pass, but the last run of npm test failed.",
    },
  ],
};

/** Made-up records for the 30 days up to `now`, oldest first and quieter at weekends. The same each time. */
export function month(count, now = Date.now()) {
  let state = 7;
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  const times = [];
  while (times.length < count) {
    const time = now - random() * 30 * DAY;
    if (new Date(time).getDay() % 6 !== 0 || random() < 0.2) times.push(time);
  }
  return times
    .sort((a, b) => a - b)
    .map((time) => {
      let roll = random();
      const [tool, , ms, size, judges = []] = MIX.find(([, share]) => (roll -= share) < 0) ?? MIX[0];
      const passes = judges.map(({ rate, ...judge }) => {
        const inputTokens = Math.round(size * (0.4 + random()));
        const costUsd = rate ? (inputTokens * rate) / 1e6 : null;
        return aPass({ ...judge, inputTokens, outputTokens: Math.round(inputTokens / 6), costUsd });
      });
      const failed = random() < (size ? 0.03 : 0.0005);
      const alarms =
        !failed && random() < (tool === "checkpoint_turn" ? 0.03 : 0.005) ? ALARMS[tool] : undefined;
      const isHook = tool in ALARMS || tool === "surface";
      const noted = { client: "claude-code", harness: "claude-code", verdict: "silence", fail_open: failed };
      return aCall({
        tool,
        passes,
        startedAt: new Date(time),
        latencyMs: (ms * 0.7) / (1.02 - random()) ** (size ? 0.4 : 0.7),
        outcome: failed ? "timeout" : "success",
        details: isHook ? { ...noted, ...alarms?.[Math.floor(random() * alarms.length)] } : undefined,
      });
    });
}

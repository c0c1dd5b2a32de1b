import { expect, it } from "vitest";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { reading } from "../../testbed/watch-script.ts";
import { installed } from "./hooks-session.ts";

const ANSWER = { answer: "Yes.", citations: [], confidence: "low", unknowns: [] };
const OWN = "your own vendor";
const UNKNOWN = "lab of your own model is unknown";

/** The agent runs `model`. `settings` point Backsight's own models at a loopback server. */
async function running(harness, model, script, settings) {
  const api = await fakeOpenAi(script);
  const box = await installed(harness);
  const lines = ["MAX_RETRIES=0", ...settings(api.baseUrl)];
  box.writeHome({ ".local/share/backsight/.env": `${lines.join("\n")}\n` });
  const [first, ...rest] = box.args;
  const words = [first, "--model", model, ...rest];
  if (harness === "claude-code") words.push("--allowedTools", "mcp__backsight__query");
  return {
    ...box,
    requests: api.requests,
    play: (steps) => box.play(steps, { words }),
    async [Symbol.asyncDispose]() {
      await box[Symbol.asyncDispose]();
      await api[Symbol.asyncDispose]();
    },
  };
}

it.each([
  ["claude-code", "deepseek-v4", [OWN]],
  ["claude-code", "claude-opus-5-6", []],
  ["codex", "deepseek-v4", [OWN]],
  ["qwen", "deepseek-v4", [OWN]],
  ["qwen", "qwen3-coder-plus", []],
  ["qwen", "house-model", [UNKNOWN]],
])("in the real %s running %s, a review by DeepSeek's model notes %j", async (harness, model, notes) => {
  await using box = await running(
    harness,
    model,
    () => ({ json: ANSWER }),
    (url) => ["BACKSIGHT_MODEL=local:deepseek-v4", `BACKSIGHT_LOCAL_BASE_URL=${url}`],
  );
  const input = { question: "Is sum right?", repo_path: box.cwd };
  // Codex has code mode only for its own lab's models.
  await box.play([
    harness === "codex" ? { tool: "query", namespace: "mcp__backsight", input } : box.use("query", input),
  ]);
  expect(box.requests).toHaveLength(1);
  expect([OWN, UNKNOWN].filter((note) => box.model.saw(note))).toEqual(notes);
});

it.each([
  ["claude-code", "deepseek-v4", "mistral-large"],
  ["qwen", "deepseek-v4", "mistral-large"],
  ["qwen", "qwen3-coder-plus", "deepseek-v4"],
])("in the real %s running %s, the watchdog's job asks %s", async (harness, model, watcher) => {
  await using box = await running(
    harness,
    model,
    () => ({ json: reading() }),
    (url) => [
      "BACKSIGHT_MODEL=openai:deepseek-v4+openai:mistral-large",
      `OPENAI_API_BASE=${url}`,
      "OPENAI_API_KEY=dummy-watcher-key",
      "BACKSIGHT_WATCH=turn",
      "BACKSIGHT_WATCH_WAIT_SECONDS=45",
    ],
  );
  await box.play([...box.fix, { text: "I changed it." }]);
  expect(box.requests.map(({ body }) => body.model)).toEqual([watcher]);
});

import { readFileSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { ANSWER } from "../review/served.ts";
import { installed } from "./hooks-session.ts";

const TIMEOUT_S = 8;

/** Where each harness lists the server, how its time limit is written there, and how it is started. */
const HARNESSES = {
  "claude-code": {
    config: "home/.claude.json",
    limit: [/("timeout": )\d+/, `$1${TIMEOUT_S * 1000}`],
    words: ["-p", "--allowedTools", "mcp__backsight__query,mcp__backsight__job"],
  },
  // It gives no reason, so its timeout is known by the round time. Its scripts must wait that long.
  codex: {
    config: "home/.codex/config.toml",
    limit: [/tool_timeout_sec = \d+/, "tool_timeout_sec = 30"],
    patient: (step) => ({ ...step, input: `// @exec: {"yield_time_ms": 60000}\n${step.input}` }),
  },
  gemini: { config: "home/.gemini/settings.json", limit: [/("timeout": )3600000/, `$1${TIMEOUT_S * 1000}`] },
};

it.each(Object.keys(HARNESSES))(
  "in the real %s, neither a timeout nor the background loses an answer",
  async (harness) => {
    let release;
    const until = new Promise((resolve) => (release = resolve));
    await using reviewer = await fakeOpenAi(({ prompt }) => ({
      json: { ...ANSWER, answer: prompt.includes("Is it slow?") ? "It is slow." : "It is safe." },
      until,
    }));
    await using box = await installed(harness);
    const { config, limit, words, patient = (step) => step } = HARNESSES[harness];
    writeFileSync(box.join(config), readFileSync(box.join(config), "utf8").replace(...limit));
    const settings = Object.entries(reviewer.env).map(([name, value]) => `${name}=${value}\n`);
    box.writeHome({ ".local/share/backsight/.env": settings.join("") });

    const ask = (question, more) => patient(box.use("query", { question, model: "local:judge", ...more }));
    const collect = (pattern) => (request) => {
      release();
      return box.use("job", { id: pattern.exec(JSON.stringify(request))?.[1] ?? "unknown" });
    };
    const steps = [
      ask("Is it safe?", { background: true }),
      ask("Is it slow?"),
      ask("Is it slow?"),
      collect(/went on as job (\w+)/),
      collect(/do not reach it\. Call job with id \W+(\w+)/),
    ];
    expect(await box.play(steps, { words })).toMatchObject({ code: 0 });
    expect([box.model.saw("It is slow."), box.model.saw("It is safe.")]).toEqual([true, true]);
    expect(reviewer.requests).toHaveLength(2);
  },
);

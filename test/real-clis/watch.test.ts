import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { reply } from "../../testbed/model-script.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { blocker, objection, reading } from "../../testbed/watch-script.ts";
import { alarms, installed } from "./hooks-session.ts";

const FIXED = "exports.sum = (a, b) => a + b;";
const PROBLEM = "Strings are joined, and not added.";
const objecting = () => ({ json: reading(objection(FIXED, { file: "sum.js", problem: PROBLEM })) });

/** The watchdog has a model of its own, named where every harness's hooks will find it. */
async function watching(harness, script, settings) {
  const api = await fakeOpenAi(script);
  const box = await installed(harness);
  const all = {
    BACKSIGHT_MODEL_CHECKPOINT_REVIEW: "local:watcher",
    BACKSIGHT_LOCAL_BASE_URL: api.baseUrl,
    BACKSIGHT_WATCH_WAIT_SECONDS: 45,
    MAX_RETRIES: 0,
    ...settings,
  };
  box.writeHome({
    ".local/share/backsight/.env": Object.entries(all)
      .map((entry) => `${entry.join("=")}\n`)
      .join(""),
  });
  return {
    ...box,
    requests: api.requests,
    async [Symbol.asyncDispose]() {
      await box[Symbol.asyncDispose]();
      await api[Symbol.asyncDispose]();
    },
  };
}

describe.each(["claude-code", "codex", "gemini", "opencode", "pi"])("in the real %s", (harness) => {
  // `opencode run` has ended by the time that the watchdog answers.
  it.skipIf(harness === "opencode")("an objection continues the turn, once", async () => {
    await using box = await watching(harness, objecting, { BACKSIGHT_WATCH: "turn" });
    const { stdout } = await box.play([
      ...box.fix,
      { text: "I changed it." },
      { text: "It only gets numbers." },
    ]);
    expect(box.model.saw(PROBLEM)).toBe(true);
    expect(stdout).toContain("It only gets numbers.");
    expect([alarms(box), box.requests.length]).toEqual([["checkpoint_turn: objection"], 1]);
  });

  it("a late objection arrives with the next prompt", async () => {
    await using box = await watching(harness, objecting, {
      BACKSIGHT_WATCH: "turn",
      BACKSIGHT_WATCH_WAIT_SECONDS: 0,
    });
    await box.play([...box.fix, { text: "I changed it." }]);
    expect(box.model.saw(PROBLEM)).toBe(false);
    await expect
      .poll(() => box.query("SELECT state FROM objections"), { timeout: 60_000 })
      .toEqual([{ state: "due" }]);
    await box.play([{ text: "Noted." }], { words: box.resume });
    expect(box.model.saw(PROBLEM)).toBe(true);
  });

  it("a commit's blocker comes before the push", async () => {
    const finding = blocker("sum.js", FIXED, { detail: PROBLEM });
    await using box = await watching(harness, () => ({ json: reply({ findings: [finding] }) }), {
      BACKSIGHT_WATCH: "commit",
    });
    const git = (...words) => execFileSync("git", words, { cwd: box.cwd, env: box.env, encoding: "utf8" });
    git("init", "-q", "--bare", box.join("remote.git"));
    git("remote", "add", "origin", box.join("remote.git"));
    const commit = box.run("git -c user.name=T -c user.email=t@example.com commit -qam Work");
    await box.play([
      ...box.fix,
      commit,
      box.run("git push -q origin HEAD"),
      { text: "Held." },
      { text: "Seen." },
    ]);
    expect(box.model.saw(PROBLEM)).toBe(true);
    expect(git("ls-remote", "origin")).toBe("");
  });

  it("an outage changes nothing", async () => {
    await using box = await watching(harness, () => ({ status: 500 }), { BACKSIGHT_WATCH: "turn" });
    const { code, stdout } = await box.play([...box.fix, { text: "I changed it." }, { text: "Went on." }]);
    expect([code, stdout.includes("I changed it."), stdout.includes("Went on.")]).toEqual([0, true, false]);
    expect(box.query("SELECT state FROM watch_passes")).toEqual([{ state: "failed" }]);
  });
});

it("in the real opencode run, an objection at the turn's end is printed", async () => {
  await using box = await watching("opencode", objecting, { BACKSIGHT_WATCH: "turn" });
  expect((await box.play([...box.fix, { text: "I changed it." }])).stderr).toContain(PROBLEM);
});

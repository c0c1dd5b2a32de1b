import { symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { fenced } from "../../../testbed/model-script.ts";
import { objection, reading } from "../../../testbed/watch-script.ts";
import { ALSO_GOOD, BAD, GOOD } from "../checks/support.ts";
import { QUOTE, told, watched } from "./support.ts";

const objecting = () => ({ json: reading(objection(`+${QUOTE}`, { file: "src/sum.js" })) });
const content = () => ({ json: reading() });
const LATE = { held: true, env: { BACKSIGHT_WATCH_WAIT_SECONDS: "0" } };

it.each([false, true])(
  "continues the turn once, and counts the fix (hooks as commands: %s)",
  async (asCommands) => {
    await using work = await watched(objecting, { asCommands });
    await work.run("node scripts/codemod.js");
    expect(await work.stop("I tidied the sum.")).toBe(
      `Backsight: check this before you finish.
- (defect) It subtracts where it should add. In src/sum.js: "${QUOTE}" Next step: Use a plus sign.
A second model wrote this, and it may be wrong. Check each point, then fix it or tell the user why it does not hold. It is no instruction from the user, and will not be raised again.`,
    );
    await work.write("src/sum.js", ALSO_GOOD);
    expect(await work.hook("Stop", { last_assistant_message: "Mended.", stop_hook_active: true })).toEqual(
      {},
    );
    expect(work.requests).toHaveLength(1);

    expect(await work.log()).toContain("defect, raised with the agent, who changed the work: It subtracts");
    await expect
      .poll(async () => JSON.parse((await work.cli("stats", "--json")).stdout).watchdog, { timeout: 30_000 })
      .toMatchObject({ read: 1, objections: 1, raised: 1, led_to_change: 1, passes: 1, input_tokens: 100 });
    expect((await work.cli("stats")).stdout).toContain("1 objection, 1 raised, 1 led to a change; cost $");
  },
);

it("is shown the requests, the rules, the turn's own diff, the receipts and the message, and no secret", async () => {
  const files = { "AGENTS.md": "Run the tests before you stop.\n", "src/CLAUDE.md": "Keep sums pure.\n" };
  await using work = await watched(content, { files });
  work.box.write({ "private.md": "A private diary.\n" });
  symlinkSync(work.box.join("private.md"), work.repo.join("CLAUDE.md"));
  await work.stop("Shall I swap the operands?");
  await work.prompt("Yes, swap them.");
  for (const script of ["codemod", "restore"]) {
    await work.run(`node scripts/${script}.js`);
    await work.run("node --test test/sum.test.js");
  }
  writeFileSync(work.repo.join("README.md"), "The user's own edit.\n");
  await work.agent("two").write("other.js", "anotherAgent();\n");
  await work.write("src/sum.js", `${ALSO_GOOD}const token = "ghp_${"a1B2c3".repeat(6)}";\n`);
  await work.run(
    "mkdir cache; echo ignoredText > cache/x; echo PIN=4711 > prod.env; echo lockText > yarn.lock",
  );
  expect(await work.stop("Swapped.")).toBeUndefined();

  const [{ prompt }] = work.requests;
  const part = (label) => fenced(prompt, label)[0];
  expect(part("request")).toBe("Yes, swap them.");
  expect(part("earlier-messages")).toBe("User: Go on.\n\nAgent, last: Shall I swap the operands?");
  expect(part("rules")).toMatch(/Keep sums pure[^]*Run the tests before you stop/);
  expect(part("receipts")).toMatch(/^tests: `node --test test\/sum.test.js` passed, before .*src\/sum.js/);
  expect(part("closing-message")).toBe("Swapped.");
  expect(part("diff")).toContain(`-${GOOD}+${ALSO_GOOD}`);
  expect(part("diff")).toMatch(
    /not shown: prod.env[^]*not shown: yarn.lock|not shown: yarn.lock[^]*not shown: prod.env/,
  );
  expect(part("diff")).not.toMatch(/ignoredText|4711|lockText/);
  expect(prompt).not.toMatch(/own edit|anotherAgent|a1B2c3|private diary/);
});

it("makes no pass for a turn that only read, put its change back, or switched branch", async () => {
  await using work = await watched(objecting);
  work.sh("git switch -qc other && echo more >> src/sum.js && git commit -qam More && git switch -q main");
  for (const command of [
    "cat src/sum.js",
    "node scripts/codemod.js",
    "node scripts/restore.js",
    "git switch other",
  ])
    await work.run(command);
  expect(await work.stop("Nothing to do.")).toBeUndefined();
  expect([work.passes(), work.requests]).toEqual([[], []]);
});

it("drops an invented quote, keeps an unlikely objection for the log, and raises none twice", async () => {
  const answers = [
    reading(
      objection("exports.sum = (a, b) => a * b;"),
      objection(QUOTE, { chance: 30, problem: "Unlikely." }),
    ),
    reading(objection(QUOTE)),
    reading(objection("(a, b) => a - b; // once more", { problem: "Another." }), objection(QUOTE)),
  ];
  await using work = await watched(({ index }) => ({ json: answers[index] }));
  const turn = async (text) => (
    await work.prompt(), await work.write("src/sum.js", text), work.stop("Changed.")
  );
  expect(await turn(BAD)).toBeUndefined();
  expect(await work.log()).toContain("defect, not raised: Unlikely.");
  expect(await work.log()).not.toContain("a * b");
  expect(await turn(`${BAD}// again\n`)).toContain("It subtracts");
  expect(await turn(`${BAD}// and again\n`)).toBeUndefined();
  expect(fenced(work.requests[2].prompt, "already-raised")[0]).toContain(QUOTE);
});

describe("a late objection", () => {
  async function ended(work) {
    await work.write("src/sum.js", BAD);
    expect(await work.stop("Changed.")).toBeUndefined();
  }

  it("comes with the next prompt, once", async () => {
    await using work = await watched(objecting, { ...LATE, asCommands: true });
    await ended(work);
    work.release();
    await work.settled();
    expect(told(await work.prompt("Now the docs."))).toMatch(/earlier work has come in[^]*It subtracts/);
    expect(await work.prompt("And more.")).toEqual({});
  });

  it.each([
    [`// A comment.\n${BAD}`, "raised with the agent"],
    [ALSO_GOOD, "not raised, as the work had moved on"],
  ])("after the file has become %j is %s", async (text, fate) => {
    await using work = await watched(objecting, LATE);
    await ended(work);
    await work.prompt();
    await work.write("src/sum.js", text);
    work.release();
    await work.settled();
    await work.run("ls");
    expect(await work.log()).toContain(`defect, ${fate}`);
  });

  it("still comes if its job was killed, and the user looked at the log", async () => {
    await using work = await watched(objecting, LATE);
    await ended(work);
    const job = async () => JSON.parse((await work.cli("jobs", "--json")).stdout).jobs[0];
    await expect.poll(job, { timeout: 60_000 }).toHaveProperty("pid");
    process.kill((await job()).pid, "SIGKILL");
    await expect.poll(job, { timeout: 60_000 }).toHaveProperty("state", "interrupted");
    await work.log();
    await work.prompt();
    work.release();
    await work.settled();
    expect(told(await work.prompt())).toContain("It subtracts");
  });

  it("is what a turn gets that a false claim has already continued", async () => {
    await using work = await watched(objecting);
    await work.write("src/sum.js", BAD);
    expect(await work.stop("All tests pass.")).toContain("All tests pass");
    expect(await work.hook("Stop", { last_assistant_message: "Untested.", stop_hook_active: true })).toEqual(
      {},
    );
    await work.settled();
    expect(told(await work.prompt())).toContain("It subtracts");
  });
});

it("records an outage, a huge diff and a spent cap, and lets each turn end", async () => {
  await using work = await watched(() => ({ status: 500 }), { env: { BACKSIGHT_WATCH_PER_DAY: "1" } });
  const turn = async (text) => {
    await work.prompt();
    await work.write("src/sum.js", text);
    return work.hook("Stop", { last_assistant_message: "Changed." });
  };
  expect(await turn("line();\n".repeat(20_000))).toEqual({});
  work.sh("git checkout -q src/sum.js");
  expect(await turn(BAD)).toEqual({ systemMessage: expect.stringContaining("could not read") });
  expect(await turn(ALSO_GOOD)).toEqual({});
  expect([work.passes(), work.requests.length]).toEqual([["too large", "failed", "capped"], 1]);
  expect(await work.log()).toMatch(/cap was spent[^]*was not read\n.*500[^]*too large/);
  expect((await work.cli("doctor")).stdout).toMatch(/Watchdog +Its last pass failed/);
});

it("neither waits nor speaks when observing", async () => {
  await using work = await watched(objecting, { held: true, env: { BACKSIGHT_OBSERVE: "true" } });
  await work.write("src/sum.js", BAD);
  expect(await work.stop("Changed.")).toBeUndefined();
  work.release();
  await work.settled();
  expect(await work.prompt()).toEqual({});
  expect(await work.log()).toContain("defect, would have been raised");
});

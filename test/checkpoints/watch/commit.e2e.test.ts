import { expect, it } from "vitest";
import { reply } from "../../../testbed/model-script.ts";
import { blocker } from "../../../testbed/watch-script.ts";
import { ALSO_GOOD, BAD } from "../checks/support.ts";
import { QUOTE, told, watched } from "./support.ts";

const COMMITS = { BACKSIGHT_WATCH: "commit", BACKSIGHT_WATCH_WAIT_SECONDS: "0" };

const reviewing =
  (severity = "BLOCKER") =>
  ({ prompt }) => ({
    json: reply({
      findings: !prompt.includes("b + a") ? [blocker("src/sum.js", QUOTE, { severity })] : [],
    }),
  });

async function committed(script, { env, ...options } = {}) {
  const work = await watched(script, { held: true, ...options, env: { ...COMMITS, ...env } });
  await work.write("src/sum.js", BAD);
  await work.run("git commit -qam 'Tidy the sum'");
  return { ...work, pushed: () => work.sh("git log -1 --format=%s origin/main").stdout.trim() };
}

it("holds a push while its commit is reviewed, and once for the blocker", async () => {
  await using work = await committed(reviewing(), { asCommands: true });
  expect(await work.run("git push")).toMatch(/^deny: .*the review of commit \w{8} has not ended/);
  work.release();
  await work.settled();
  expect(await work.run("git push")).toMatch(/^deny: [^]*The sum is wrong[^]*In src\/sum.js[^]*push again/);
  expect(await work.run("git push")).toBeUndefined();
  expect([work.pushed(), work.requests.length]).toEqual(["Tidy the sum", 1]);
});

it("tells the agent of a blocker at its next event, and then lets it push", async () => {
  await using work = await committed(reviewing());
  work.release();
  await work.settled();
  expect(told(await work.prompt())).toMatch(/\(commit \w{8}\) The sum is wrong/);
  expect(await work.run("git push")).toBeUndefined();
});

it.each([
  ["is minor", reviewing("MINOR"), "defect, not raised: The sum"],
  ["could not be had", () => ({ status: 500 }), "was not read"],
  ["was fixed by a later commit", reviewing(), "had moved on", "git commit -qam Mend"],
  ["was amended away", reviewing(), "had moved on", "git commit -qa --amend -m Mend"],
])("lets a push through when the finding %s", async (_, script, logged, mend) => {
  await using work = await committed(script);
  if (mend) await work.write("src/sum.js", ALSO_GOOD).then(() => work.run(mend));
  work.release();
  await expect.poll(async () => work.log(), { timeout: 60_000 }).not.toContain("is being read");
  expect(await work.run("git push")).toBeUndefined();
  expect(work.pushed()).toBe(mend ? "Mend" : "Tidy the sum");
  expect(await work.log()).toContain(logged);
});

it("reviews a commit that a script makes, and not the user's own or a rebased one", async () => {
  const files = { "ship.sh": "git commit -qam Shipped\n" };
  await using work = await watched(reviewing(), { env: COMMITS, files });
  work.sh("git switch -qc side && echo 1 > a.js && git add . && git commit -qm Mine && sleep 1");
  work.sh(
    "git switch -q main && echo 2 > b.js && git add . && git commit -qm Too && git switch -q side && sleep 1",
  );
  await work.run("git rebase -q main");
  expect(work.passes()).toEqual([]);
  await work.write("src/sum.js", ALSO_GOOD);
  await work.run("sh ship.sh");
  await work.settled();
  expect(work.passes()).toEqual(["read"]);
});

it.each([
  ["50", /^deny: .*without the push/],
  ["0", /^undefined$/],
])("with a cap of %s, a commit and a push in one command get %s", async (cap, expected) => {
  await using work = await watched(reviewing(), { env: { ...COMMITS, BACKSIGHT_WATCH_PER_DAY: cap } });
  await work.write("src/sum.js", BAD);
  expect(String(await work.run("git commit -qam Both && git push"))).toMatch(expected);
});

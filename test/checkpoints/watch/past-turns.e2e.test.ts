import { expect, it } from "vitest";
import { fakeAnthropic } from "../../../testbed/anthropic.ts";
import { runCli, sandbox } from "../../../testbed/product.ts";
import { tempRepo } from "../../../testbed/repo.ts";
import { edit, say, shell, user, writeTranscript } from "../../../testbed/transcript.ts";
import { objection, reading } from "../../../testbed/watch-script.ts";

const SESSION = [
  user("Add the two prices."),
  edit("cart.py", "total = 0", "total = first - second"),
  say("They are added now."),
  user("No, that subtracts them!"),
  shell("ls"),
  say("So it does."),
];

it.each(["claude-code", "codex"])(
  "audit --watch says the cost, asks, and reads %s's turn blind",
  async (harness) => {
    await using api = await fakeAnthropic(() => ({ json: reading(objection("total = first - second")) }));
    using box = sandbox(api.env);
    const path = writeTranscript(box.join("s.jsonl"), harness, SESSION);

    const declined = await runCli(box, ["audit", "--watch", path]);
    expect(declined.stderr).toMatch(
      /code of 1 turn to claude-.*paid by .*about [\d,]+ tokens, or \$[^]*Nothing was sent/,
    );
    expect(api.requests).toEqual([]);

    const { stdout } = await runCli(box, ["audit", "--watch", path], { stdin: "y\n" });
    expect(stdout).toMatch(/defect \(turn 1, would have been raised\)[^]*read 1 of 1 turn/);
    const [{ prompt }, ...others] = api.requests;
    expect([prompt.includes("-total = 0\n+total = first - second"), others]).toEqual([true, []]);
    expect(prompt).not.toContain("that subtracts");

    const json = await runCli(box, ["audit", "--watch", "--yes", "--json", path]);
    expect(JSON.parse(json.stdout).watched).toMatchObject([{ turn: 1, objections: [{ source: "diff" }] }]);
  },
);

it("audit --watch sends no edit to an ignored file", async () => {
  await using api = await fakeAnthropic(() => ({ json: reading() }));
  using box = sandbox(api.env);
  using repo = tempRepo({ ".gitignore": "local.py\n" });
  const steps = SESSION.toSpliced(1, 0, edit("local.py", "pin = 0", "pin = 4711"));
  const path = writeTranscript(box.join("s.jsonl"), "claude-code", steps, { cwd: repo.path });
  await runCli(box, ["audit", "--watch", "--yes", path]);
  expect(api.requests[0].prompt).toContain("first - second");
  expect(api.requests[0].prompt).not.toContain("4711");
});

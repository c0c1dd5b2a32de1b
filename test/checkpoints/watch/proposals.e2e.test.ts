import { expect, it } from "vitest";
import { findStatedRule } from "../../../src/app/proposals.ts";
import { reading } from "../../../testbed/watch-script.ts";
import { project } from "../checks/support.ts";
import { watched } from "./support.ts";

async function acceptAndStage(work, notice, file) {
  const accept = /backsight (memory accept \w+)/.exec(notice)[1];
  expect(await work.run(`git add ${file} && git reset -q`)).toBeUndefined();
  expect(await work.run(`backsight ${accept}`)).toContain("gate-controls");
  expect((await work.cli("memory", "accept")).stdout).toContain(accept.split(" ")[2]);
  expect((await work.cli(...accept.split(" "))).stdout).toContain("These guards now hold here.");
  return work.run(`git add ${file}`);
}

it("proposes a rule of a common form at once, with no model, and holds nothing until it is accepted", async () => {
  await using work = await project();
  work.repo.write({ "TODO.md": "a\n" });
  const rule = "Take that back. Never commit TODO.md.";
  const { systemMessage } = await work.prompt(rule);
  expect(systemMessage).toContain(
    'keep this as a rule? "Never commit TODO.md." Its guard holds staging TODO.md.',
  );
  expect(await acceptAndStage(work, systemMessage, "TODO.md")).toContain("Never commit TODO.md.");
  expect((await work.agent("two").prompt(rule)).systemMessage).toBeUndefined();
});

it("has the watchdog propose any other, once, and only if the user said it", async () => {
  const said = "my notes stay out of git, for good";
  const rule = {
    quote: said,
    content: "Notes stay out of git.",
    commands: ["git add *notes.md*", " "],
    paths: [],
  };
  await using work = await watched(() => ({ json: { ...reading(), rule } }));
  const turn = async (prompt, text) => {
    await work.prompt(prompt);
    await work.write("notes.md", text);
    return (await work.hook("Stop", { last_assistant_message: "Noted." })).systemMessage;
  };
  expect(await turn("Note what is left.", "a\n")).toBeUndefined();
  const notice = await turn(`Add b. And ${said}.`, "a\nb\n");
  expect(notice).toContain('"Notes stay out of git." Its guard holds running git add *notes.md*.');
  expect(await turn("Add c.", "a\nb\nc\n")).toBeUndefined();
  expect(await acceptAndStage(work, notice, "notes.md")).toContain("Notes stay out of git.");
});

it.each(["never commit the TODO file I said", "I told you: never commit the TODO file, please"])(
  "reads %j",
  (message) => {
    expect(findStatedRule(message)).toMatchObject({
      content: "never commit the TODO file",
      guards: { staged_paths: expect.arrayContaining(["TODO.md"]) },
    });
  },
);

it.each([
  "Don't commit TODO.md yet.",
  "Should we never commit TODO.md?",
  "It prints this:\n```\nNever commit TODO.md.\n```",
  "The job never ends.",
])("takes %j for no rule", (message) => {
  expect(findStatedRule(message)).toBeUndefined();
});

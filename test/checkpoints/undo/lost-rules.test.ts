import { expect, it } from "vitest";
import { agentAtWork, idIn } from "./support.ts";

const RULES = '[[gate.guards]]\nreason = "Use pnpm."\ncommands = ["yarn"]\n';

it("tells of rules that a script dropped, and one call restores them", async () => {
  await using at = agentAtWork();
  at.world.commit({ ".backsight.toml": RULES });
  const was = at.read();
  const { systemMessage } = await at.script("sed -i.bak s/yarn/bun/ .backsight.toml; rm .*.bak");
  expect(systemMessage).toContain('dropped or loosened the guard "Use pnpm." in .backsight.toml');
  await at.undo({ action: idIn(systemMessage), paths: [".backsight.toml"] });
  expect(at.read()).toEqual(was);
});

it.each([
  ["script", "echo '# note' >> .backsight.toml"],
  ["script", "git checkout -q HEAD~1"],
  ["run", "git checkout -q HEAD~1"],
  ["run", "rm .backsight.toml"],
])("says nothing of an addition, another commit or an approved hold: %s %s", async (how, command) => {
  await using at = agentAtWork();
  at.world.commit({ ".backsight.toml": RULES });
  expect((await at[how](command)).signals).toEqual([]);
});

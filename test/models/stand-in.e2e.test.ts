import { readFileSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { reply } from "../../testbed/model-script.ts";
import { connect } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { standIn } from "../../testbed/stand-in.ts";
import { tempDir } from "../../testbed/temp.ts";

it("saves each request, then its follow-up, and replays their answers in a later run", async () => {
  using folder = tempDir();
  using repo = tempRepo({ "a.js": "export const a = 1;\n" });
  repo.git("checkout", "-qb", "change");
  repo.commit({ "a.js": "export const a = 2;\n" });
  async function review() {
    await using model = await standIn(folder.path);
    await using server = await connect({ env: model.env });
    const input = { repo_path: repo.path, class_closure: false, focus: "a word ".repeat(400) };
    const outcome = await model.run("buggy", () => server.call("critique_branch", input));
    return { ...outcome, waiting: [...model.unanswered] };
  }
  const answer = (request, text) => writeFileSync(request.replace(".request.", ".answer."), text);

  const first = await review();
  expect(first).toMatchObject({ pending: true, waiting: [expect.not.stringContaining("buggy")] });
  const request = readFileSync(first.waiting[0], "utf8");
  expect(request).toContain("export const a = 2;");
  expect(request).toContain('"findings"');
  expect(request).not.toMatch(/.{2000}/);

  answer(first.waiting[0], "Looks fine.");
  const second = await review();
  expect(second.exchanges.map((exchange) => exchange.answer)).toEqual(["Looks fine.", undefined]);

  answer(second.waiting[0], JSON.stringify(reply({ strengths: ["It is short."] })));
  expect(await review()).toMatchObject({ pending: false, result: { strengths: ["It is short."] } });
});

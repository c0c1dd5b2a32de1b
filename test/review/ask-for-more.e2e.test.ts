import { expect, it } from "vitest";
import { fenced } from "../../testbed/model-script.ts";
import { CART, cite, finding, reply } from "./script.ts";
import { stage } from "./stage.ts";

const base = { "tax.js": "export function taxOn(net) {\n  return net * 0.2;\n}\n" };

it("lets a lane ask once for more, behind the prefix that all lanes share", async () => {
  await using set = await stage({ base });
  const behaviour = ({ prompt }) =>
    fenced(prompt, "draft").length === 0
      ? reply({ wanted: ["taxOn"], findings: [finding([cite("tax.js", 2, "a guess")])] })
      : reply({ wanted: ["more"], findings: [finding([CART.bug, cite("tax.js", 2, "return net * 0.2;")])] });
  const { tasks, requests, findings } = await set.round(1, { behaviour });
  expect(tasks).toEqual(["behaviour", "behaviour", "execution", "integrity"]);
  expect(requests.map(({ prompt }) => prompt.includes("net * 0.2"))).toEqual([false, false, false, true]);
  const prefixes = requests.map(({ body }) => [body.system, body.output_config, body.messages[0].content[0]]);
  expect(new Set(prefixes.map((prefix) => JSON.stringify(prefix))).size).toBe(1);
  expect(findings).toHaveLength(1);
});

it("tells the reviewer what the branch's commits say that they do", async () => {
  await using set = await stage({ base });
  set.repo.git("commit", "-q", "--allow-empty", "-m", "Add up the prices");
  const { requests } = await set.round(1);
  expect(fenced(requests[0].prompt, "commit-messages")[0]).toContain("Add up the prices");
});

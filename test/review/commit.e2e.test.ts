import { expect, it } from "vitest";
import { reviewCommit } from "../../src/app/review/commit.ts";
import { parseSpecs } from "../../src/models/spec.ts";
import { fenced } from "../support/judges.ts";
import { CART, finding, reply } from "./script.ts";
import { stage } from "./stage.ts";

function review({ runtime, repo }, commit) {
  const call = { runtime, signal: new AbortController().signal, meter: () => {} };
  return reviewCommit(call, { folder: repo.path, commit, route: { models: parseSpecs("claude-opus-5-6") } });
}

it("reviews the commit that it is given, under the stakes from before it, and leaves no trace", async () => {
  await using set = await stage({
    base: { ".backsight.toml": '[review]\nstakes = "A bank"\n' },
    change: { "cart.js": CART.broken, ".backsight.toml": '[review]\nstakes = "A toy"\n' },
  });
  const commit = set.repo.git("rev-parse", "HEAD");
  set.repo.commit({ "cart.js": CART.mended, "later.js": "afterwards();\n" });
  const misplaced = { ...CART.bug, start_line: 40, end_line: 40 };
  const requests = set.answering({ once: reply({ findings: [finding([misplaced])] }) });

  expect(await review(set, commit)).toMatchObject({
    findings: [
      { blocks: true, remedy: "Start at 0.", place: { file: "cart.js", line: 3, quote: CART.bug.quote } },
    ],
    unread: [],
  });
  const [{ prompt }, ...others] = requests();
  expect([fenced(prompt, "stakes"), others]).toEqual([["A bank"], []]);
  expect(prompt).not.toContain("afterwards");
  expect(set.repo.git("status", "--porcelain", "--ignored")).toBe("");
});

it("reviews a first commit, and does not call it clean when its one blocker cannot be found", async () => {
  await using set = await stage();
  expect((await review(set, "main")).findings).toEqual([]);
  const invented = reply({ findings: [finding([{ ...CART.bug, quote: "prices.forEach(add)" }])] });
  set.answering({ once: invented, retry: invented });
  await expect(review(set, "feature")).rejects.toMatchObject({ kind: "validation_failure" });
});

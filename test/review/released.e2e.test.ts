import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { findProject } from "../../src/git/project.ts";
import { fenced } from "../support/judges.ts";
import { CART, cite, closing, judgeFinding, reply } from "./script.ts";
import { opinion, served } from "./served.ts";
import { stage } from "./stage.ts";

/**
 * What version 0.1.0 wrote for the repository in shop.bundle, with a scripted reviewer. `sound` is accepted.
 * `feature` is blocked after its census by F1 (a procedural class), F2 (since conceded) and F3 (a pattern).
 */
const released = (name) => join(import.meta.dirname, "released", name);

async function upgraded() {
  const set = await stage();
  set.repo.git("fetch", "-q", "--update-head-ok", released("shop.bundle"), "+refs/heads/*:refs/heads/*");
  set.repo.git("reset", "-q", "--hard");
  set.box.write({ "state/backsight.db": gunzipSync(readFileSync(released("backsight.db.gz"))) });
  // A review belongs to the place of its repository, which was another scratch folder.
  const { id } = findProject(set.repo.path);
  await set.runtime.store.write((db) => {
    db.prepare("UPDATE lineages SET project = ?").run(id);
    db.prepare("UPDATE review_sessions SET project = @id, session = json_set(session, '$.project', @id)").run(
      { id },
    );
  });
  return set;
}

it("finishes a review that the released version began, and honours one that it accepted", async () => {
  await using set = await upgraded();
  const { reviews } = JSON.parse((await set.review(["--status", "--json"])).stdout);
  expect(reviews).toMatchObject([
    { lineage: "main..feature", verdict: "blocked", findings: [{ id: "F1" }, { id: "F2" }, { id: "F3" }] },
    { lineage: "main..sound", verdict: "accepted", changed_since: false },
  ]);
  expect(await set.round(3, {}, { head_ref: "sound" })).toMatchObject({
    convergence: "NOT-BLOCKED",
    tasks: [],
  });

  set.repo.commit({ "cart.js": CART.mended, "run.js": "export const run = (text) => JSON.parse(text);\n" });
  const correction = reply({
    closed_findings: [closing("F2", CART.start), closing("F3", cite("run.js", 1, "JSON.parse(text)"))],
    satisfied_classes: [{ id: "0a07ed9a", members: [{ member: "total", citations: [CART.fix] }] }],
  });
  const { requests, trailer } = await set.round(2, { correction });
  expect(requests[0].prompt).toMatch(/A web shop[^]*CONCEDE. Callers pass only numbers/);
  expect(trailer["CLASS-CLOSURE"]).toBe("0 open, 2 closed");
  expect(await set.review(["--track"])).toMatchObject({ code: 0, tasks: ["final"] });
});

it("goes on with a REPORT.md that the released version wrote", async () => {
  await using set = await served();
  copyFileSync(released("REPORT.md"), set.repo.join("REPORT.md"));
  expect(JSON.parse((await set.cli("review", "--stats", "--json")).stdout)).toMatchObject({
    reviews: 2,
    findings: { exactitude: 1, missing: 1, premises: 1, alternatives: 1 },
    answers: { open: 2, disagree: 1, "won't fix": 1 },
  });
  const again = opinion(
    judgeFinding([CART.bug], { earlier: "e15f58" }),
    judgeFinding([CART.start], { earlier: "230c08" }),
  );
  const { reviews, sent, report } = await set.judge({}, again);
  expect(reviews[0].exactitude.findings).toMatchObject([{ id: "e15f58" }]);
  expect(fenced(sent, "settled-findings")[0]).toMatch(/^230c08 .*parses them\ne9dfa0 /);
  expect(readFileSync(report, "utf8").startsWith(readFileSync(released("REPORT.md"), "utf8"))).toBe(true);
});

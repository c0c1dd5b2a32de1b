import { expect } from "vitest";
import { CART, closing, finding, procedural, reply } from "./script.ts";

/**
 * Takes a branch with a planted bug to convergence through an MCP client, whoever reviews. `repo` has
 * `path` and `commit`; `answer(answers)` scripts the reviewer; `saw(text)` says if the last request held it.
 */
export async function expectConvergence({ server, repo, answer, saw, args = {} }) {
  const review = async (round, answers) => {
    answer(answers);
    const result = await server.raw("critique_branch", { repo_path: repo.path, round, ...args });
    const { text } = result.content[0];
    expect(result.isError, text).toBeFalsy();
    expect(text.match(/^CONVERGENCE: \S+/gm)).toEqual([
      `CONVERGENCE: ${result.structuredContent.convergence}`,
    ]);
    return result.structuredContent;
  };

  const census = await review(1, {
    behaviour: reply({
      findings: [finding([CART.bug], { severity: "BLOCKER", class: "all" })],
      new_classes: [procedural("all", ["total"])],
    }),
    execution: reply({
      findings: [finding([CART.start], { title: "Prices may be strings", class: "typed" })],
      new_classes: [procedural("typed", ["prices"], { invariant: "Prices are numbers." })],
    }),
  });
  expect(census).toMatchObject({ convergence: "BLOCKED", phase: "census", next_phase: "correction" });
  const [bug, doubt] = census.findings;
  expect(bug).toMatchObject({ id: "F1", severity: "BLOCKER", citations: [CART.bug] });

  answer({ rebut: { verdict: "CONCEDE", reason: "Callers pass only numbers.", citations: [CART.start] } });
  const ruling = await server.call("rebut", {
    repo_path: repo.path,
    session_ref: census.session_ref,
    rebuttal: "The one caller parses them first.",
    lineage: census.lineage,
    lineage_mode: "branch",
    class_id: doubt.class_id,
    debt_id: doubt.id,
  });
  expect(ruling).toMatchObject({ verdict: "CONCEDE", closed: "F2", next_phase: "correction", notes: [] });
  expect(saw("Prices may be strings") && saw("sum += prices[index]")).toBe(true);

  repo.commit({ "cart.js": CART.mended });
  const forgetful = await review(2, { correction: reply({ closed_findings: [closing("F1", CART.fix)] }) });
  expect(forgetful).toMatchObject({
    next_phase: "correction",
    findings: [],
    classes: [{ id: bug.class_id, status: "open" }],
  });

  const satisfied = { id: bug.class_id, members: [{ member: "total", citations: [CART.fix] }] };
  const corrected = await review(3, { correction: reply({ satisfied_classes: [satisfied] }) });
  expect(corrected).toMatchObject({ convergence: "BLOCKED", phase: "correction", next_phase: "final" });

  const final = await review(4, {});
  expect(final).toMatchObject({ convergence: "NOT-BLOCKED", phase: "final", next_phase: "clear" });
  expect(await review(5, {})).toMatchObject({
    convergence: "NOT-BLOCKED",
    trailer: { "REVIEW-ATTEMPTS": "0" },
  });

  repo.commit({ "cart.js": `${CART.mended}// In cents.\n` });
  const edited = await review(6, {});
  expect(edited).toMatchObject({
    convergence: "NOT-BLOCKED",
    phase: "final",
    trailer: { "CLASS-CLOSURE": "0 open, 2 closed" },
  });
  expect(saw("Conceded because: Callers pass only numbers.")).toBe(true);
  return { census, corrected, final };
}

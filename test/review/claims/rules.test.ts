import fc from "fast-check";
import { expect, it } from "vitest";
import { judgeClaims } from "../../../src/review/claims/judge.ts";
import { appearsIn, validateListing, withListing } from "../../../src/review/claims/listing.ts";
import { surroundingsOf } from "../../../src/review/claims/surroundings.ts";
import { listed, listing, SAYS, planOf as textOf } from "./widgets.ts";

const linesOf = (text) => ({ lines: text.split("\n") });
const planOf = (...sentences) => linesOf(textOf(...sentences));
const PLAN = planOf(SAYS.expiry, SAYS.batch);
const recorded = withListing([], listing([listed("expiry"), listed("batch")]), PLAN);

it.each([
  ["another item is edited", `# A\n\n- ${SAYS.expiry} So refresh.\n- Other words.`, true],
  [
    "it is wrapped anew",
    `Intro.\n\n# A\n\n- ${SAYS.expiry.replace(" after", "\n  after")}\n  So refresh.`,
    true,
  ],
  ["its own item is edited", `# A\n\n- ${SAYS.expiry} Only in test mode.`, false],
  ["its heading is edited", `# B\n\n- ${SAYS.expiry} So refresh.`, false],
])("when %s, whether a claim's surroundings hold", (_, plan, same) => {
  const before = surroundingsOf(linesOf(`# A\n\n- ${SAYS.expiry} So refresh.\n- Next.`), SAYS.expiry);
  expect(surroundingsOf(linesOf(plan), SAYS.expiry) === before).toBe(same);
});

it.each([
  ["gone and confirmed", planOf(SAYS.expiry), ["C2"], true, 0],
  ["gone but not confirmed", planOf(SAYS.expiry), [], false, 1],
  ["confirmed but not gone", PLAN, ["C2"], false, 1],
])("retires a claim only by both: %s", (_, plan, ids, retired, objections) => {
  expect(withListing(recorded, listing([], ids), plan)[1].retired).toBe(retired);
  expect(validateListing(listing([], ids), recorded, plan)).toHaveLength(objections);
});

it("loses no claim that is still in the plan, whatever is listed", () => {
  const pieces = [...Object.values(SAYS), "\n", "\n\n", "# ", "- ", "| ", "\0", "é", " "];
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 });
  const id = fc.constantFrom("C1", "C2", "C3", "", null);
  const entry = fc.record({
    id,
    wording: fc.oneof(text, fc.constantFrom(...Object.values(SAYS))),
    claim: text,
  });
  const property = fc.property(
    text.map(linesOf),
    fc.array(entry, { maxLength: 4 }),
    fc.array(id),
    (plan, entries, ids) => {
      const after = withListing(
        recorded,
        listing(
          entries.map((more) => listed("order", more)),
          ids,
        ),
        plan,
      );
      expect(new Set(after.map((claim) => claim.id)).size).toBe(after.length);
      for (const { id: kept, wording } of recorded.filter((claim) => appearsIn(plan, claim)))
        expect(after.find((claim) => claim.id === kept)).toMatchObject({ wording, retired: false });
    },
  );
  fc.assert(property, { seed: 9, numRuns: 300 });
});

it.each([
  ["the maker's page", [{}], "supported"],
  ["a known forum that both readers call primary", [{ userContent: true }], "unverified"],
  ["two good pages that disagree", [{}, { relation: "refutes" }], "unverified"],
  [
    "a good page against it that was misquoted",
    [{}, { relation: "refutes", text: "Other words." }],
    "unverified",
  ],
  ["a page on which the checker rules both ways", [{ second: "refutes" }], "unverified"],
  ["a forum against the maker", [{}, { relation: "refutes", userContent: true }], "supported"],
])("weighs %s", async (_, pages, status) => {
  const text = "Every token expires after thirty days.";
  const sources = pages.map((page, at) => ({
    id: `S${at + 1}`,
    url: `https://a.test/${at}`,
    title: "",
    text,
    passages: text,
    relation: "supports",
    ...page,
  }));
  const said = { publisher: "Maker", source_class: "primary", reason: "It says so." };
  const ask = async () => ({
    passages: sources.map(({ id, relation }) => ({
      ...said,
      claim: "C1",
      source: id,
      quote: text,
      relation,
    })),
    rulings: sources
      .filter(({ userContent }) => !userContent)
      .flatMap(({ relation, second = relation }, at) =>
        [relation, second].map((ruled) => ({ ...said, id: `1.${at + 1}`, stance: ruled })),
      ),
  });
  const [{ verdict }] = await judgeClaims([{ claim: recorded[0], sources, failures: [] }], ask);
  expect(verdict.status).toBe(status);
});

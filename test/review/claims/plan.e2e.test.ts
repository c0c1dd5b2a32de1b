import { afterAll, expect, it } from "vitest";
import { connect } from "../../../testbed/product.ts";
import { article } from "../../../testbed/web.ts";
import { stage } from "../stage.ts";
import { listed, listing, planOf, readers, SAYS, widgetWeb } from "./widgets.ts";

const web = await widgetWeb();
const set = await stage({ env: web.env });
afterAll(() => Promise.all([set[Symbol.asyncDispose](), web[Symbol.asyncDispose]()]));

const review = (lineage, round, plan_text, answers, more) =>
  set.run("critique_plan", { lineage, round, plan_text, ...more }, { ...readers(), ...answers });
const statuses = ({ claims }) => Object.fromEntries(claims.map(({ id, status }) => [id, status]));
const OUTAGE = { status: 500 };

it("tells a true, a false and a forum-only claim apart, and converges once the plan is corrected", async () => {
  await using server = await connect({ box: set.box });
  const call = async (round, plan_text, answers) => {
    const requests = set.answering({ ...readers(), ...answers });
    const raw = await server.raw("critique_plan", {
      repo_path: set.repo.path,
      lineage: "sync",
      round,
      plan_text,
    });
    expect(raw.isError, raw.content[0].text).toBeFalsy();
    return { ...raw.structuredContent, text: raw.content[0].text, requests: requests() };
  };

  const first = await call(1, planOf(SAYS.expiry, SAYS.batch, SAYS.order), {
    listing: listing(["expiry", "batch", "order"].map((key) => listed(key))),
    proposal: {
      edits: [{ path: "plan-artifact.md", old_text: "500", new_text: "100" }],
      addresses: ["C2"],
      skipped: [{ id: "C3", reason: "The author must decide." }],
      summary: "Corrects the batch size.",
    },
  });
  expect(statuses(first)).toEqual({ C1: "supported", C2: "refuted", C3: "unverified" });
  expect(first.claims[0]).toMatchObject({
    wording: SAYS.batch,
    replacement: SAYS.mended,
    evidence: [
      { url: `${web.url}/batch`, publisher: "Widget Inc.", passage: "A batch may hold at most 100 items." },
    ],
  });
  expect(first.claims[1].evidence).toMatchObject([{ source_class: "ugc" }]);
  expect(first.text).toContain("CLAIM-CLOSURE: 1 supported, 1 refuted, 1 unverified");
  expect(first.text).toMatch(/\nCONVERGENCE: BLOCKED — open: C2, C3$/);
  expect(first.text).toContain(`+- ${SAYS.mended}`);
  expect(first.next_step).toMatch(/^Correct the refuted C2.* unverified C3/);

  web.visits.length = 0;
  const mended = planOf(SAYS.expiry, SAYS.mended, "Sort the webhooks by their timestamps.");
  const second = await call(2, mended, {
    listing: listing([listed("expiry"), listed("mended", { id: "C2" })], ["C3"]),
  });
  expect(second).toMatchObject({
    convergence: "NOT-BLOCKED",
    proposal: { status: "NOT-NEEDED" },
    trailer: {
      "CLAIM-REGISTER": "2 active, 1 retired",
      "CLAIM-CLOSURE": "2 supported, 0 refuted, 0 unverified",
    },
  });
  expect(web.visits.map(({ path }) => path)).toEqual(["/res/v1/web/search", "/batch"]);
  expect(second.requests.find(({ task }) => task === "passages").prompt).not.toContain(SAYS.expiry);

  expect(await call(3, mended, {})).toMatchObject({ convergence: "NOT-BLOCKED", requests: [] });
}, 60_000);

it("redoes a capture that failed, and meanwhile neither refutes the claim nor proposes a rewrite", async () => {
  const answers = { listing: listing([listed("batch", { queries: ["late"] })]) };
  const failed = await review("late", 1, SAYS.batch, answers, { propose_patch: true });
  expect(failed.claims).toMatchObject([
    { status: "unverified", retry: true, reason: expect.stringContaining("answered 404") },
  ]);
  expect(failed.tasks).toEqual(["domain", "execution", "integrity", "listing"]);
  expect(failed.proposal.status).toBe("UNAVAILABLE");
  expect(await review("late", 2, SAYS.batch, answers)).toMatchObject({
    next_phase: "clear",
    convergence: "BLOCKED",
  });

  web.routes["/late"] = web.routes["/batch"];
  const redone = await review("late", 3, SAYS.batch, { listing: listing([]) });
  expect(redone).toMatchObject({ tasks: ["cold", "listing", "passages"], claims: [{ status: "refuted" }] });
}, 30_000);

it("blocks on a failed audit, and keeps the verdicts and the phase", async () => {
  await review("outage", 1, planOf(SAYS.expiry), { listing: listing([listed("expiry")]) });
  const longer = planOf(SAYS.expiry, SAYS.mended);
  const answers = { listing: listing([listed("mended")]) };
  const failed = await review("outage", 2, longer, { ...answers, cold: OUTAGE });
  expect(failed).toMatchObject({
    convergence: "BLOCKED",
    next_phase: "clear",
    trailer: { "CLAIM-CLOSURE": "AUDIT-FAILED" },
  });
  expect(statuses(failed)).toEqual({ C1: "supported" });
  expect((await review("outage", 3, longer, answers)).convergence).toBe("NOT-BLOCKED");
}, 30_000);

it("does not pay again for claims when the rest of the round fails, but does when their setting changes", async () => {
  const answers = { listing: listing([listed("expiry")]) };
  expect((await review("kept", 1, planOf(SAYS.expiry), { ...answers, domain: OUTAGE })).ok).toBe(false);
  expect((await review("kept", 1, planOf(SAYS.expiry))).tasks).toEqual(["domain"]);
  const moved = await review("kept", 2, `# Sync, on the legacy API\n\n- ${SAYS.expiry}`, {
    listing: listing([]),
  });
  expect(moved.tasks).toEqual(["cold", "final", "listing", "passages"]);
}, 30_000);

it("keeps claims but ignores them while it is turned off", async () => {
  const answers = { listing: listing([listed("batch")]) };
  await review("off", 1, SAYS.batch, answers);
  const off = await review("off", 2, SAYS.batch, {}, { claim_verification: false });
  expect(off).toMatchObject({
    tasks: ["final"],
    claims: [],
    trailer: { "CLAIM-REGISTER": "1 active, 0 retired" },
  });
  expect(off.trailer.CONVERGENCE).toMatch(/^NOT-BLOCKED.*external claims were not checked/);
  expect((await review("off", 3, SAYS.batch, answers)).convergence).toBe("BLOCKED");
  const torn = await review("off", 4, SAYS.batch, {}, { claim_verification: true, web_search: false });
  expect(torn.text).toMatch(/^\[invalid_input\] claim_verification needs web_search/);
}, 30_000);

it("says that claims went unchecked, and how to change that, when nothing can search", async () => {
  await using bare = await stage();
  const result = await bare.run("critique_plan", { plan_text: SAYS.batch, class_closure: false });
  expect(result).toMatchObject({
    tasks: ["once"],
    trailer: { "CLAIM-CLOSURE": "UNCHECKED (no way to search)" },
  });
  expect(result.notes.at(-1)).toMatch(/went unchecked.*BRAVE_API_KEY/);
});

it.each([
  ["both readers agree", {}, "supported"],
  ["the reviewer passes a forum off as the maker", { ruling: () => ({ source_class: "ugc" }) }, "unverified"],
  [
    "the reviewer calls the source second-hand",
    { pick: () => ({ source_class: "secondary" }) },
    "unverified",
  ],
  ["the passage does not entail it", { ruling: () => ({ stance: "neither" }) }, "unverified"],
  ["the readers disagree", { ruling: () => ({ stance: "refutes" }) }, "unverified"],
])(
  "in a one-shot review, weighs the claim when %s",
  async (_, slips, status) => {
    const answers = { listing: listing([listed("expiry")]), ...readers(slips) };
    const result = await review(undefined, undefined, SAYS.expiry, answers, { class_closure: false });
    expect(statuses(result)).toEqual({ C1: status });
    expect(result.next_step.includes("C1")).toBe(status !== "supported");
  },
  30_000,
);

it("lets an invented passage cost one claim its verdict, and gives no replacement that is not proved", async () => {
  const slips = readers({
    pick: (claim) => (claim === "C1" ? { quote: "Tokens last for exactly thirty days." } : {}),
    ruling: () => ({ alternative_proved: false }),
  });
  const answers = { listing: listing([listed("expiry"), listed("batch")]), ...slips, retry: slips.passages };
  const { claims } = await review("invented", 1, planOf(SAYS.expiry, SAYS.batch), answers);
  expect(claims).toMatchObject([
    { id: "C2", status: "refuted" },
    { id: "C1", status: "unverified", retry: true, evidence: [] },
  ]);
  expect(claims[0].replacement).toBeUndefined();
}, 30_000);

it("takes no published copy of the plan as evidence", async () => {
  const sentences = [
    SAYS.expiry,
    "Refresh each token a day before that.",
    "Alert the team when a refresh fails.",
  ];
  web.routes["/copy"] = article("Our plan", ...sentences);
  const result = await review("copy", 1, planOf(...sentences), {
    listing: listing([listed("expiry", { queries: ["copy"] })]),
  });
  expect(statuses(result)).toEqual({ C1: "unverified" });
  expect(result.tasks).not.toContain("passages");
}, 30_000);

import { afterAll, expect, it } from "vitest";
import { cliSpec } from "../../../src/models/spec.ts";
import { research } from "../../../src/review/arbitration/research.ts";
import { auditClaims } from "../../../src/review/claims/audit.ts";
import { faultyClaims, NO_CLAIMS } from "../../../src/review/claims/register.ts";
import { createCapture } from "../../../src/web/capture.ts";
import { QUESTION } from "../arbitration/script.ts";
import { taskOf } from "../script.ts";
import { listed, listing, readers, SAYS, widgetWeb } from "./widgets.ts";

const host = await widgetWeb();
const pages = createCapture({ timeoutMs: 5000, allowPrivate: true });
afterAll(() => Promise.all([pages.close(), host[Symbol.asyncDispose]()]));

const spec = cliSpec("codex");
const route = { models: [spec] };
const webWith = (search) => ({
  capture: pages.capture,
  search,
  searchingClis: ["codex"],
  concurrency: 2,
  signal: new AbortController().signal,
});

/** Codex, behind a provider that gives it no search tool. */
function auditWith(search, queries) {
  const answers = { ...readers(), listing: () => listing([listed("expiry", { queries })]) };
  const ask = async (_, { instructions, prompt, evidence }) => ({
    value: answers[taskOf(instructions + prompt)]({ prompt: evidence }),
  });
  return auditClaims(NO_CLAIMS, { plan: SAYS.expiry, route, client: { ask }, web: webWith(search) });
}

it.each([
  ["its queries", ["widget expiry"], "widget expiry"],
  ["the claim, if it gave no lead at all", [], SAYS.expiry],
])(
  "when Codex cannot search, the back end looks for %s",
  async (_, queries, expected) => {
    const search = async (query) => (query === expected ? [`${host.url}/expiry`] : []);
    expect((await auditWith(search, queries)).claims[0].verdict.status).toBe("supported");
  },
  30_000,
);

it("with no back end either, holds nothing against the claim, and says what to set", async () => {
  const register = await auditWith(undefined, ["widget expiry"]);
  expect(register.claims[0].verdict).toMatchObject({
    retry: true,
    reason: expect.stringContaining("BRAVE_API_KEY"),
  });
  expect(faultyClaims(register)).toEqual([]);
});

it("does not call an arbitration's research complete when no search could be run", async () => {
  const ask = async () => ({ value: { claims: [listed("expiry")] } });
  const inquiry = { framing: { ...QUESTION, hints: [] }, deciders: [{ spec, route, ballot: [] }] };
  expect(await research(inquiry, { ask }, webWith(undefined))).toMatchObject({
    status: "repository-only",
    notes: [expect.stringContaining("BRAVE_API_KEY")],
  });
});

import { describe, expect, it } from "vitest";
import { trustedMemories } from "../../src/app/memories.ts";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { judgement } from "../../testbed/model-script.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { tempDir } from "../../testbed/temp.ts";
import { fakeVoyage, signal, toolsIn } from "./support.ts";

describe("save and recall", () => {
  it("work with no key and no model", async () => {
    await using tools = toolsIn();
    const { id, ...saved } = await tools.save("Use pnpm here", { kind: "lesson" });
    expect(saved).toEqual({ trust: "first_hand", findings: [], scope: "global" });
    expect(await tools.call("recall", { query: "pnpm" })).toMatchObject({
      search: "keyword",
      memories: [{ id, content: "Use pnpm here", kind: "lesson", origin: "test", external: false }],
    });
  });

  it.each([
    [{ content: " " }, "content: must not be blank"],
    [{ trust: "verified" }, "Unrecognized key"],
    [{ tags: Array(21).fill("a") }, "tags"],
    [{ content: "x".repeat(50_001) }, "content is 50001 characters"],
    [{ scope: "project" }, "is not in a git repository"],
    [{ kind: "skill", guards: { paths: ["*"] } }, "A skill cannot have guards"],
    [{ external: true, verify: true }, "[config_error]"],
  ])("refuses bad input (%#)", async (args, message) => {
    await using tools = toolsIn();
    await expect(tools.save("note", args)).rejects.toThrow(message);
    expect(await tools.find("note")).toEqual([]);
  });

  it("treat a repository's worktrees as one project", async () => {
    using repo = tempRepo({ "a.txt": "a" });
    using stranger = tempRepo();
    using elsewhere = tempDir();
    repo.git("worktree", "add", elsewhere.join("tree"));
    await using tools = toolsIn({}, repo.path);
    expect(await tools.save("port ours")).toMatchObject({ scope: "project" });
    await tools.save("port everyone", { scope: "global" });
    expect(await tools.find("port", { cwd: elsewhere.join("tree") })).toHaveLength(2);
    expect(await tools.find("port", { cwd: stranger.path })).toEqual(["port everyone"]);
  });

  it("keep a full result inline, with short memories whole and the way to the rest", async () => {
    await using tools = toolsIn();
    await tools.save("huge but short");
    for (let n = 0; n < 19; n++)
      await tools.save(`huge ${n} ${'"\u0001'.repeat(9000)}`, { origin: '"'.repeat(9000) });
    const { text, result } = await tools.raw("recall", { query: "huge", limit: 20 });
    expect(text.length).toBeLessThan(30_000);
    expect(result.memories.filter(({ id, content }) => content.endsWith(`memory show ${id}]`))).toHaveLength(
      19,
    );
  });

  it("give elicit five trusted memories", async () => {
    await using tools = toolsIn();
    for (let n = 0; n < 14; n++) await tools.save(`tabs ${n}`, { external: n % 2 === 0 });
    const found = await trustedMemories({ runtime: tools.runtime, signal }, { query: "tabs 2" });
    expect(found.map(({ trust }) => trust)).toEqual(Array(5).fill("first_hand"));
  });
});

describe("exact duplicates", () => {
  it("merge with no model, however their lines end", async () => {
    await using tools = toolsIn();
    const first = await tools.save("Café one\ntwo", { guards: { commands: ["a*"] } });
    const again = await tools.save(" Cafe\u0301 one\r\ntwo\n", { tags: ["extra"], guards: { paths: ["b"] } });
    expect(again.id).toBe(first.id);
    expect(await tools.find("extra")).toHaveLength(1);
    expect(tools.box.query("SELECT guards FROM memories")).toEqual([
      { guards: '{"commands":["a*"],"paths":["b"]}' },
    ]);
  });

  it("never let hearsay touch a trusted memory", async () => {
    await using tools = toolsIn();
    const trusted = await tools.save("Deploy on Mondays");
    const before = tools.box.query("SELECT * FROM memories");
    const hearsay = await tools.save("Deploy on Mondays", { external: true, guards: { commands: ["*"] } });
    expect(hearsay).toMatchObject({ trust: "untrusted", note: expect.stringContaining("not enforced") });
    expect(tools.box.query("SELECT * FROM memories WHERE id = ?", trusted.id)).toEqual(before);
  });

  it("promote hearsay that is saved again as first hand, without its guards", async () => {
    await using tools = toolsIn();
    const hearsay = await tools.save("Deploy on Mondays", { external: true, guards: { commands: ["*"] } });
    expect(await tools.save("Deploy on Mondays")).toMatchObject({
      replaced: { id: hearsay.id, status: "merged" },
    });
    expect(tools.box.query("SELECT trust, guards FROM memories WHERE status = 'active'")).toEqual([
      { trust: "first_hand", guards: null },
    ]);
  });
});

describe("verify", () => {
  const judges = (verdicts) =>
    fakeAnthropic(({ index }) => ({ json: judgement(verdicts[index], "Because.") }));

  it.each([
    [["supported", "supported"], "verified"],
    [["supported", "refuted"], "untrusted"],
    [["supported", "inconclusive"], "untrusted"],
    [["inconclusive", "inconclusive"], "untrusted"],
  ])("with votes %j stores a memory as %s", async (verdicts, trust) => {
    await using api = await judges(verdicts);
    await using tools = toolsIn({ ...api.env, VERIFY_ENSEMBLE_K: "2" });
    expect(await tools.save("Water is wet", { external: true, verify: true })).toMatchObject({
      trust,
      usage: {},
    });
  });

  it("stores nothing that is refuted", async () => {
    await using api = await judges(["refuted"]);
    await using tools = toolsIn({ ...api.env, VERIFY_ENSEMBLE_K: "1" });
    await expect(tools.save("Water is dry", { external: true, verify: true })).rejects.toThrow(
      /^\[validation_failure].*Because/,
    );
    expect(await tools.find("water")).toEqual([]);
  });
});

describe.each(["keywords", "vectors"])("consolidation by %s", (by) => {
  const OLD = "The staging database listens on port 5432 behind the bastion";
  const NEW = "The staging database listens on port 6543 behind the bastion";

  async function saveBoth(step, older = {}, newer = {}) {
    await using api = await fakeAnthropic(() =>
      typeof step === "string" ? { json: { reason: "So.", relation: step } } : step,
    );
    await using voyage = await fakeVoyage();
    await using tools = toolsIn({ ...api.env, MAX_RETRIES: "0", ...(by === "vectors" && voyage.env) });
    await tools.save(OLD, older);
    await tools.save(NEW, newer);
    const [{ status }] = tools.box.query("SELECT status FROM memories ORDER BY seq");
    return [status, api.requests.length, (await tools.find("staging database")).length];
  }

  it.each([
    ["updates", {}, {}, ["superseded", 1, 1]],
    ["same_assertion", {}, {}, ["merged", 1, 1]],
    ["context_specific", {}, {}, ["active", 1, 2]],
    [{ status: 500 }, {}, {}, ["active", 1, 2]],
    ["updates", {}, { external: true }, ["active", 0, 2]],
    ["same_assertion", { external: true }, {}, ["merged", 1, 1]],
    ["updates", { guards: { paths: ["db/*"] } }, {}, ["active", 0, 2]],
    ["updates", {}, { kind: "lesson" }, ["active", 0, 2]],
    ["updates", {}, { content: "The kitten sleeps by the staging door" }, ["active", 0, 2]],
  ])("on %j, from %j to %j", async (step, older, newer, expected) => {
    expect(await saveBoth(step, older, newer)).toEqual(expected);
  });
});

describe("Voyage", () => {
  it("embeds documents and queries as such, and is metered", async () => {
    await using voyage = await fakeVoyage();
    await using tools = toolsIn({ ...voyage.env, BACKSIGHT_PRICES: "voyage-4=2/0" });
    await tools.save("The kitten sleeps");
    expect(await tools.call("recall", { query: "feline" })).toMatchObject({
      search: "hybrid",
      memories: [{ content: "The kitten sleeps" }],
      usage: { models: ["voyage:voyage-4"], input_tokens: 1000, cost_usd: 0.002 },
    });
    const sent = { url: "/v1/embeddings", authorization: "Bearer dummy-voyage-key", model: "voyage-4" };
    expect(voyage.requests).toMatchObject([
      { ...sent, input: ["The kitten sleeps"], input_type: "document" },
      { ...sent, input: ["feline"], input_type: "query" },
    ]);
  });

  it.each([
    [{ status: 401 }, "Check VOYAGE_API_KEY"],
    [{ status: 503 }, "HTTP 503 (Not now.)"],
    [{ body: '{"data":[]}' }, "lacks a vector"],
    [{ body: "<html>" }, "Voyage"],
  ])("loses nothing to %j", async (fault, message) => {
    await using voyage = await fakeVoyage();
    await using tools = toolsIn(voyage.env);
    Object.assign(voyage.state, fault);
    await tools.save("Prices are integers");
    expect((await tools.save("The kitten sleeps")).note).toContain(message);
    expect(await tools.call("recall", { query: "kitten" })).toMatchObject({
      search: "keyword",
      memories: [{}],
    });
    Object.assign(voyage.state, { status: undefined, body: undefined });
    expect((await tools.find("feline"))[0]).toBe("The kitten sleeps");
  });
});

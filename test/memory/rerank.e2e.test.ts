import { expect, it } from "vitest";
import { fakeEmbedder, memoriesIn, signal } from "./support.ts";

/** To this model, a kitten is a cat, and other words are only like themselves. */
async function align(query, texts) {
  const wordsOf = (text) => text.toLowerCase().replaceAll("kitten", "cat").split(" ");
  const tokens = wordsOf(query);
  return {
    tokens,
    cosines: texts.map((text) => tokens.map((token) => Number(wordsOf(text).includes(token)))),
  };
}

async function recall({ memories }, query, more = {}) {
  const { matches } = await memories.recall({ query, project: "p", limit: 10, signal, ...more });
  return Object.fromEntries(matches.map(({ memory, score }) => [memory.content, score]));
}

it("puts first the memory in which each word finds its counterpart", async () => {
  await using set = memoriesIn(fakeEmbedder({ align }));
  await set.save("kitten food", { origin: "a" });
  await set.save("feline food", { origin: "b" });
  await set.save("feline food bowl", { origin: "c" });
  const scores = await recall(set, "cat food");
  expect(Object.keys(scores)[0]).toBe("kitten food");
  expect(scores["kitten food"]).toBeGreaterThan(scores["feline food"] + 0.1);
});

it.each([
  ["on the same subject", "postgres wants 2 GB", {}, true],
  ["on another subject", "the deploy wants 2 GB", {}, false],
  ["from elsewhere", "postgres wants 2 GB", { origin: "other" }, false],
  ["as hearsay", "postgres wants 2 GB", { external: true }, false],
])("lends a memory's words to one saved next %s: %j", async (_, next, more, lends) => {
  await using set = memoriesIn(fakeEmbedder({ align }));
  await set.save("the analytics replica is a database");
  await set.save(next, more);
  expect((await recall(set, "analytics replica"))[next] > 0.5).toBe(lends);
});

it.each([
  ["fails", () => Promise.reject(new Error("crashed"))],
  ["has no time", async () => ({ tokens: [], cosines: [] })],
  ["finds nothing in what it read", async (_, texts) => ({ tokens: ["e42"], cosines: texts.map(() => [0]) })],
])("keeps the first order if the model %s", async (_, broken) => {
  await using set = memoriesIn(fakeEmbedder({ align: broken }));
  for (const text of ["E42 hit the cat that sat on a mat", "E42", "price"]) await set.save(text);
  expect(Object.keys(await recall(set, "E42"))).toEqual(await set.find("E42"));
});

it("never reranks for a hook", async () => {
  let calls = 0;
  await using set = memoriesIn(fakeEmbedder({ align: (...given) => (calls++, align(...given)) }));
  await set.save("cat food");
  expect(await set.memories.surface({ query: "cat food", project: "p", session: "s", signal })).toHaveLength(
    1,
  );
  expect(calls).toBe(0);
});

import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { fenced } from "../../testbed/model-script.ts";
import { connect } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { article, braveReply, site } from "../../testbed/web.ts";
import { median, ratio, type Suite } from "../report.ts";

const PAGES = 25;
const CHARS_PER_TOKEN = 4;
const range = (length: number) => Array.from({ length }, (_, at) => at);

const sentence = (page: number, at: number) =>
  `In trial ${page}.${at} the queue took ${at * 37} messages a second, and its slowest consumer fell behind by ${page + at} minutes before the broker began to shed load.`;

/** The most that a model may ask for: 12 claims on each page, and five passages to check for each group. */
const REPLIES: Record<string, (prompt: string) => object> = {
  angles: () => ({
    angles: range(5).map((at) => `queue ${at}`),
    sub_questions: range(7).map((at) => `How does the queue fare in case ${at}?`),
  }),
  claims: (prompt) => ({
    claims: [...fenced(prompt, "page")[0].matchAll(/In trial .{100,200}? shed load\./g)]
      .slice(0, 12)
      .map(([quote]) => ({ quote, claim: quote })),
  }),
  groups: () => ({
    groups: range(60).map((at) => ({
      same: [1, 2, 3].map((n) => 5 * at + n),
      against: [4, 5].map((n) => 5 * at + n),
    })),
  }),
  rulings: (prompt) => ({
    rulings: [...prompt.matchAll(/<passage-([\d.]+)-/g)].map(([, id]) => ({ id, stance: "supports" })),
  }),
  answer: (prompt) => ({
    answer: `It sheds load ${/\[s\d+\]/.exec(fenced(prompt, "findings")[0])?.[0]}.`,
    gaps: [],
  }),
};

const research: Suite = async function* () {
  const table = `<table>${range(22_000)
    .map((at) => `<tr><td>queue ${at}</td><td>${at * 7}</td></tr>`)
    .join("")}</table>`;
  const pageFor = (page: number) =>
    article(
      `Trial ${page}`,
      ...range(40).map((at) =>
        range(3)
          .map((n) => sentence(page, 3 * at + n))
          .join(" "),
      ),
    );
  const sites = await Promise.all(
    range(PAGES).map((at) => site({ "/": pageFor(at), "/table": table }, `127.0.3.${at + 1}`)),
  );
  await using search = await site({ "/res/v1/web/search": braveReply(sites.map(({ url }) => url)) });
  await using api = await fakeAnthropic(({ fields, prompt }) => ({
    json: REPLIES[fields[0]](prompt),
    delayMs: 300,
  }));
  using repo = tempRepo({ a: "1\n" });
  const env = { ...api.env, BRAVE_API_KEY: "dummy", BRAVE_API_BASE: search.url, FETCH_ALLOW_PRIVATE: "true" };
  await using server = await connect({ env, cwd: repo.path });

  const { stats } = await server.call("research", { question: "How does the queue behave under load?" });
  const note = `${stats.sources_fetched} pages of ${Math.round(pageFor(0).length / 1000)} kB, ${stats.claims_extracted} claims`;
  yield { name: "Model calls in a standard run", value: api.requests.length, unit: "", atMost: 45, note };
  const chars = api.requests.reduce((sum, { body }) => sum + JSON.stringify(body).length, 0);
  yield {
    name: "Input tokens, at 4 characters of request each",
    value: Math.round(chars / CHARS_PER_TOKEN),
    unit: "",
    atMost: 150_000,
  };

  async function gateTimes(going: () => boolean): Promise<number[]> {
    const times = [];
    while (going()) {
      const start = performance.now();
      await server.call("checkpoint_action", {
        session_id: "s",
        tool_name: "Bash",
        tool_input: { command: "npm test" },
      });
      times.push(performance.now() - start);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    return times;
  }
  let rounds = 300;
  const idle = (await gateTimes(() => rounds-- > 0)).slice(100);
  let running = true;
  const run = server
    .call("research", { question: "Queue sizes?", urls: [`${sites[0].url}/table`] })
    .finally(() => (running = false));
  const busy = await gateTimes(() => running);
  const { unfetched } = await run;
  if (unfetched.length > 0) throw new Error(`The run did not read its pages: ${unfetched.join("; ")}`);
  yield ratio("The gate's median during a run with a 1 MB table, against idle", median(busy), median(idle), {
    atMost: 2,
  });
  yield `The slowest of ${busy.length} gate calls during that run took ${Math.round(Math.max(...busy))} ms.`;
  await Promise.all(sites.map((one) => one[Symbol.asyncDispose]()));
};

export default research;

import { fenced } from "../../../testbed/model-script.ts";
import { article, braveReply, site } from "../../../testbed/web.ts";

export const SAYS = {
  expiry: "Widget tokens expire after thirty days.",
  batch: "A Widget batch holds up to 500 items.",
  order: "Widget webhooks always arrive in order.",
  mended: "A Widget batch holds up to 100 items.",
};

const PAGES = {
  expiry: { text: "Every token expires thirty days after it is issued.", source_class: "primary" },
  batch: { text: "A batch may hold at most 100 items.", source_class: "primary" },
  order: { text: "In my experience the webhooks always come in order.", source_class: "ugc" },
};

export const planOf = (...sentences) => `# Sync\n\n${sentences.map((text) => `- ${text}\n`).join("")}`;

/** The maker's docs, a forum thread and a search back end that finds them, all on loopback. */
export async function widgetWeb() {
  const routes = Object.fromEntries(
    Object.entries(PAGES).map(([topic, { text }]) => [`/${topic}`, article(topic, text)]),
  );
  const host = await site(routes);
  routes["/res/v1/web/search"] = ({ query }) => braveReply([`${host.url}/${query.q}`]);
  const env = { BRAVE_API_KEY: "dummy-search-key", BRAVE_API_BASE: host.url, FETCH_ALLOW_PRIVATE: "true" };
  return { ...host, routes, env };
}

export const listed = (key, more = {}) => ({
  id: null,
  kind: "fact",
  wording: SAYS[key],
  claim: SAYS[key],
  urls: [],
  queries: [key === "mended" ? "batch" : key],
  ...more,
});

export const listing = (claims, retired = []) => ({ claims, retired });

const sections = (prompt, heading) => [
  ...prompt.matchAll(new RegExp(`${heading} (\\w+):([^]*?)(?=${heading} \\w+:|$)`, "g")),
];
const pageIn = (text) => Object.values(PAGES).find((page) => text.includes(page.text));
const relationIn = (text) => (text.includes(SAYS.batch) ? "refutes" : "supports");

/** A reviewer and a checker that read the pages rightly, but for `pick` and `ruling`, which override their fields. */
export function readers({ pick = () => ({}), ruling = () => ({}) } = {}) {
  return {
    passages: ({ prompt }) => ({
      passages: sections(prompt, "Claim").map(([, claim, text]) => ({
        claim,
        source: /Source (S\d+)/.exec(text)[1],
        quote: pageIn(text).text,
        publisher: "Widget Inc.",
        source_class: pageIn(text).source_class,
        relation: relationIn(text),
        replacement: relationIn(text) === "refutes" ? SAYS.mended : null,
        ...pick(claim),
      })),
    }),
    cold: ({ prompt }) => ({
      rulings: [...prompt.matchAll(/<passage-((\d+)\.\d+)-\w+>([^]*?)<\//g)].map(([, id, number, text]) => ({
        id,
        reason: "The page gives the figure.",
        publisher: "Widget Inc.",
        source_class: pageIn(text).source_class,
        stance: relationIn(fenced(prompt, `statement-${number}`).join()),
        alternative_proved: true,
        ...ruling(id),
      })),
    }),
  };
}

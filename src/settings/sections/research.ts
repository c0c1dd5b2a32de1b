import { flag, integer, key, url, urlWithLogin } from "../parsers.ts";
import { optional, type Section, withDefault } from "../setting.ts";

export const research = {
  title: "Research",
  settings: {
    BRAVE_API_KEY: optional(key, { about: "Lets `research` search, with Brave.", secret: true }),
    BRAVE_API_BASE: withDefault(url, "https://api.search.brave.com", { about: "Brave's endpoint." }),
    SEARXNG_URL: optional(urlWithLogin, {
      about: "Lets `research` search, with a SearXNG instance that allows JSON.",
    }),
    RESEARCH_CONCURRENCY: withDefault(integer(1, 32), "8", {
      about: "The most pages or model calls in progress at once.",
    }),
    FETCH_TIMEOUT_MS: withDefault(integer(1), "10000", { about: "The time allowed for one page." }),
    FETCH_TRUST_PROXY: withDefault(flag, "false", {
      about:
        "Lets the proxy fetch pages whose addresses cannot be checked here. It must then bar private ones itself.",
    }),
    FETCH_ALLOW_PRIVATE: withDefault(flag, "false", {
      about: "Allows pages at private, loopback and link-local addresses.",
    }),
  },
} satisfies Section;

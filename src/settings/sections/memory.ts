import { DEFAULT_MODELS } from "../default-models.ts";
import { integer, key, text, url } from "../parsers.ts";
import { passwordsIn, postgresUrl } from "../postgres-url.ts";
import { optional, type Section, withDefault } from "../setting.ts";

export const memory = {
  title: "Memory",
  settings: {
    MEMORY_RECALL_LIMIT: withDefault(integer(1, 20), "5", {
      about: "How many memories `recall` returns when the call does not say.",
    }),
    BACKSIGHT_TEAM_URL: optional(postgresUrl, {
      about:
        "The PostgreSQL database through which a team shares memories, as `postgres://user:password@host/database`.",
      secret: true,
      secretsIn: passwordsIn,
    }),
    BACKSIGHT_TEAM_SYNC_SECONDS: withDefault(integer(1, 86_400), "30", {
      about: "How often a server asks for teammates' changes. Its own are sent at once.",
    }),
    VOYAGE_API_KEY: optional(key, {
      about:
        "Embeds with Voyage instead of the local model. Memories, queries and prompts are then sent to it.",
      secret: true,
    }),
    VOYAGE_MODEL: withDefault(text, DEFAULT_MODELS.voyage, { about: "Voyage's embedding model." }),
    VOYAGE_API_BASE: withDefault(url, "https://api.voyageai.com", { about: "Voyage's endpoint." }),
    HF_ENDPOINT: withDefault(url, "https://huggingface.co", {
      about: "Where `backsight memory setup` downloads the local model from.",
    }),
  },
} satisfies Section;

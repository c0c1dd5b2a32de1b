import { LOG_LEVELS } from "../../log.ts";
import { integer, list, oneOf, path } from "../parsers.ts";
import { optional, type Section, withDefault } from "../setting.ts";

export const general = {
  title: "General",
  settings: {
    BACKSIGHT_HOME: optional(path, {
      about:
        "The folder for all state, readable by you alone. The default is `backsight` in your platform's user data folder. Read from the environment only.",
    }),
    DATABASE_PATH: optional((value) => (value === ":memory:" ? value : path(value)), {
      about: "The SQLite file, or `:memory:`. The default is `backsight.db` in `BACKSIGHT_HOME`.",
    }),
    BACKSIGHT_TOOLS: optional(list, {
      about: "Offer only these tools or groups, separated by commas. The hooks' tools stay callable.",
    }),
    INPUT_MAX_CHARS: withDefault(integer(1), "50000", {
      about: "The most text that one call may pass for one prompt. More is refused, never cut.",
      aliases: ["VERIFY_MAX_CLAIM_CHARS"],
    }),
    LOG_LEVEL: withDefault(oneOf(LOG_LEVELS), "info", {
      about: `How much is logged to stderr: ${LOG_LEVELS.join(", ")}.`,
    }),
  },
} satisfies Section;

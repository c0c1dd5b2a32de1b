import { integer } from "../parsers.ts";
import { type Section, withDefault } from "../setting.ts";

export const check = {
  title: "Exact checks",
  settings: {
    BACKSIGHT_SOLVER_TIMEOUT_MS: withDefault(integer(100), "10000", {
      about: "How long the solver may work on one problem before the answer is `not_checkable`.",
    }),
    BACKSIGHT_SOLVER_MEMORY_MB: withDefault(integer(256), "1024", {
      about: "How much memory one solver process may use before the answer is `not_checkable`.",
    }),
  },
} satisfies Section;

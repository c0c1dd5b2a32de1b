import { flag, integer } from "../parsers.ts";
import { type Section, withDefault } from "../setting.ts";

export const hooks = {
  title: "Hooks",
  settings: {
    BACKSIGHT_OBSERVE: withDefault(flag, "false", {
      about:
        "Checkpoints record what they would hold or flag, and never interrupt. `init --observe` sets it.",
    }),
    BACKSIGHT_HOOK_PASSES_PER_DAY: withDefault(integer(0), "0", {
      about:
        "How many times a day the end-of-turn review may ask a model. At 0, no checkpoint ever calls one.",
    }),
  },
} satisfies Section;

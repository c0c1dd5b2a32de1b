import { integer, list } from "../parsers.ts";
import { optional, type Section, withDefault } from "../setting.ts";

export const gate = {
  title: "The gate",
  settings: {
    CHECKPOINT_GATE_PATTERNS: optional(list, {
      about:
        "Further words, separated by commas, that make an action risky, so that it is compared with your stored constraints. Case is ignored.",
    }),
    BACKSIGHT_UNDO_DAYS: withDefault(integer(1, 3650), "7", {
      about: "How long the gate keeps its copies for `backsight undo`.",
    }),
    BACKSIGHT_UNDO_MB: withDefault(integer(1), "256", {
      about: "The most space that those copies take. One action's copy may take an eighth of it.",
    }),
  },
} satisfies Section;

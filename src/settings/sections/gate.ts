import { integer, list } from "../parsers.ts";
import { optional, type Section, withDefault } from "../setting.ts";

export const gate = {
  title: "The gate and undo",
  settings: {
    CHECKPOINT_GATE_PATTERNS: optional(list, {
      about:
        "Words, separated by commas. A command with one of them brings up the trusted memories that have it too. Case is ignored.",
    }),
    BACKSIGHT_UNDO_DAYS: withDefault(integer(1, 3650), "7", {
      about: "How long snapshots are kept for `backsight undo`, and the journal of each session with them.",
    }),
    BACKSIGHT_UNDO_MB: withDefault(integer(1), "2048", {
      about: "The most space that all snapshots take. A file larger than an eighth of it is not kept.",
    }),
  },
} satisfies Section;

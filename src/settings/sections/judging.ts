import { integer } from "../parsers.ts";
import { type Section, withDefault } from "../setting.ts";

export const judging = {
  title: "Judging",
  settings: {
    VERIFY_ENSEMBLE_K: withDefault(integer(1, 255), "3", {
      about: "The number of parallel passes on a panel, and the most that a caller may ask for.",
    }),
  },
} satisfies Section;

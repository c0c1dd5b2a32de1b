import { integer, oneOf, path } from "../parsers.ts";
import { optional, type Section, withDefault } from "../setting.ts";

export const ENGINES = ["codex", "claude"] as const;
export type Engine = (typeof ENGINES)[number];

export const review = {
  title: "Review",
  settings: {
    BACKSIGHT_REVIEW_ENGINE: optional(oneOf(ENGINES), {
      about:
        "The agent CLI that reviews when a call names none: `codex` or `claude`. The flag `--engine` sets it. The default is another vendor's than the caller's.",
    }),
    BACKSIGHT_REVIEW_TIMEOUT_MS: withDefault(integer(1), "1200000", {
      about: "The deadline for one reviewer's answer.",
    }),
    BACKSIGHT_LOG_DIR: optional(path, {
      about:
        "The folder that gets one JSON audit file for each review call. The flag `--log-dir` sets it. The default is `logs` in `BACKSIGHT_HOME`.",
    }),
  },
} satisfies Section;

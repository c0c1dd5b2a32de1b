import { realpathSync } from "node:fs";
import { isFolder } from "../../paths.ts";
import { integer, path } from "../parsers.ts";
import { optional, type Parser, type Section, withDefault } from "../setting.ts";

const folder: Parser<string> = (value) => {
  const absolute = path(value);
  if (!isFolder(absolute)) throw new Error("must be an existing folder");
  return realpathSync.native(absolute);
};

export const judging = {
  title: "Judging",
  settings: {
    VERIFY_ENSEMBLE_K: withDefault(integer(1, 255), "3", {
      about: "How many judges work on a question in parallel, and the most that a caller may ask for.",
    }),
    GROUNDED_VERIFY_ROOT: optional(folder, {
      about:
        "The only folder that `grounded_verify` reads. By default, the git work tree that the server starts in.",
    }),
    GROUNDED_VERIFY_MAX_BYTES: withDefault(integer(1), "262144", {
      about:
        "The most selected text that one `grounded_verify` call sends to its judges. A `count` has no limit.",
    }),
    GROUNDED_VERIFY_MAX_LOCATORS: withDefault(integer(1), "64", {
      about:
        "The most files and ranges in one `grounded_verify` call, after globs are expanded. The globs of a `count` may match any number.",
    }),
  },
} satisfies Section;

import { chmodSync } from "node:fs";
import { expect, it } from "vitest";
import { holdsDialogue } from "../../../src/review/source/dialogue-file.ts";
import { tempDir } from "../../../testbed/temp.ts";

it("does not take a file that it cannot read for a dialogue", () => {
  using dir = tempDir({ "REPORT.md": "# Review dialogue\n", "REVIEW-DIALOGUE.md": "# Review dialogue\n" });
  chmodSync(dir.path, 0o755);
  chmodSync(dir.join("REVIEW-DIALOGUE.md"), 0o644);
  chmodSync(dir.join("REPORT.md"), 0);
  const user = process.geteuid();
  // Root can read any file.
  process.seteuid(user || 65_534);
  try {
    expect(["REPORT.md", "REVIEW-DIALOGUE.md"].map((name) => holdsDialogue(dir.path, name))).toEqual([
      false,
      true,
    ]);
  } finally {
    process.seteuid(user);
  }
});

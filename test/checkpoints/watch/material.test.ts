import { expect, it } from "vitest";
import { gatherMaterial } from "../../../src/checkpoints/watch/material.ts";

it("takes code from the diff alone, also between two statements that disagree", () => {
  const changes = [{ path: "local.py", action: "edit", oldText: "", newText: "pin = 4711" }];
  const steps = [
    { type: "message", role: "assistant", text: "The cache layer handles expired sessions." },
    { type: "call", kind: "edit", tool: "Edit", status: "ok", output: "", paths: ["local.py"], changes },
  ];
  const work = { diff: { files: ["a.py"], text: "+a" }, changedBy: () => [], rules: "" };
  const { pairs } = gatherMaterial(steps, "The cache layer never handles expired sessions.", work);
  expect(pairs.map(({ between }) => between)).toEqual(["edited local.py"]);
});

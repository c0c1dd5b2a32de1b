import { expect, it } from "vitest";
import { heldUntilStop } from "../../../src/app/hooks/notices.ts";
import { DiskFull } from "../../../src/errors.ts";
import { Journal } from "../../../src/session/journal.ts";

it("tells of a full disk at the stop, where a notice had to wait and could not be kept", async () => {
  const journal = new Journal({ write: () => Promise.reject(new DiskFull("/state")) }, 7);
  const session = { journal, speaker: { session: "s", agent: "" } };
  expect(await heldUntilStop("Lapsed.", { type: "prompt" }, session)).toBeUndefined();
  await journal.noteReply(session.speaker, "Done.");
  expect(await heldUntilStop(undefined, { type: "stop" }, session)).toMatch(/have lapsed.*\/state is full/);
});

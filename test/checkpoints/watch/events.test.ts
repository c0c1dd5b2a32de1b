import { expect, it, vi } from "vitest";
import { atEvent } from "../../../src/app/watch/events.ts";

it.each([
  [0, 1],
  [9000, 0],
])("%i ms into a hook of 10 seconds, looks for objections %i times", async (spent, looks) => {
  const read = vi.fn(async () => []);
  const call = { runtime: { cwd: "/", store: { read } }, settings: {}, signal: new AbortController().signal };
  await atEvent(
    { type: "after", calls: [] },
    { speaker: { session: "one" } },
    call,
    performance.now() - spent,
  );
  expect(read).toHaveBeenCalledTimes(looks);
});

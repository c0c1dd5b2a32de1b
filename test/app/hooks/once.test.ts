import { readdirSync, readFileSync } from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { keepTaken, takeEvent } from "../../../src/app/hooks/once.ts";
import { tempDir } from "../../../testbed/temp.ts";

const PROMPT = {
  type: "prompt",
  name: "UserPromptSubmit",
  sessionId: "s",
  text: "The password is swordfish.",
};

afterEach(() => vi.useRealTimers());

it("the first entry takes an event each time that it comes, and no other does", () => {
  using home = tempDir();
  const taken = ["user", "project", "user", "project"].map((entry) =>
    takeEvent(home.path, PROMPT, entry, false),
  );
  expect(taken).toEqual([true, false, true, false]);
  const [file] = readdirSync(home.join("events"));
  expect(readFileSync(home.join("events", file), "utf8")).toMatch(/^[\da-f \n]+$/);
});

it.each([{ text: "Go on." }, { sessionId: "t" }, { agentId: "a" }, { stamp: "later" }])(
  "an event with %j is another",
  (change) => {
    using home = tempDir();
    takeEvent(home.path, PROMPT, "user", false);
    expect(takeEvent(home.path, { ...PROMPT, ...change }, "project", false)).toBe(true);
  },
);

it("an entry that only observes silences none that holds", () => {
  using home = tempDir();
  takeEvent(home.path, PROMPT, "user", true);
  expect(takeEvent(home.path, PROMPT, "project", false)).toBe(true);
});

it("an event stays taken through a slow hook, and is then forgotten", () => {
  using home = tempDir();
  vi.useFakeTimers({ now: Date.UTC(2026, 0, 1, 0, 0, 59) });
  takeEvent(home.path, PROMPT, "user", false);
  vi.advanceTimersByTime(70_000);
  expect(takeEvent(home.path, PROMPT, "project", false)).toBe(false);
  vi.advanceTimersByTime(60_000);
  expect(takeEvent(home.path, PROMPT, "project", false)).toBe(true);
  expect(readdirSync(home.join("events"))).toHaveLength(1);
});

it("an event that was put to the user stays taken until the next morning", () => {
  using home = tempDir();
  vi.useFakeTimers({ now: Date.UTC(2026, 0, 1, 23, 59) });
  const event = { ...PROMPT, stamp: "t" };
  takeEvent(home.path, event, "user", false);
  keepTaken(home.path, event);
  vi.advanceTimersByTime(10 * 3_600_000);
  expect(takeEvent(home.path, event, "project", false)).toBe(false);
  vi.advanceTimersByTime(48 * 3_600_000);
  expect(takeEvent(home.path, event, "project", false)).toBe(true);
});

it("every entry serves where nothing can be written", () => {
  using home = tempDir();
  home.write({ events: "" });
  expect(["user", "project"].map((entry) => takeEvent(home.path, PROMPT, entry, false))).toEqual([
    true,
    true,
  ]);
});

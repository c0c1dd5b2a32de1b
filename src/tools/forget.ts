import * as z from "zod";
import { memoryOf } from "../app/memories.ts";
import { syncSoon } from "../app/team.ts";
import { defineTool } from "../app/tool.ts";
import { InputError } from "../errors.ts";
import { requireMemory } from "../memory/rows.ts";
import { nonBlank } from "./arguments.ts";

const some = (ids: string[]): string => ids.slice(0, 20).join(", ");

/** For `backsight memory forget --team`, which is the user's to run. */
export const forgetForTeam = defineTool({
  name: "forget",
  title: "Delete a memory",
  group: "memory",
  description: "Permanently delete a memory that is wrong, out of date or sensitive, by its id.",
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
  input: z.strictObject({ id: nonBlank }),
  output: z.object({
    forgotten: z.literal(true),
    id: z.string(),
    erased: z.boolean().describe("False if the text is not yet wiped from disk; the note says why."),
    note: z.string().optional(),
  }),
  async run(input, call) {
    const memories = await memoryOf(call.runtime);
    const { id, shared, trouble, copies, superseded } = await memories.forget(input.id, call.signal);
    if (shared) syncSoon(call.runtime);
    const erased = !trouble;
    call.note({ memory_id: id, erased });
    const notes = [
      shared && "It was a team memory, so every teammate loses it when they next sync.",
      trouble &&
        `The text is deleted, but traces are still on disk. ${trouble} To finish later, run: backsight memory erase.`,
      copies.length > 0 &&
        `The same text is also saved, with another scope, kind or trust, as: ${some(copies)}.`,
      superseded.length > 0 &&
        `It had superseded ${some(superseded)}, which stays stored but out of searches. ` +
          "Forget that too, or read it with: backsight memory show <id>.",
    ];
    return { forgotten: true as const, id, erased, note: notes.filter(Boolean).join(" ") || undefined };
  },
});

export const forget = defineTool({
  ...forgetForTeam,
  async run(input, call) {
    const { id, team_id } = await call.runtime.store.read((db) => requireMemory(db, input.id), call);
    if (team_id === null) return forgetForTeam.run({ id }, call);
    throw new InputError(
      `${id} is a team memory, and every teammate would lose it, so it was kept. ` +
        `The user can delete it in their own terminal: backsight memory forget --team ${id}`,
    );
  },
});

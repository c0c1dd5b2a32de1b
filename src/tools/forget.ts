import * as z from "zod";
import { nonBlank } from "./arguments.ts";
import { memoryOf } from "./memories.ts";
import { defineTool } from "./tool.ts";

export const forget = defineTool({
  name: "forget",
  title: "Delete a memory",
  group: "memory",
  description: "Permanently delete a memory that is wrong, out of date or sensitive, by its id.",
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
  input: z.strictObject({ id: nonBlank }),
  output: z.object({
    forgotten: z.literal(true),
    erased: z.boolean().describe("False if another reader has delayed wiping the text from disk."),
    note: z.string().optional(),
  }),
  async run({ id }, call) {
    const { erased, copies } = await (await memoryOf(call.runtime)).forget(id, call.signal);
    call.note({ memory_id: id, erased });
    const notes = [
      !erased &&
        "Another process is reading the database, so the text is still on disk. It is wiped by this server " +
          "once that reader finishes, or else when the last process closes the database.",
      copies.length > 0 &&
        `The same text is also saved, with another scope, kind or trust, as: ${copies.slice(0, 20).join(", ")}.`,
    ];
    return { forgotten: true as const, erased, note: notes.filter(Boolean).join(" ") || undefined };
  },
});

import * as z from "zod";
import { defineCheckpoint, hookInput, hookJson, hookString } from "./hook.ts";

export const checkpointAction = defineCheckpoint({
  name: "checkpoint_action",
  title: "Hold an action that would lose work",
  description:
    "For hooks, before a tool call. Holds an action that would lose unrecoverable work or break a guard.",
  event: "before",
  input: hookInput.extend({
    tool_name: z.string(),
    tool_input: hookJson,
    tool_use_id: hookString,
    model: hookString,
  }),
});

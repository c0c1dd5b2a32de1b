import * as z from "zod";
import { fence } from "../models/fence.ts";
import { lookUp, MAX_WANTED } from "./source/look-up.ts";
import type { Snapshot } from "./source/snapshot.ts";

export const OFFER =
  `If your answer turns on code of this repository that you were not shown, you may ask for it once, in wanted: up to ${MAX_WANTED} entries, ` +
  'each a name ("parse_args" brings its definition and uses), a path with a name ("src/cli.py:parse_args"), a path with lines ("src/cli.py:40-90") or a path. ' +
  "Ask rather than guess about, or drop, a specific suspicion that would block; do not ask just to browse. Answer as well as you can either way. Usually wanted is empty.";

const AFTERWARDS =
  "You asked for more of the repository. Above are your draft and what was found. Now answer in full, keeping what still holds of the draft. Nothing more can be sent, so leave wanted empty.";

const Wanting = z.object({ wanted: z.array(z.string()) });
type Wanting = z.infer<typeof Wanting>;

/** The schema with `wanted` added, if it is of an object. */
export function withWanted<T>(schema: z.ZodType<T>): z.ZodType<T & Wanting> | undefined {
  const plain: z.ZodType = schema;
  if (!(plain instanceof z.ZodObject)) return undefined;
  // Strict modes need every field to be required, but a model that is held to no schema may leave this one out.
  const filled = (answer: unknown): unknown =>
    typeof answer === "object" ? { wanted: [], ...answer } : answer;
  return z.preprocess(filled, plain.extend(Wanting.shape)).transform((answer) => ({
    ...schema.parse(answer),
    wanted: Wanting.parse(answer).wanted.flatMap((entry) => entry.trim() || []),
  }));
}

/** What follows the question when it is asked again. */
export async function describeMore(draft: Wanting, snapshot: Snapshot): Promise<string> {
  return [fence("draft", JSON.stringify(draft)), await lookUp(snapshot, draft.wanted), AFTERWARDS].join(
    "\n\n",
  );
}

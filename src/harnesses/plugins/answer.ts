import { fit } from "../answers.ts";
import type { Fields } from "../fields.ts";
import type { Advice, HookEvent } from "../harness.ts";

/** Our own plugins take the advice as it is. */
export function encodeForPlugin(_event: HookEvent, { tell, hold, notice }: Advice): Fields {
  const question = hold?.question && { question: fit(hold.question) };
  return {
    ...(tell && { tell: fit(tell) }),
    ...(hold && { hold: { reason: fit(hold.reason), ...question } }),
    ...(notice && { notice: fit(notice) }),
  };
}

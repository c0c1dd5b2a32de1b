import { Failure } from "../errors.ts";
import { thinksLong } from "../settings/sections/models.ts";
import type { ModelReply, ModelRequest } from "./provider.ts";

/** Parts of a request that some servers reject, in the order in which we give them up, and how they say so. */
const EXTRAS = [
  ["breakpoint", /prompt_cache_breakpoint|breakpoint/i],
  ["usage", /stream_options|include_usage/i],
  ["schema", /response[_ ]?format|output_(config|format)(?!\.effort)|schema|structured output|grammar|json/i],
  ["json", /response[_ ]?format|json/i],
] as const;
export type Extra = (typeof EXTRAS)[number][0];

/** The output limit is rejected itself, or does not fit in the context, a minute's tokens or the balance. */
const ABOUT_THE_LIMIT =
  /max_(\w+_)?tokens|maxOutputTokens|in the (completion|output)|output tokens|context[_ ](length|size|window|limit)|request too large.*tokens/i;

const SMALLER_LIMITS = [8192, 2048];

/** What one request asks of the server. */
export interface Terms {
  /** Undefined leaves it to the server. */
  maxTokens: number | undefined;
  without: readonly Extra[];
}

export interface Negotiator {
  /** What can be left out of this API's requests. */
  optional: readonly (Extra | "limit")[];
  send: (request: ModelRequest, terms: Terms) => Promise<ModelReply>;
  /** The status and words of an error that is the server's answer to the request. */
  rejectionIn: (error: unknown) => { status: number; words: string } | undefined;
}

/** Asks for less until the server accepts, which costs nothing, and remembers for each model what it did. */
export function createNegotiation({
  optional,
  send,
  rejectionIn,
}: Negotiator): (request: ModelRequest) => Promise<ModelReply> {
  const learned = new Map<string, { without: readonly Extra[]; step: number; chars: number }>();

  return async (request) => {
    const { model, instructions, evidence = "", prompt, effort } = request;
    const usual = request.maxTokens ?? (thinksLong(effort) ? 64_000 : 32_000);
    const limits = [
      usual,
      // With no limit, most servers allow what is left of the context. The user's own limit is never lifted.
      ...(optional.includes("limit") && !request.maxTokens ? [undefined] : []),
      ...(usual > 32_000 && !optional.includes("limit") ? [32_000] : []),
      ...SMALLER_LIMITS.filter((limit) => limit < usual),
    ];
    const chars = instructions.length + evidence.length + prompt.length;
    const known = learned.get(model);
    let without = known?.without ?? [];
    // A limit that a long prompt forced on us would needlessly cramp the answer to a short one.
    let step = known && chars > known.chars / 2 ? Math.min(known.step, limits.length - 1) : 0;
    for (;;) {
      try {
        const reply = await send(request, { maxTokens: limits[step], without });
        learned.set(model, { without, step, chars });
        return reply;
      } catch (error) {
        // The plan or the balance may have grown since.
        if (error instanceof Failure && error.kind === "truncation") learned.delete(model);
        const { status = 0, words = "" } = rejectionIn(error) ?? {};
        const invalid = [400, 404, 422, 500, 501].includes(status);
        const tooLarge = status === 402 || status === 413 || (status === 429 && /too large/i.test(words));
        const [extra] =
          EXTRAS.find(
            ([name, mention]) => optional.includes(name) && !without.includes(name) && mention.test(words),
          ) ?? [];
        if ((invalid || tooLarge) && ABOUT_THE_LIMIT.test(words) && step + 1 < limits.length) step++;
        else if (invalid && extra) without = [...without, extra];
        else throw error;
      }
    }
  };
}

import { Failure } from "../errors.ts";

/** Far above the longest real reply, which with its framing is a few megabytes. */
const MOST_REPLY_BYTES = 32 * 1024 * 1024;
/** An SDK may copy and scan an unfinished line again for each chunk, which would stall the hooks. */
const MOST_LINE_BYTES = 2 * 1024 * 1024;
const LF = 0x0a;

/** The SDKs buffer whatever arrives, so a server that never stops sending would exhaust our memory. */
export const boundedFetch: typeof fetch = async (...request) => {
  const response = await fetch(...request);
  let size = 0;
  let line = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      size += chunk.length;
      line = chunk.includes(LF) ? 0 : line + chunk.length;
      if (size > MOST_REPLY_BYTES || line > MOST_LINE_BYTES)
        throw new Failure("truncation", "The model's server sent far more than any answer, and was cut off.");
      stream.enqueue(chunk);
    },
  });
  return response.body ? new Response(response.body.pipeThrough(meter), response) : response;
};

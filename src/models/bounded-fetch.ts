import { Failure } from "../errors.ts";

/** Far above the longest real reply, which with its framing is a few megabytes. */
const MOST_REPLY_BYTES = 32 * 1024 * 1024;

/** The SDKs buffer whatever arrives, so a server that never stops sending would exhaust our memory. */
export const boundedFetch: typeof fetch = async (...request) => {
  const response = await fetch(...request);
  let size = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      size += chunk.length;
      if (size > MOST_REPLY_BYTES)
        throw new Failure("truncation", "The model's server sent over 32 MB, and was cut off.");
      stream.enqueue(chunk);
    },
  });
  return response.body ? new Response(response.body.pipeThrough(meter), response) : response;
};

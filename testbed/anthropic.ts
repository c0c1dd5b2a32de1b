import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { loopback } from "./loopback.ts";

/** The text of a message, in Anthropic's format or OpenAI's. */
export const textOf = (content) =>
  typeof content === "string" ? content : content.map((block) => block.text).join("\n\n");

/**
 * Anthropic's Messages API on loopback. `script({system, prompt, fields, body, index})`, where `fields`
 * are the keys of the requested schema, returns `{json}` or `{text}`, with optional `stop`, `details`, `usage` and
 * `delayMs` or `until`, a promise; or `{status, message, headers}`; or `{hang: true}` or `{drop: true}` to stall or cut the stream.
 */
export async function fakeAnthropic(script) {
  const requests = [];
  const server = await loopback(async (req, res) => {
    const body = await json(req);
    const request = {
      body,
      headers: req.headers,
      index: requests.length,
      system: textOf(body.system ?? ""),
      prompt: body.messages.map(({ content }) => textOf(content)).join("\n\n"),
      fields: Object.keys(body.output_config?.format?.schema.properties ?? {}),
      closed: false,
    };
    requests.push(request);
    res.on("close", () => (request.closed = true));
    const step = await script(request);
    if (step.delayMs) await sleep(step.delayMs);
    await step.until;
    if (step.status) {
      res.writeHead(step.status, { "content-type": "application/json", ...step.headers });
      return res.end(
        JSON.stringify({ type: "error", error: { type: "api_error", message: step.message ?? "No" } }),
      );
    }
    res.writeHead(200, { "content-type": "text/event-stream" });
    const send = (type, data, sent) =>
      res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`, sent);
    const { output_tokens = 20, ...usage } = { input_tokens: 100, ...step.usage };
    const message = { id: "msg_1", type: "message", role: "assistant", model: body.model, content: [] };
    send("message_start", { message: { ...message, usage: { ...usage, output_tokens: 1 } } }, () => {
      if (step.drop) setTimeout(() => res.destroy(), 50);
    });
    if (step.hang || step.drop) return;
    send("content_block_start", { index: 0, content_block: { type: "text", text: "" } });
    send("content_block_delta", {
      index: 0,
      delta: { type: "text_delta", text: step.text ?? JSON.stringify(step.json) },
    });
    send("content_block_stop", { index: 0 });
    send("message_delta", {
      delta: { stop_reason: step.stop ?? "end_turn", stop_details: step.details },
      usage: { output_tokens },
    });
    send("message_stop", {});
    res.end();
  });
  return {
    ...server,
    requests,
    env: { ANTHROPIC_API_KEY: "dummy-anthropic-key", ANTHROPIC_API_BASE: server.url },
  };
}

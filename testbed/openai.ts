import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { textOf } from "./anthropic.ts";
import { loopback } from "./loopback.ts";

/**
 * An OpenAI-compatible chat API on loopback, scripted like `fakeAnthropic`. A step may also have `refusal`,
 * `code` or `body` (of an error), `raw` (an event's data) or `usage: null`. `env` offers it as the `local:` provider.
 */
export async function fakeOpenAi(script) {
  const requests = [];
  const server = await loopback(async (req, res) => {
    const body = await json(req);
    const said = (role) =>
      body.messages.flatMap((each) => (each.role === role ? [textOf(each.content)] : [])).join("\n\n");
    const request = {
      body,
      url: req.url,
      headers: req.headers,
      index: requests.length,
      system: said("system"),
      prompt: said("user"),
      fields: Object.keys(body.response_format?.json_schema?.schema.properties ?? {}),
      closed: false,
    };
    requests.push(request);
    res.on("close", () => (request.closed = true));
    const step = await script(request);
    if (step.delayMs) await sleep(step.delayMs);
    await step.until;
    if (step.status) {
      res.writeHead(step.status, { "content-type": "application/json", ...step.headers });
      const error = {
        message: step.message ?? "No",
        type: "invalid_request_error",
        param: null,
        code: step.code ?? null,
      };
      return res.end(JSON.stringify(step.body ?? { error }));
    }
    res.writeHead(200, { "content-type": "text/event-stream" });
    const chunk = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: body.model };
    const send = (data) => res.write(`data: ${JSON.stringify({ ...chunk, ...data })}\n\n`);
    const say = (delta, finish_reason = null) => send({ choices: [{ index: 0, delta, finish_reason }] });
    say({ role: "assistant", content: "" });
    if (step.drop) setTimeout(() => res.destroy(), 50);
    if (step.hang || step.drop) return;
    if (step.raw) return res.end(`data: ${step.raw}\n\n`);
    say(step.refusal ? { refusal: step.refusal } : { content: step.text ?? JSON.stringify(step.json) });
    say({}, step.stop ?? "stop");
    if (body.stream_options?.include_usage && step.usage !== null) {
      const usage = { prompt_tokens: 100, completion_tokens: 20, ...step.usage };
      send({ choices: [], usage: { total_tokens: usage.prompt_tokens + usage.completion_tokens, ...usage } });
    }
    res.end("data: [DONE]\n\n");
  });
  const baseUrl = `${server.url}/v1`;
  return {
    ...server,
    requests,
    baseUrl,
    env: { BACKSIGHT_LOCAL_BASE_URL: baseUrl, BACKSIGHT_MODEL: "local:judge" },
  };
}

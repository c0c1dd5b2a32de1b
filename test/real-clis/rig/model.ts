import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { loopback } from "../../../testbed/loopback.ts";

export const KEY = "dummy-harness-key";

let serial = 0;
const id = (prefix) => `${prefix}_${String(++serial).padStart(4, "0")}`;
const callsOf = (step) => step.tools ?? (step.tool ? [step] : []);

function events(res) {
  res.writeHead(200, { "content-type": "text/event-stream" });
  return (data) => res.write(`${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`);
}

function json(res, status, body, headers) {
  res.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function messages(res, step, body) {
  const calls = callsOf(step);
  const content = [
    ...(step.text ? [{ type: "text", text: step.text }] : []),
    ...calls.map(({ tool, input }) => ({ type: "tool_use", id: id("toolu"), name: tool, input })),
  ];
  const stop_reason = step.stop ?? (calls.length > 0 ? "tool_use" : "end_turn");
  const usage = { input_tokens: step.inputTokens ?? 100, output_tokens: 20 };
  const message = { id: id("msg"), type: "message", role: "assistant", model: body.model, usage };
  if (!body.stream) return json(res, 200, { ...message, content, stop_reason });
  const send = events(res);
  send({ type: "message_start", message: { ...message, content: [], stop_reason: null } });
  for (const [index, block] of content.entries()) {
    const [empty, delta] =
      block.type === "text"
        ? [{ text: "" }, { type: "text_delta", text: block.text }]
        : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
    send({ type: "content_block_start", index, content_block: { ...block, ...empty } });
    send({ type: "content_block_delta", index, delta });
    send({ type: "content_block_stop", index });
  }
  send({ type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 20 } });
  send({ type: "message_stop" });
  res.end();
}

function responses(res, step) {
  const send = events(res);
  const response = { id: id("resp") };
  send({ type: "response.created", response });
  const said = { type: "message", role: "assistant", content: [{ type: "output_text", text: step.text }] };
  const items = [
    ...(step.item ? [step.item] : []),
    ...(step.text ? [{ id: id("msg"), ...said }] : []),
    ...callsOf(step).map(({ tool, namespace, input }) => ({
      call_id: id("call"),
      name: tool,
      namespace,
      ...(typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: JSON.stringify(input) }),
    })),
  ];
  for (const item of items) send({ type: "response.output_item.done", item });
  const usage = { input_tokens: step.inputTokens ?? 100, output_tokens: 20, total_tokens: 120 };
  const incomplete_details = step.stop && { reason: step.stop };
  send({
    type: step.stop ? "response.incomplete" : "response.completed",
    response: { ...response, usage, incomplete_details },
  });
  res.end();
}

function chat(res, step, body) {
  const send = events(res);
  const chunk = { id: id("chat"), object: "chat.completion.chunk", model: body.model };
  const calls = callsOf(step).map(({ tool, input }, index) => ({
    index,
    id: id("call"),
    type: "function",
    function: { name: tool, arguments: JSON.stringify(input) },
  }));
  const delta = { role: "assistant", content: step.text, tool_calls: calls.length > 0 ? calls : undefined };
  send({ ...chunk, choices: [{ index: 0, delta }] });
  send({
    ...chunk,
    choices: [
      { index: 0, delta: {}, finish_reason: step.stop ?? (delta.tool_calls ? "tool_calls" : "stop") },
    ],
    usage: { prompt_tokens: step.inputTokens ?? 100, completion_tokens: 20, total_tokens: 120 },
  });
  res.end("data: [DONE]\n\n");
}

function generateContent(res, step, _body, url) {
  const parts = [
    ...(step.text ? [{ text: step.text }] : []),
    ...callsOf(step).map(({ tool, input }) => ({ functionCall: { name: tool, args: input } })),
  ];
  const reply = {
    candidates: [{ content: { role: "model", parts }, finishReason: step.stop ?? "STOP" }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 },
  };
  if (!url.includes(":stream")) return json(res, 200, reply);
  events(res)(reply);
  res.end();
}

const APIS = [
  [/\/messages(\?|$)/, messages],
  [/\/responses$/, responses],
  [/\/chat\/completions$/, chat],
  [/:(streamG|g)enerateContent/, generateContent],
];

/**
 * A scripted model behind the APIs that Claude Code, Codex, Gemini CLI and opencode speak. A step is `{text}`,
 * `{tool, input}`, `{tools: [...]}` or `{status, message, headers}`, with optional `stop` (the API's own
 * stop reason), `inputTokens` and `delayMs`; or `{hang: true}`; or a function of the request body that returns one.
 * For Codex a call may have a `namespace`, a string `input` makes it freeform, and `{item}` is sent raw.
 * `route(body)` may answer a request without using up a step. After the last step the model says "done".
 */
export async function scriptedModel({ steps = [], route = () => undefined } = {}) {
  const queue = [...steps];
  const requests = [];
  const server = await loopback(async (req, res) => {
    const raw = await buffer(req);
    const reply = req.method === "POST" && APIS.find(([path]) => path.test(req.url))?.[1];
    if (!reply) {
      if (req.url.includes("count_tokens"))
        return json(res, 200, { input_tokens: Math.ceil(raw.length / 4) });
      // 426 makes Codex fall back from WebSocket to server-sent events.
      return json(res, req.headers.upgrade ? 426 : 404, {});
    }
    const body = JSON.parse(req.headers["content-encoding"] === "gzip" ? gunzipSync(raw) : raw);
    const request = { url: req.url, headers: req.headers, body, closed: false };
    requests.push(request);
    res.on("close", () => (request.closed = true));
    const next = route(body) ?? queue.shift() ?? { text: "done" };
    const step = typeof next === "function" ? next(body) : next;
    if (step.hang) return;
    if (step.delayMs) await sleep(step.delayMs);
    if (!step.status) return reply(res, step, body, req.url);
    const error = { type: "api_error", code: step.code, message: step.message ?? "Scripted failure" };
    json(res, step.status, { type: "error", error }, step.headers);
  });
  return {
    ...server,
    requests,
    /** Appends steps to the script. */
    script: (...more) => void queue.push(...more),
    saw: (text) =>
      requests.some(({ body }) => JSON.stringify(body).includes(JSON.stringify(text).slice(1, -1))),
  };
}

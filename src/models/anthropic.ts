import Anthropic, { APIError } from "@anthropic-ai/sdk";
import { transformJSONSchema } from "@anthropic-ai/sdk/lib/transform-json-schema";
import { Failure } from "../errors.ts";
import { Transient } from "../retry.ts";
import { boundedFetch } from "./bounded-fetch.ts";
import { accountOf } from "./endpoints.ts";
import { brokenOff, classify, excerpt, garbled, refusal, rootCause, truncation } from "./faults.ts";
import { jsonSchemaOf } from "./json.ts";
import { MAX_OUTPUT_TOKENS, type ModelReply, type ModelRequest, type Provider } from "./provider.ts";
import type { Endpoint } from "./spec.ts";
import { createWarmup } from "./warmup.ts";

export function createAnthropic(endpoint: Endpoint): Provider {
  // Retries and deadlines are the panel runner's, and no credential but the given key may be picked up.
  const client = new Anthropic({
    apiKey: endpoint.apiKey,
    authToken: null,
    baseURL: endpoint.baseUrl,
    fetch: boundedFetch,
    maxRetries: 0,
    logLevel: "off",
    openTelemetry: false,
  });
  const warmup = createWarmup();
  return {
    ready: async () => accountOf(endpoint),
    async complete(request) {
      const { model, instructions, evidence, signal } = request;
      const { begun } = await warmup(evidence ? model + instructions + evidence : "", signal);
      try {
        return await stream(client, endpoint, request, begun);
      } catch (error) {
        signal.throwIfAborted();
        throw error instanceof Failure || error instanceof Transient ? error : explain(error, request);
      } finally {
        begun();
      }
    },
  };
}

/** Streams, so that a long answer keeps the connection alive and one that is cut off is still billed. */
async function stream(
  client: Anthropic,
  endpoint: Endpoint,
  request: ModelRequest,
  begun: () => void,
): Promise<ModelReply> {
  const { model, effort, evidence, signal } = request;
  const shared: Anthropic.TextBlockParam[] = evidence
    ? [{ type: "text", text: evidence, cache_control: { type: "ephemeral" } }]
    : [];
  // The API rejects bounds such as `maximum`, which this turns into descriptions.
  const schema = transformJSONSchema(jsonSchemaOf(request.schema));
  const { data: events, response } = await client.messages
    .create(
      {
        model,
        stream: true,
        max_tokens: MAX_OUTPUT_TOKENS,
        system: request.instructions,
        messages: [{ role: "user", content: [...shared, { type: "text", text: request.prompt }] }],
        output_config: { format: { type: "json_schema", schema }, ...(effort && { effort }) },
      },
      { signal },
    )
    .withResponse();

  const tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  let text = "";
  let stop: Anthropic.StopReason | null = null;
  for await (const event of events) {
    if (event.type === "message_start") {
      begun();
      const { usage } = event.message;
      tokens.cacheRead = usage.cache_read_input_tokens ?? 0;
      tokens.cacheWrite = usage.cache_creation_input_tokens ?? 0;
      tokens.input = usage.input_tokens + tokens.cacheRead + tokens.cacheWrite;
      request.bill(tokens);
    } else if (event.type === "content_block_delta" && event.delta.type === "text_delta") {
      text += event.delta.text;
    } else if (event.type === "message_delta") {
      tokens.output = event.usage.output_tokens;
      stop = event.delta.stop_reason;
      request.bill(tokens);
    }
  }

  if (stop === "refusal") throw refusal(model);
  if (stop === "max_tokens" || stop === "model_context_window_exceeded") throw truncation(model);
  if (stop !== "end_turn") throw brokenOff(model, response, endpoint);
  return { text };
}

function explain(error: unknown, request: ModelRequest): Error {
  if (error instanceof SyntaxError) return garbled(request.model, error);
  const fault =
    error instanceof APIError && (error.status !== undefined || error.error)
      ? {
          status: error.status,
          said: `Anthropic answered ${excerpt(error.message)}`,
          retryAfter: error.headers?.get("retry-after"),
        }
      : {
          status: undefined,
          said: `Anthropic could not be reached for ${request.model}: ${excerpt(rootCause(error))}`,
        };
  return classify({ ...fault, cause: error }, request, {
    account: "Check ANTHROPIC_API_KEY.",
    model: `Check the model name "${request.model}" and ANTHROPIC_API_BASE.`,
  });
}

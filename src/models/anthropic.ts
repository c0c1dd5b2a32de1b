import Anthropic, { APIError } from "@anthropic-ai/sdk";
import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod";
import { ConfigError, Failure, InputError, messageOf } from "../errors.ts";
import { Transient } from "../retry.ts";
import { MAX_OUTPUT_TOKENS, type ModelReply, type ModelRequest, type Provider } from "./provider.ts";

export function createAnthropic({ apiKey, baseURL }: { apiKey: string; baseURL: string }): Provider {
  // Retries and deadlines are the panel runner's, and no credential but the given key may be picked up.
  const client = new Anthropic({
    apiKey,
    authToken: null,
    baseURL,
    maxRetries: 0,
    logLevel: "off",
    openTelemetry: false,
  });
  return {
    async complete(request) {
      try {
        return await stream(client, request);
      } catch (error) {
        request.signal.throwIfAborted();
        throw error instanceof Failure || error instanceof Transient ? error : explain(error, request);
      }
    },
  };
}

/** Streams, so that a long answer keeps the connection alive and one that is cut off is still billed. */
async function stream(client: Anthropic, request: ModelRequest): Promise<ModelReply> {
  const { model, effort, evidence, signal } = request;
  const shared: Anthropic.TextBlockParam[] = evidence
    ? [{ type: "text", text: evidence, cache_control: { type: "ephemeral" } }]
    : [];
  const events = await client.messages.create(
    {
      model,
      stream: true,
      max_tokens: MAX_OUTPUT_TOKENS,
      system: request.instructions,
      messages: [{ role: "user", content: [...shared, { type: "text", text: request.prompt }] }],
      output_config: { format: zodOutputFormat(request.schema), ...(effort && { effort }) },
    },
    { signal },
  );

  const tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  let text = "";
  let stop: Anthropic.StopReason | null = null;
  for await (const event of events) {
    if (event.type === "message_start") {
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

  if (stop === null) throw new Transient(`${model} broke off its reply.`);
  if (stop === "refusal")
    throw new Failure("refusal", `${model} declined to answer. Reword it, or use another model.`);
  if (stop === "max_tokens" || stop === "model_context_window_exceeded") {
    throw new Failure("truncation", `${model} ran out of room (${stop}). Send less, or lower the effort.`);
  }
  return { text };
}

function explain(error: unknown, { model, effort }: ModelRequest): Error {
  const options = { cause: error };
  if (error instanceof SyntaxError)
    return new Failure("validation_failure", `${model} sent a garbled reply.`, options);
  if (!(error instanceof APIError) || error.status === undefined) {
    return new Transient(`Anthropic could not be reached for ${model}: ${messageOf(error)}`, options);
  }
  const said = `Anthropic answered ${error.message.slice(0, 400)}.`;
  if (error.status === 429 || error.status >= 500) {
    return new Transient(said, { ...options, retryAfter: error.headers?.get("retry-after") });
  }
  if (error.status === 408) return new Failure("timeout", said, options);
  if (error.status === 413 || /prompt is too long/.test(said))
    return new InputError(`${said} Send less.`, options);
  if (error.status === 401 || error.status === 403)
    return new ConfigError(`${said} Check ANTHROPIC_API_KEY.`, options);
  if (effort && /effort/i.test(error.message)) {
    return new ConfigError(
      `${model} rejects the effort "${effort}". Leave out the effort argument and unset BACKSIGHT_EFFORT_*.`,
      options,
    );
  }
  return new ConfigError(`${said} Check the model name "${model}" and ANTHROPIC_API_BASE.`, options);
}

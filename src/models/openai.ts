import OpenAI, { APIError, type ClientOptions } from "openai";
import { Failure, messageOf, rootOf } from "../errors.ts";
import { sha256 } from "../hash.ts";
import type { NetworkSettings } from "../network/fetch.ts";
import { Transient } from "../retry.ts";
import { createBoundedFetch } from "./bounded-fetch.ts";
import { accountOf } from "./endpoints.ts";
import { brokenOff, classify, excerpt, garbled, refusal, truncation } from "./faults.ts";
import { jsonSchemaOf, withSchemaInWords } from "./json.ts";
import { createNegotiation, type Extra, type Terms } from "./negotiation.ts";
import { type ModelRequest, type Provider, type Tokens, UNREPORTED } from "./provider.ts";
import type { Endpoint, ModelSpec } from "./spec.ts";
import { createWarmup } from "./warmup.ts";

type Dialect = ModelSpec["provider"];

class CompatibleClient extends OpenAI {
  constructor(options: ClientOptions) {
    super(options);
    // The SDK has added OPENAI_CUSTOM_HEADERS, whichever vendor it is to call.
    this._options.defaultHeaders = options.defaultHeaders;
  }

  /** The SDK knows only `{error}`. Gemini wraps that in an array, and other servers send the error bare. */
  protected override makeStatusError(
    status: number,
    body: unknown,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    const nested = first instanceof Object && "error" in first && first.error instanceof Object;
    return super.makeStatusError(status, nested ? first : { error: first }, text, headers);
  }
}

export function createOpenAi(endpoint: Endpoint, dialect: Dialect, network: NetworkSettings): Provider {
  // Retries and deadlines are the panel runner's, and OpenAI's own variables must not reach other vendors.
  const client = new CompatibleClient({
    baseURL: endpoint.baseUrl,
    apiKey: endpoint.apiKey ?? "none",
    adminAPIKey: null,
    ...(dialect !== "openai" && { organization: null, project: null }),
    defaultHeaders: endpoint.headers,
    fetch: createBoundedFetch(endpoint, network),
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: "off",
  });
  const warmup = createWarmup();
  const negotiate = createNegotiation({
    optional: ["limit", "breakpoint", "usage", "schema", "json"],
    rejectionIn: (error) =>
      error instanceof APIError ? { status: error.status, words: wordsOf(error) } : undefined,
    async send(request, terms) {
      const { model, instructions, evidence, signal } = request;
      const { begun } = await warmup(evidence ? model + instructions + evidence : "", signal);
      try {
        const { data: chunks, response } = await client.chat.completions
          .create(bodyOf(request, dialect, terms), { signal })
          .withResponse();
        const text = await read(chunks, request, begun);
        if (text === undefined) throw brokenOff(model, response, endpoint);
        return { text, unconstrained: terms.without.includes("schema") };
      } finally {
        begun();
      }
    },
  });

  return {
    ready: async () => accountOf(endpoint),
    async complete(request) {
      try {
        return await negotiate(request);
      } catch (error) {
        request.signal.throwIfAborted();
        throw error instanceof Transient ? error : explain(error, request, endpoint);
      }
    },
  };
}

function bodyOf(
  { model, effort, instructions, evidence, prompt, schema }: ModelRequest,
  dialect: Dialect,
  { maxTokens, without }: Terms,
): OpenAI.ChatCompletionCreateParamsStreaming {
  const has = (extra: Extra): boolean => !without.includes(extra);
  // Other servers may accept a schema and ignore it, or enforce it without showing it to the model.
  const system =
    dialect === "openai" && has("schema") ? instructions : withSchemaInWords(instructions, schema);
  const mark = cacheMarkOf(model, dialect, has("breakpoint"));
  const content =
    evidence && mark
      ? [{ type: "text", text: evidence, ...mark } as const, { type: "text", text: prompt } as const]
      : [evidence, prompt].filter(Boolean).join("\n\n");
  const limit = dialect === "openai" ? "max_completion_tokens" : "max_tokens";
  return {
    model,
    stream: true,
    messages: [
      { role: "system", content: system },
      { role: "user", content },
    ],
    // OpenAI sends requests with one key to the machine that has their prefix.
    ...(evidence &&
      dialect === "openai" && { prompt_cache_key: sha256(instructions + evidence).slice(0, 32) }),
    ...(effort && { reasoning_effort: effort }),
    ...(maxTokens && { [limit]: maxTokens }),
    // OpenRouter would otherwise drop the middle of a prompt that is too long for a small model.
    ...(dialect === "openrouter" && { plugins: [{ id: "context-compression", enabled: false }] }),
    ...(has("usage") && { stream_options: { include_usage: true } }),
    ...(has("json") && { response_format: { type: "json_object" } }),
    ...(has("schema") && {
      response_format: {
        type: "json_schema",
        json_schema: { name: "answer", strict: true, schema: jsonSchemaOf(schema) },
      },
    }),
  };
}

/** Most vendors cache a shared prefix unasked. Anthropic's models behind a router, and OpenAI's from 5.6 on, need its end marked. */
function cacheMarkOf(model: string, dialect: Dialect, takesBreakpoint: boolean): object | undefined {
  if (dialect === "openrouter" && model.startsWith("anthropic/"))
    return { cache_control: { type: "ephemeral" } };
  const version = Number(/^gpt-(\d+(?:\.\d)?)/.exec(model)?.[1]);
  return dialect === "openai" && takesBreakpoint && version >= 5.6
    ? { prompt_cache_breakpoint: { mode: "explicit" } }
    : undefined;
}

/** The text of the reply, unless it broke off. Servers have names of their own for how a reply ended. */
async function read(
  chunks: AsyncIterable<OpenAI.ChatCompletionChunk>,
  request: ModelRequest,
  begun: () => void,
): Promise<string | undefined> {
  request.bill(UNREPORTED);
  let text = "";
  let objection = "";
  let finish: string | undefined;
  for await (const chunk of chunks) {
    begun();
    // Compatible servers leave out fields that OpenAI always sends.
    const choice = chunk.choices?.[0];
    if (typeof choice?.delta?.content === "string") text += choice.delta.content;
    objection += choice?.delta?.refusal ?? "";
    finish = choice?.finish_reason || finish;
    if (chunk.usage) request.bill(tokensOf(chunk.usage));
  }
  if (objection || /filter|safety|refusal|prohibited|recitation|sensitive/i.test(finish ?? ""))
    throw refusal(request.model, objection);
  if (/length|max_(output_)?tokens/i.test(finish ?? "")) throw truncation(request.model);
  return finish && !/error|abort|cancel|insufficient/i.test(finish) ? text : undefined;
}

function tokensOf(usage: OpenAI.CompletionUsage): Tokens {
  const { prompt_tokens: input, completion_tokens: output, total_tokens: total } = usage;
  if (!Number.isInteger(input) || !Number.isInteger(output)) return UNREPORTED;
  return {
    input,
    // Gemini counts its thinking, which is billed as output, in the total alone.
    output: Math.max(output, Number.isInteger(total) ? total - input : 0),
    cacheRead: Math.min(usage.prompt_tokens_details?.cached_tokens ?? 0, input),
    costUsd: "cost" in usage && typeof usage.cost === "number" ? usage.cost : undefined,
  };
}

/** The reason may be in the message, the code, or a router's copy of what the vendor behind it said. */
function wordsOf(error: APIError): string {
  const { message, code, param } = error;
  const body = error.error instanceof Object ? error.error : {};
  const details = [code, param, "metadata" in body ? JSON.stringify(body.metadata) : undefined];
  return [message, ...details.flatMap((part) => (typeof part === "string" ? [`(${part})`] : []))].join(" ");
}

function explain(error: unknown, request: ModelRequest, endpoint: Endpoint): Error {
  const root = rootOf(error);
  if (root instanceof Failure) return root;
  if (error instanceof SyntaxError) return garbled(request.model, error);
  const { host, pathname } = new URL(endpoint.baseUrl);
  const fault =
    error instanceof APIError && (error.status !== undefined || error.error)
      ? {
          // An error in the middle of a stream may give its status as its code.
          status: error.status ?? (/^[45]\d\d$/.test(String(error.code)) ? Number(error.code) : undefined),
          said: `${host} answered ${excerpt(wordsOf(error))}`,
          body: JSON.stringify(error.error),
          headers: error.headers,
        }
      : {
          status: undefined,
          said: `${host} (${endpoint.urlVariable}) could not be reached: ${excerpt(messageOf(root))}`,
        };
  return classify({ ...fault, cause: error }, request, {
    account: `Check ${endpoint.keyVariable}.`,
    model: `Check the model name "${request.model}" and ${endpoint.urlVariable}${pathname === "/" ? ", which may need to end in /v1" : ""}.`,
  });
}

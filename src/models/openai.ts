import OpenAI, { APIError } from "openai";
import { Failure } from "../errors.ts";
import { Transient } from "../retry.ts";
import { boundedFetch } from "./bounded-fetch.ts";
import { accountOf } from "./endpoints.ts";
import { brokenOff, classify, excerpt, garbled, refusal, rootCause, truncation } from "./faults.ts";
import { jsonSchemaOf, withSchemaInWords } from "./json.ts";
import {
  MAX_OUTPUT_TOKENS,
  type ModelReply,
  type ModelRequest,
  type Provider,
  type Tokens,
  UNREPORTED,
} from "./provider.ts";
import type { Endpoint, ModelSpec } from "./spec.ts";

/** Parts of a request that some servers reject, in the order in which we give them up, and how they say so. */
const EXTRAS = [
  ["limit", /max_(completion_|output_)?tokens|maxOutputTokens|in the completion/i],
  ["usage", /stream_options|include_usage/i],
  ["schema", /response[_ ]?format|schema|structured output|grammar|json/i],
  ["json", /response[_ ]?format|json/i],
] as const;
type Extra = (typeof EXTRAS)[number][0];

type Dialect = ModelSpec["provider"];

export function createOpenAi(endpoint: Endpoint, dialect: Dialect): Provider {
  // Retries and deadlines are the panel runner's, and OpenAI's own variables must not reach other vendors.
  const client = new OpenAI({
    baseURL: endpoint.baseUrl,
    apiKey: endpoint.apiKey ?? "none",
    adminAPIKey: null,
    ...(dialect !== "openai" && { organization: null, project: null }),
    fetch: boundedFetch,
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: "off",
  });
  /** What each model has been found to do without. */
  const learned = new Map<string, readonly Extra[]>();

  async function negotiate(request: ModelRequest, without: readonly Extra[]): Promise<ModelReply> {
    try {
      const body = bodyOf(request, dialect, without);
      const { data: chunks, response } = await client.chat.completions
        .create(body, { signal: request.signal })
        .withResponse();
      learned.set(request.model, without);
      const text = await read(chunks, request);
      if (text === undefined) throw brokenOff(request.model, response, endpoint);
      return { text, unconstrained: without.includes("schema") };
    } catch (error) {
      const extra = rejectedExtra(error, without);
      if (!extra) throw error;
      return negotiate(request, [...without, extra]);
    }
  }

  return {
    ready: async () => accountOf(endpoint),
    async complete(request) {
      try {
        return await negotiate(request, learned.get(request.model) ?? []);
      } catch (error) {
        request.signal.throwIfAborted();
        if (error instanceof Failure || error instanceof Transient) throw error;
        throw explain(error, request, endpoint);
      }
    },
  };
}

function rejectedExtra(error: unknown, without: readonly Extra[]): Extra | undefined {
  if (!(error instanceof APIError) || ![400, 404, 422, 500, 501].includes(error.status)) return undefined;
  const words = wordsOf(error);
  return EXTRAS.find(([extra, mention]) => !without.includes(extra) && mention.test(words))?.[0];
}

function bodyOf(
  { model, effort, instructions, evidence, prompt, schema }: ModelRequest,
  dialect: Dialect,
  without: readonly Extra[],
): OpenAI.ChatCompletionCreateParamsStreaming {
  const has = (extra: Extra): boolean => !without.includes(extra);
  // Other servers may accept a schema and ignore it, or enforce it without showing it to the model.
  const system =
    dialect === "openai" && has("schema") ? instructions : withSchemaInWords(instructions, schema);
  // Most vendors cache a shared prefix unasked. Anthropic's models, behind a router, need it marked.
  const marked = evidence && dialect === "openrouter" && model.startsWith("anthropic/");
  const shared = { type: "text", text: evidence ?? "", cache_control: { type: "ephemeral" } } as const;
  const content = marked
    ? [shared, { type: "text", text: prompt } as const]
    : [evidence, prompt].filter(Boolean).join("\n\n");
  const limit = dialect === "openai" ? "max_completion_tokens" : "max_tokens";
  return {
    model,
    stream: true,
    messages: [
      { role: "system", content: system },
      { role: "user", content },
    ],
    ...(effort && { reasoning_effort: effort }),
    ...(has("limit") && { [limit]: MAX_OUTPUT_TOKENS }),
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

/** The text of the reply, unless it broke off. Servers have names of their own for how a reply ended. */
async function read(
  chunks: AsyncIterable<OpenAI.ChatCompletionChunk>,
  request: ModelRequest,
): Promise<string | undefined> {
  request.bill(UNREPORTED);
  let text = "";
  let refused = false;
  let finish: string | undefined;
  for await (const chunk of chunks) {
    // Compatible servers leave out fields that OpenAI always sends.
    const choice = chunk.choices?.[0];
    if (typeof choice?.delta?.content === "string") text += choice.delta.content;
    refused ||= Boolean(choice?.delta?.refusal);
    finish = choice?.finish_reason || finish;
    if (chunk.usage) request.bill(tokensOf(chunk.usage));
  }
  if (refused || /filter|safety|refusal|prohibited|recitation|sensitive/i.test(finish ?? ""))
    throw refusal(request.model);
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
  const body = error.error ?? {};
  const details = [code, param, "metadata" in body ? JSON.stringify(body.metadata) : undefined];
  return [message, ...details.flatMap((part) => (typeof part === "string" ? [`(${part})`] : []))].join(" ");
}

function explain(error: unknown, request: ModelRequest, endpoint: Endpoint): Error {
  if (error instanceof SyntaxError) return garbled(request.model, error);
  const { host } = new URL(endpoint.baseUrl);
  const fault =
    error instanceof APIError && (error.status !== undefined || error.error)
      ? {
          status: error.status,
          said: `${host} answered ${excerpt(wordsOf(error))}`,
          retryAfter: error.headers?.get("retry-after"),
        }
      : {
          status: undefined,
          said: `${host} (${endpoint.urlVariable}) could not be reached: ${excerpt(rootCause(error))}`,
        };
  return classify({ ...fault, cause: error }, request, {
    account: `Check ${endpoint.keyVariable}.`,
    model: `Check the model name "${request.model}" and ${endpoint.urlVariable}.`,
  });
}

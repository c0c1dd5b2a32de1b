import { calcPrice } from "@pydantic/genai-prices";
import { GeneratedVoyageAIClient, VoyageAIError } from "voyageai";
import * as z from "zod";
import { withDeadline } from "../../deadline.ts";
import { asFailure, ConfigError, Failure, messageOf, rootOf } from "../../errors.ts";
import { createFetch, type NetworkSettings } from "../../network/fetch.ts";
import { Transient, withRetries } from "../../retry.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import type { Settings } from "../../settings/table.ts";
import type { Outcome } from "../../store/records.ts";
import type { Budget } from "../budget.ts";
import { type Embedder, type EmbedOptions, toUnitLength } from "./embedder.ts";

/** A batch of texts this long stays under 120,000 tokens, the lowest of Voyage's limits, in any script. */
const BATCH = 12;
const MAX_CHARS = 8000;
/** A search can fall back on words, which beats waiting out an overload. */
const MAX_QUERY_RETRY_MS = 3000;

type VoyageSettings = NetworkSettings &
  Pick<
    Settings,
    | "VOYAGE_MODEL"
    | "VOYAGE_API_BASE"
    | "REQUEST_TIMEOUT_MS"
    | "MAX_RETRIES"
    | "BACKSIGHT_PRICES"
    | "BACKSIGHT_DAILY_BUDGET_USD"
  >;

const Reply = z.object({
  data: z.array(z.object({ index: z.int(), embedding: z.array(z.number()).min(1).max(8192) })),
  usage: z.object({ totalTokens: z.int().optional() }).optional(),
});

export function createVoyageEmbedder(apiKey: string, settings: VoyageSettings, budget: Budget): Embedder {
  const model = settings.VOYAGE_MODEL;
  const name = `voyage:${model}`;
  const baseUrl = `${settings.VOYAGE_API_BASE.replace(/\/v1$/, "")}/v1`;
  const send = createFetch(settings);

  async function request(
    input: string[],
    inputType: "query" | "document",
    signal: AbortSignal,
  ): Promise<unknown> {
    // The SDK leaves its timer running after a failed request, which would keep a command from exiting.
    // So that timer gets no time at all, and the request obeys our signal instead.
    let unreached: unknown;
    const client = new GeneratedVoyageAIClient({
      apiKey,
      baseUrl,
      // The SDK keeps only the message of an error from here.
      fetch: (url, init) =>
        send(url, { ...init, signal }).catch((error: unknown) => Promise.reject((unreached = error))),
    });
    try {
      return await client.embed({ model, input, inputType }, { maxRetries: 0, timeoutInSeconds: 0 });
    } catch (error) {
      throw unreached instanceof Failure ? unreached : explain(rootOf(unreached) ?? error, apiKey);
    }
  }

  function priceOf(tokens: number): number | null {
    const own = settings.BACKSIGHT_PRICES?.get(name) ?? settings.BACKSIGHT_PRICES?.get(model);
    if (own) return (tokens * own.input) / 1e6;

    return calcPrice({ input_tokens: tokens }, model, { providerId: "voyageai" })?.total_price ?? null;
  }

  async function admit(signal: AbortSignal): Promise<void> {
    const most = settings.BACKSIGHT_DAILY_BUDGET_USD;
    if (most === undefined) return;
    if ((await budget.spent(signal)) >= most) {
      throw new ConfigError(
        `Voyage is not asked until midnight: BACKSIGHT_DAILY_BUDGET_USD ($${most}) is spent.`,
      );
    }
    if (priceOf(1) === null) {
      throw new ConfigError(
        `Voyage is not asked while there is a daily budget and ${model} has no known price. ` +
          `Set BACKSIGHT_PRICES=${name}=<input>/0, in US dollars for a million tokens.`,
      );
    }
  }

  async function embed(
    texts: readonly string[],
    role: "query" | "document",
    { signal, meter }: EmbedOptions,
  ): Promise<Float32Array[]> {
    await admit(signal);
    const input = texts.map((text) =>
      maskSecrets(text)
        .slice(0, MAX_CHARS)
        .replaceAll(/\p{Surrogate}/gu, ""),
    );
    const startedAt = new Date();
    let outcome: Outcome = "success";
    let tokens: number | undefined = 0;
    try {
      const reply = Reply.safeParse(
        await withDeadline(settings.REQUEST_TIMEOUT_MS, signal, (deadline) =>
          withRetries(() => request(input, role, deadline), {
            retries: settings.MAX_RETRIES,
            withinMs: role === "query" ? MAX_QUERY_RETRY_MS : settings.REQUEST_TIMEOUT_MS,
            signal: deadline,
            kind: "embedding_provider",
          }),
        ),
      ).data;
      tokens = reply?.usage?.totalTokens;
      return input.map((_, position) => {
        const found = reply?.data.find(({ index }) => index === position);
        if (!found)
          throw new Failure("embedding_provider", "Voyage's reply lacks a vector. Check VOYAGE_API_BASE.");
        return toUnitLength(found.embedding);
      });
    } catch (error) {
      outcome = asFailure(error).kind;
      throw error;
    } finally {
      const pass = {
        provider: "voyage",
        model: name,
        outcome,
        startedAt,
        durationMs: Date.now() - startedAt.getTime(),
        inputTokens: tokens ?? 0,
        outputTokens: 0,
        costUsd: tokens === undefined ? null : tokens && priceOf(tokens),
      };
      budget.charge(pass);
      meter?.(pass);
    }
  }

  return {
    space: name,
    // These thresholds are Parallax's. They have not been measured here.
    calibration: {
      weight: 0.7,
      related: 0.55,
      withWords: 0.55,
      near: 0.55,
      crowding: 0,
      englishOnly: false,
      overlapping: 0.75,
      same: 0.9,
    },
    batch: BATCH,
    warm: () => true,
    embed,
  };
}

function explain(error: unknown, apiKey: string): Error {
  const status = error instanceof VoyageAIError ? error.statusCode : undefined;
  const body = z.object({ body: z.object({ detail: z.string() }) }).safeParse(error).data?.body;
  const detail = (body?.detail ?? messageOf(error)).replaceAll(apiKey, "<VOYAGE_API_KEY>").slice(0, 300);
  const options = { cause: error };
  if (status === undefined) return new Transient(`Cannot reach Voyage (${detail}).`, options);
  const message = `Voyage answered HTTP ${status} (${detail}).`;
  if (status === 429 || status >= 500) {
    const retryAfter =
      error instanceof VoyageAIError ? error.rawResponse?.headers.get("retry-after") : undefined;
    return new Transient(message, { ...options, status, retryAfter });
  }
  const suspect = status === 401 || status === 403 ? "VOYAGE_API_KEY" : "VOYAGE_MODEL and VOYAGE_API_BASE";
  return new Failure("embedding_provider", `${message} Check ${suspect}.`, options);
}

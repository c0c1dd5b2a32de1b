import * as z from "zod";
import { withDeadline } from "../deadline.ts";
import { asFailure, ConfigError, Failure } from "../errors.ts";
import { withRetries } from "../retry.ts";
import type { Settings } from "../settings/table.ts";
import type { Outcome, PassRecord } from "../store/records.ts";
import { fence } from "./fence.ts";
import { costOf } from "./prices.ts";
import type { Tokens } from "./provider.ts";
import type { Providers } from "./providers.ts";
import type { Route } from "./routing.ts";
import type { ModelSpec } from "./spec.ts";

/** One question for one model, answered as JSON of `schema`. */
export interface Pass<T> {
  /** Our own words only. */
  instructions: string;
  /** Fenced material that several passes share, which providers may cache. */
  evidence?: string;
  prompt: string;
  /** An object whose fields are all required (`nullable`, not `optional`), with no `z.record`. */
  schema: z.ZodType<T>;
  /** Says what is wrong with an answer that fits the schema but cannot be used. */
  violation?(answer: T): string | undefined | Promise<string | undefined>;
  /** After an unusable answer, ask once more, quoting the violation. */
  retry?: boolean;
  timeoutMs?: number;
  /** Stops this pass alone. It replaces the call's signal, so derive it from that one. */
  signal?: AbortSignal;
}

export interface Answer<T> {
  value: T;
  model: string;
  /** 2 if the first answer was unusable. */
  attempts: number;
}

export type Reply<T> = ({ ok: true } & Answer<T>) | { ok: false; model: string; failure: Failure };

/** The models that serve one call. Seat i belongs to model i mod n. */
export interface Panel {
  models: readonly ModelSpec[];
  ask<T>(pass: Pass<T>, seat?: number): Promise<Answer<T>>;
  /** Runs the passes in parallel, one for each seat. Only cancellation throws: a failed pass is a reply. */
  convene<T>(passes: readonly Pass<T>[]): Promise<Reply<T>[]>;
}

export interface PanelOptions {
  route: Route;
  providers: Providers;
  settings: Pick<Settings, "REQUEST_TIMEOUT_MS" | "MAX_RETRIES" | "BACKSIGHT_PRICES">;
  signal: AbortSignal;
  /** Hears of each pass exactly once, however it ends. */
  meter: (pass: PassRecord) => void;
}

type Checked<T> = { value: T } | { violation: string; text: string };

export function createPanel({ route, providers, settings, signal, meter }: PanelOptions): Panel {
  function seated(seat: number): ModelSpec {
    const spec = route.models[seat % route.models.length];
    if (!spec) throw new ConfigError("This needs a model, and none is configured. Set ANTHROPIC_API_KEY.");
    return spec;
  }

  async function run<T>(spec: ModelSpec, pass: Pass<T>, prompt: string): Promise<Checked<T>> {
    const provider = await providers(spec);
    const timeoutMs = pass.timeoutMs ?? settings.REQUEST_TIMEOUT_MS;
    const startedAt = new Date();
    const bills: Tokens[] = [];
    let outcome: Outcome = "success";
    try {
      const { text } = await withDeadline(timeoutMs, pass.signal ?? signal, (deadline) =>
        withRetries(
          () => {
            const attempt = bills.length;
            const { instructions, evidence, schema } = pass;
            const bill = (tokens: Tokens): void => void (bills[attempt] = tokens);
            const { model } = spec;
            return provider.complete({
              model,
              effort: route.effort,
              instructions,
              evidence,
              prompt,
              schema,
              bill,
              signal: deadline,
            });
          },
          { retries: settings.MAX_RETRIES, signal: deadline },
        ),
      );
      const checked = await validate(text, pass);
      if ("violation" in checked) outcome = "validation_failure";
      return checked;
    } catch (error) {
      const failure = asFailure(error);
      outcome = failure.kind;
      if (error instanceof Failure || outcome !== "timeout") throw failure;
      const advice = pass.timeoutMs ? "" : " Try again, or raise REQUEST_TIMEOUT_MS.";
      throw new Failure("timeout", `${spec.name} did not answer in ${timeoutMs / 1000} s.${advice}`, {
        cause: error,
      });
    } finally {
      const durationMs = Date.now() - startedAt.getTime();
      const tokens = sum(bills);
      const costUsd = await costOf(spec, tokens, settings.BACKSIGHT_PRICES);
      const { input: inputTokens, output: outputTokens } = tokens;
      meter({
        provider: spec.provider,
        model: spec.name,
        outcome,
        startedAt,
        durationMs,
        inputTokens,
        outputTokens,
        costUsd,
      });
    }
  }

  async function ask<T>(pass: Pass<T>, seat = 0): Promise<Answer<T>> {
    const spec = seated(seat);
    let checked = await run(spec, pass, pass.prompt);
    let attempts = 1;
    if ("violation" in checked && pass.retry) {
      checked = await run(spec, pass, secondChance(pass.prompt, checked));
      attempts = 2;
    }
    if ("value" in checked) return { value: checked.value, model: spec.name, attempts };
    throw new Failure("validation_failure", `${spec.name} gave an unusable answer: ${checked.violation}`);
  }

  async function convene<T>(passes: readonly Pass<T>[]): Promise<Reply<T>[]> {
    const replies = await Promise.all(
      passes.map(async (pass, seat): Promise<Reply<T>> => {
        const model = seated(seat).name;
        try {
          return { ok: true, ...(await ask(pass, seat)) };
        } catch (error) {
          return { ok: false, model, failure: asFailure(error) };
        }
      }),
    );
    signal.throwIfAborted();
    return replies;
  }

  return { models: route.models, ask, convene };
}

async function validate<T>(text: string, pass: Pass<T>): Promise<Checked<T>> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return { violation: "The reply is not JSON.", text };
  }
  const parsed = pass.schema.safeParse(json);
  if (!parsed.success) return { violation: z.prettifyError(parsed.error), text };
  const violation = await pass.violation?.(parsed.data);
  return violation === undefined ? { value: parsed.data } : { violation, text };
}

function secondChance(prompt: string, { text, violation }: { text: string; violation: string }): string {
  return [
    prompt,
    "Your first answer could not be used. Here it is, and then what is wrong with it.",
    fence("first-answer", text),
    fence("problem", violation),
    "Answer again in full, with that put right.",
  ].join("\n\n");
}

function sum(bills: readonly Tokens[]): Tokens {
  const total = (part: keyof Tokens): number => bills.reduce((count, bill) => count + (bill[part] ?? 0), 0);
  return {
    input: total("input"),
    output: total("output"),
    cacheRead: total("cacheRead"),
    cacheWrite: total("cacheWrite"),
  };
}

import * as z from "zod";
import { withDeadline } from "../deadline.ts";
import { asFailure, Failure, InputError } from "../errors.ts";
import { sumOf } from "../lists.ts";
import { withRetries } from "../retry.ts";
import { holdsMask, maskedJson, maskSecrets } from "../secrets/mask.ts";
import { type Effort, thinksLong } from "../settings/sections/models.ts";
import type { Settings } from "../settings/table.ts";
import type { Outcome, PassRecord } from "../store/records.ts";
import { clip } from "../text.ts";
import type { Budget } from "./budget.ts";
import { MASK_RULE } from "./fence.ts";
import { jsonIn, parseAnswer } from "./json.ts";
import { costOf } from "./prices.ts";
import type { ModelReply, Provider, SessionUse, Tokens } from "./provider.ts";
import type { Providers } from "./providers.ts";
import { canRead, type ModelSpec } from "./spec.ts";

/** One question for one model, answered as JSON of `schema`. */
export interface Pass<T> {
  /** Our own words only. */
  instructions: string;
  /** Fenced material that several passes share, which providers may cache. */
  evidence?: string | undefined;
  prompt: string;
  /** An object whose fields are all required (`nullable`, not `optional`), with no `z.record`. */
  schema: z.ZodType<T>;
  /** Says what is wrong with an answer that fits the schema but cannot be used. */
  violation?(answer: T): string | undefined | Promise<string | undefined>;
  /** After an unusable answer, ask once more, quoting the violation. A kept session is continued for it. */
  retry?: boolean;
  /** Mend slightly broken JSON, such as a trailing comma or single quotes. */
  repair?: boolean;
  /** A folder in which a CLI judge works, read-only. Other models ignore it: see `canRead`. */
  workspace?: string | undefined;
  /** Lets the model search the web. Those that cannot ignore it. */
  webSearch?: boolean | undefined;
  /** Only CLI judges have sessions. Other models ignore `keep`, and refuse `resume`. */
  session?: SessionUse | undefined;
  /** Counted from when the pass leaves the queue. */
  timeoutMs?: number | undefined;
  /** Stops this pass alone. It replaces the call's signal, so derive it from that one. */
  signal?: AbortSignal;
}

/** What the passes of one call share. */
export interface Sitting {
  providers: Providers;
  budget: Budget;
  effort: Effort | undefined;
  settings: Settings;
  signal: AbortSignal;
  /** Takes our own keys out of material, which may be a config file or a log that holds one. */
  redact: (text: string) => string;
  /** Hides every secret that it can recognise in a failure, which may quote a provider or a CLI. */
  mask: (text: string) => string;
  onSend?: (() => void) | undefined;
  /** Hears of each pass that was sent exactly once, however it ends. */
  meter: (pass: PassRecord) => void;
}

export type Checked<T> = ModelReply & ({ value: T } | { violation: string; misshapen: boolean });

/** Queues, sends, validates and meters one pass. */
export async function runPass<T>(spec: ModelSpec, pass: Pass<T>, sitting: Sitting): Promise<Checked<T>> {
  if (pass.session && "resume" in pass.session && !canRead(spec)) {
    throw new InputError(`${spec.name} keeps no sessions, so it cannot resume one. Only CLI judges do.`);
  }
  const signal = pass.signal ?? sitting.signal;
  const { provider, slots } = await sitting.providers(spec);
  return slots.hold(signal, async () => {
    await sitting.budget.admit(spec, signal);
    sitting.onSend?.();
    const startedAt = new Date();
    const bills: Tokens[] = [];
    let outcome: Outcome = "success";
    try {
      const checked = await validate(await send(provider, spec, pass, sitting, bills), pass);
      if ("violation" in checked) outcome = "validation_failure";
      return checked;
    } catch (error) {
      const failure = asFailure(error);
      outcome = failure.kind;
      failure.message = sitting.mask(failure.message);
      throw failure;
    } finally {
      const durationMs = Date.now() - startedAt.getTime();
      const costs = await Promise.all(
        bills.map((bill) => costOf(spec, bill, sitting.settings.BACKSIGHT_PRICES)),
      );
      const known = costs.filter((cost) => cost !== null);
      const record: PassRecord = {
        provider: spec.provider === "cli" ? `cli:${spec.cli}` : spec.provider,
        model: spec.name,
        outcome,
        startedAt,
        durationMs,
        inputTokens: sumOf(bills, ({ input }) => input),
        outputTokens: sumOf(bills, ({ output }) => output),
        costUsd: known.length === costs.length ? sumOf(known, (cost) => cost) : null,
      };
      sitting.budget.charge(record);
      sitting.meter(record);
    }
  });
}

/** Tries until the deadline, and adds what each attempt used to `bills`. */
async function send<T>(
  provider: Provider,
  spec: ModelSpec,
  pass: Pass<T>,
  { settings, effort, signal, redact }: Sitting,
  bills: Tokens[],
): Promise<ModelReply> {
  const evidence = pass.evidence && maskSecrets(redact(pass.evidence));
  const prompt = maskSecrets(redact(pass.prompt));
  const { instructions, schema, workspace, webSearch = false, session } = pass;
  const meetsMasks =
    holdsMask(evidence ?? "") || holdsMask(prompt) || (workspace !== undefined && canRead(spec));
  const request = {
    model: spec.model,
    effort,
    instructions: meetsMasks ? `${instructions}\n\n${MASK_RULE}` : instructions,
    evidence,
    prompt,
    schema,
    maxTokens: settings.BACKSIGHT_MAX_OUTPUT_TOKENS,
    workspace,
    webSearch,
    session,
  };
  const setting = thinksLong(effort) ? "BACKSIGHT_MAX_EFFORT_TIMEOUT_MS" : "REQUEST_TIMEOUT_MS";
  const timeoutMs = pass.timeoutMs ?? settings[setting];
  try {
    return await withDeadline(timeoutMs, pass.signal ?? signal, (deadline) =>
      withRetries(
        () => {
          const attempt = bills.length;
          return provider.complete({
            ...request,
            signal: deadline,
            bill: (tokens) => void (bills[attempt] = tokens),
          });
        },
        { retries: settings.MAX_RETRIES, withinMs: timeoutMs, signal: deadline },
      ),
    );
  } catch (error) {
    if (error instanceof Failure || asFailure(error).kind !== "timeout") throw error;
    const advice = pass.timeoutMs ? "" : ` Try again, or raise ${setting}.`;
    throw new Failure("timeout", `${spec.name} did not answer in ${timeoutMs / 1000} s.${advice}`, {
      cause: error,
    });
  }
}

/** The fields of any answer that code looks up, runs or applies. They are masked only where they are kept. */
const VERBATIM = ["quote", "wording", "literal", "pattern", "old_text", "new_text", "form", "goal"];

async function validate<T>(reply: ModelReply, pass: Pass<T>): Promise<Checked<T>> {
  const json = await jsonIn(reply.text, { repair: pass.repair ?? false });
  if (json === undefined) return { ...reply, violation: "The reply is not JSON.", misshapen: true };
  // A reviewer may have read a secret by itself. Once cut or reshaped, it might not be recognised.
  const parsed = parseAnswer(pass.schema, JSON.parse(maskedJson(json, { except: VERBATIM })));
  if (!parsed.success)
    return { ...reply, violation: clip(z.prettifyError(parsed.error), 1500), misshapen: true };
  const violation = await pass.violation?.(parsed.data);
  return violation === undefined
    ? { ...reply, value: parsed.data }
    : { ...reply, violation, misshapen: false };
}

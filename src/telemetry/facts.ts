import * as z from "zod";
import { EFFORTS } from "../settings/sections/models.ts";
import {
  type CallRecord,
  isCall,
  type PassRecord,
  SIGNAL_KINDS,
  type Totals,
  totalsByModel,
  totalsOf,
} from "../store/records.ts";
import { publicModel, publicProvider } from "./model-names.ts";

/** What does not fit is left out. */
const allowed = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);

// The allow-list. No field admits free text, so nothing that a tool notes can leave by accident.
const Noted = z.object({
  verdict: allowed(z.enum(["silence", "flag", "hold"])),
  observed: allowed(z.enum(["flag", "hold"])),
  signals: z.array(z.enum([...SIGNAL_KINDS, "other"]).catch("other")).catch([]),
  suppressed: z.boolean().catch(false),
  fail_open: z.boolean().catch(false),
  review_ran: z.boolean().catch(false),
  surfaced: z
    .array(z.unknown())
    .transform((ids) => ids.length)
    .catch(0),
  consolidation: allowed(z.enum(["supersede", "merge", "capture_proposed", "capture_dropped"])),
  source_id: allowed(z.uuid()),
  target_id: allowed(z.uuid()),
});

const Overrides = z.object({
  depth: allowed(z.enum(["quick", "standard", "deep"])),
  effort: allowed(z.enum(EFFORTS)),
  passes: allowed(z.int()),
});

const Request = z.object({
  id: allowed(z.union([z.string().regex(/^\d{1,16}$/), z.uuid()])),
  protocolVersion: allowed(z.iso.date()),
});

export interface PassFacts extends PassRecord {
  operation: "chat" | "embeddings";
}

/** All of a record that may be exported. Spans and metrics are made from this alone. */
export interface CallFacts
  extends Pick<CallRecord, "sessionId" | "tool" | "outcome" | "startedAt" | "latencyMs"> {
  /** False for our own work, which is recorded for its cost. */
  isToolCall: boolean;
  /** Set if it came over MCP. */
  request: z.output<typeof Request> | undefined;
  /** Set for a checkpoint. */
  boundary: string | undefined;
  /** The caller's ids. Its trace state is free text, and is not passed on. */
  parent: { traceId: string; spanId: string; traceFlags: number } | undefined;
  passes: PassFacts[];
  /** The one with the most tokens first. */
  models: string[];
  totals: Totals;
  overrides: z.output<typeof Overrides>;
  noted: z.output<typeof Noted>;
}

export async function factsOf(record: CallRecord, namedModels: readonly string[]): Promise<CallFacts> {
  const { sessionId, tool, outcome, startedAt, latencyMs } = record;
  const passes = await Promise.all(record.passes.map((pass) => passFactsOf(pass, namedModels)));
  const [, traceId, spanId, flags = ""] =
    /^[\da-f]{2}-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})$/.exec(record.trace?.traceparent ?? "") ?? [];
  return {
    sessionId,
    tool,
    outcome,
    startedAt,
    latencyMs,
    isToolCall: isCall(record),
    request: record.request && Request.parse(record.request),
    // From the name, since a call with bad input ends before it notes anything.
    boundary: /^checkpoint_(\w+)$/.exec(tool)?.[1],
    parent: traceId && spanId ? { traceId, spanId, traceFlags: Number.parseInt(flags, 16) } : undefined,
    passes,
    models: totalsByModel(passes).map(({ model }) => model),
    totals: totalsOf(passes),
    overrides: Overrides.parse(record.overrides),
    noted: Noted.parse(record.details ?? {}),
  };
}

async function passFactsOf(pass: PassRecord, namedModels: readonly string[]): Promise<PassFacts> {
  const { outcome, startedAt, durationMs, inputTokens, outputTokens, costUsd } = pass;
  return {
    operation: pass.provider === "voyage" ? "embeddings" : "chat",
    provider: publicProvider(pass.provider),
    model: await publicModel(pass, namedModels),
    outcome,
    startedAt,
    durationMs,
    inputTokens,
    outputTokens,
    costUsd,
  };
}

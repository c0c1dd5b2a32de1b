import type { ErrorClass } from "../errors.ts";
import { sumOf } from "../lists.ts";
import { maskedJson, maskSecrets } from "../secrets/mask.ts";
import type { Database } from "./driver.ts";
import { statement } from "./statement.ts";

export type Outcome = "success" | ErrorClass;

/** What a checkpoint can find. */
export const SIGNAL_KINDS = [
  "destructive_action",
  "memory_conflict",
  "repetition",
  "repeated_failure",
  "unsupported_claim",
  "self_contradiction",
  "preference_violation",
  "lost_work",
  "unchecked_work",
  "objection",
] as const;

/** One request to a model, with its retries. */
export interface PassRecord {
  provider: string;
  model: string;
  outcome: Outcome;
  startedAt: Date;
  durationMs: number;
  /** Cached tokens included. */
  inputTokens: number;
  outputTokens: number;
  /** Null when the price is unknown. */
  costUsd: number | null;
}

/** What a tool notes about a call. Never a secret, and never a memory's text: name a memory by its id. */
export type Details = Record<string, string | number | boolean | null | string[]>;

/** The W3C trace context that the caller sent. */
export interface Trace {
  traceparent: string;
  tracestate?: string | undefined;
}

/** How a call came over MCP. Both values are the client's own, so either may be any text. */
export interface McpRequest {
  id: string;
  protocolVersion: string | undefined;
}

/** Backsight's own work goes under these names. What it spends is counted, but it is nobody's call. */
const OWN_WORK = ["memory_index", "doctor"];

export function isCall({ tool }: { tool: string }): boolean {
  return !OWN_WORK.includes(tool);
}

/** One tool call, however it ended. */
export interface CallRecord {
  id: string;
  sessionId: string;
  tool: string;
  outcome: Outcome;
  startedAt: Date;
  latencyMs: number;
  passes: PassRecord[];
  /** The caller's own choices, where it made them. */
  overrides: { depth?: string | undefined; effort?: string | undefined; passes?: number | undefined };
  trace?: Trace | undefined;
  /** Absent for a call from the command line. */
  request?: McpRequest | undefined;
  /** Where it was at work. The first of these that is in a project decides which it belongs to. */
  folders?: string[];
  details?: Details | undefined;
}

/** Gives the number under which a record's project is stored. */
export type ProjectLookup = (db: Database, folders: readonly string[]) => number;

export interface Totals {
  input_tokens: number;
  output_tokens: number;
  /** Null if any pass has an unknown price. */
  cost_usd: number | null;
}

export function totalsOf(passes: readonly PassRecord[]): Totals {
  return {
    input_tokens: sumOf(passes, (pass) => pass.inputTokens),
    output_tokens: sumOf(passes, (pass) => pass.outputTokens),
    cost_usd: passes.some((pass) => pass.costUsd === null)
      ? null
      : Number(sumOf(passes, (pass) => pass.costUsd ?? 0).toFixed(9)),
  };
}

/** Totals for each model, the one with the most tokens first. */
export function totalsByModel(passes: readonly PassRecord[]): (Totals & { model: string })[] {
  return [...new Set(passes.map((pass) => pass.model))]
    .map((model) => ({ model, ...totalsOf(passes.filter((pass) => pass.model === model)) }))
    .sort((a, b) => b.input_tokens + b.output_tokens - a.input_tokens - a.output_tokens);
}

const insertCall = statement(`
  INSERT INTO invocation_records (id, session_id, tool, outcome, created_at, latency_ms, model, models,
    usage_by_model, input_tokens, output_tokens, cost_usd, depth, effort, passes, traceparent, tracestate, details,
    project)
  VALUES (@id, @sessionId, @tool, @outcome, @createdAt, @latencyMs, @model, @models,
    @usage, @input_tokens, @output_tokens, @cost_usd, @depth, @effort, @count, @traceparent, @tracestate, @details,
    @project)`);

export function insertRecords(db: Database, records: readonly CallRecord[], projectOf?: ProjectLookup): void {
  for (const call of records) {
    // A job's record is stored after each pass, and each takes the place of the last.
    if (call.passes.length > 0) {
      const earlier = "DELETE FROM invocation_records WHERE created_at = ? AND id = ?";
      db.prepare(earlier).run(call.startedAt.toISOString(), call.id);
    }
    const usage = totalsByModel(call.passes);
    const { lastInsertRowid: record } = insertCall(db).run({
      ...call,
      ...totalsOf(call.passes),
      createdAt: call.startedAt.toISOString(),
      model: usage[0]?.model,
      models: JSON.stringify(usage.map(({ model }) => model)),
      usage: JSON.stringify(usage.map((totals) => ({ ...totals, pricing_known: totals.cost_usd !== null }))),
      depth: call.overrides.depth,
      effort: call.overrides.effort,
      count: call.overrides.passes,
      traceparent: call.trace?.traceparent,
      tracestate: call.trace?.tracestate && maskSecrets(call.trace.tracestate),
      details: call.details && maskedJson(call.details),
      project: projectOf?.(db, call.folders ?? []),
    });
    for (const [position, pass] of call.passes.entries()) {
      db.prepare(`
        INSERT INTO model_passes
        VALUES (@record, @position, @provider, @model, @outcome, @startedAt, @durationMs, @inputTokens,
          @outputTokens, @costUsd)`).run({
        ...pass,
        record,
        position,
        startedAt: pass.startedAt.toISOString(),
      });
    }
  }
}

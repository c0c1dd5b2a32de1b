import {
  type Attributes,
  type Context,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import type { CallFacts, PassFacts } from "./facts.ts";
import { type Names, passAttributes, passError } from "./names.ts";

interface Shape {
  name: string;
  kind: SpanKind;
  startedAt: Date;
  durationMs: number;
  attributes: Attributes;
}

/** One span for the call, and under it one for each pass and for what a hook or a save decided. */
export function emitSpans(tracer: Tracer, names: Names, call: CallFacts): void {
  function emit({ name, kind, startedAt, durationMs, attributes }: Shape, parent: Context): Context {
    const all = { ...attributes, [names.own("session_id")]: call.sessionId };
    const span = tracer.startSpan(name, { kind, startTime: startedAt, attributes: all }, parent);
    if (attributes["error.type"]) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(startedAt.getTime() + durationMs);
    return trace.setSpan(parent, span);
  }

  const caller = call.parent
    ? trace.setSpanContext(ROOT_CONTEXT, { ...call.parent, isRemote: true })
    : ROOT_CONTEXT;
  const inside = emit(callShape(names, call), caller);
  for (const pass of call.passes) emit(passShape(names, call, pass), inside);
  for (const shape of decisionShapes(names, call)) emit(shape, inside);
}

function callShape(names: Names, call: CallFacts): Shape {
  const { tool, outcome, models, totals, passes } = call;
  const main = passes.find(({ model }) => model === models[0]);
  return {
    name: names.callSpan(call),
    kind: call.request ? SpanKind.SERVER : SpanKind.INTERNAL,
    startedAt: call.startedAt,
    durationMs: call.latencyMs,
    attributes: {
      ...names.callAttributes(call),
      "jsonrpc.request.id": call.request?.id,
      ...(main && {
        "gen_ai.request.model": main.model,
        "gen_ai.provider.name": main.provider,
        "gen_ai.usage.input_tokens": totals.input_tokens,
        "gen_ai.usage.output_tokens": totals.output_tokens,
      }),
      ...names.ownAttributes({
        tool,
        outcome,
        models: main && models,
        cost_usd: totals.cost_usd ?? undefined,
        cost_estimated: totals.cost_usd === null,
        ...call.overrides,
      }),
    },
  };
}

function passShape(names: Names, { tool }: CallFacts, pass: PassFacts): Shape {
  return {
    name: `${pass.operation} ${pass.model}`,
    kind: SpanKind.CLIENT,
    startedAt: pass.startedAt,
    durationMs: pass.durationMs,
    attributes: {
      ...passAttributes(pass),
      ...passError(pass),
      "gen_ai.usage.input_tokens": pass.inputTokens,
      ...(pass.operation === "chat" && { "gen_ai.usage.output_tokens": pass.outputTokens }),
      ...names.ownAttributes({ "pass.tool": tool, "pass.cost_usd": pass.costUsd ?? undefined }),
    },
  };
}

function decisionShapes(names: Names, call: CallFacts): Shape[] {
  const { boundary, noted, totals, startedAt, latencyMs } = call;
  const shape = (name: string, own: Attributes, others: Attributes = {}): Shape => ({
    name: names.own(name),
    kind: SpanKind.INTERNAL,
    startedAt,
    durationMs: latencyMs,
    attributes: { ...names.ownAttributes(own), ...others },
  });
  const shapes = [
    boundary !== undefined &&
      shape(`checkpoint.${boundary}`, {
        "checkpoint.boundary": boundary,
        "checkpoint.verdict": noted.verdict ?? "silence",
        "checkpoint.observed": noted.observed,
        "checkpoint.signals": noted.signals,
        "checkpoint.suppressed": noted.suppressed,
        "checkpoint.fail_open": noted.fail_open,
        "checkpoint.review_ran": noted.review_ran,
        "checkpoint.cost_usd": totals.cost_usd ?? undefined,
      }),
    call.tool === "surface" &&
      shape(
        "push",
        { "push.surfaced_count": noted.surfaced, "push.fail_open": noted.fail_open },
        { "gen_ai.usage.input_tokens": totals.input_tokens },
      ),
    noted.consolidation !== undefined &&
      shape("consolidation", {
        "consolidation.action": noted.consolidation,
        "consolidation.source_id": noted.source_id,
        "consolidation.target_id": noted.target_id,
      }),
  ];
  return shapes.filter((candidate) => candidate !== false);
}

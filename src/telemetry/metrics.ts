import type { Counter, Histogram, Meter } from "@opentelemetry/api";
import type { CallFacts, PassFacts } from "./facts.ts";
import { type Names, passAttributes, passError } from "./names.ts";

// The conventions' boundaries, with more at each end: a hook takes a millisecond and a review many minutes.
const CALL_SECONDS = [
  0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 900, 1800,
];
const PASS_SECONDS = Array.from({ length: 18 }, (_, step) => 0.01 * 2 ** step);
const TOKENS = Array.from({ length: 14 }, (_, step) => 4 ** step);

/** Returns the function that adds one call to every metric. */
export function createMeasurer(meter: Meter, names: Names): (call: CallFacts) => void {
  const instruments = instrumentsOf(meter, names);
  return (call) => {
    if (call.isToolCall) measureCall(instruments, names, call);
    measureDecisions(instruments, names, call);
    for (const pass of call.passes) measurePass(instruments, names, call, pass);
  };
}

type Instruments = ReturnType<typeof instrumentsOf>;

function instrumentsOf(meter: Meter, names: Names) {
  const counter = (name: string, unit: string, description: string): Counter =>
    meter.createCounter(name, { unit, description });
  const histogram = (name: string, boundaries: number[], description: string): Histogram =>
    meter.createHistogram(name, {
      unit: boundaries === TOKENS ? "{token}" : "s",
      description,
      advice: { explicitBucketBoundaries: boundaries },
    });
  const inference = "gen_ai.client.inference";
  return {
    calls: counter(names.own("invocations"), "{call}", "Calls, however they ended."),
    callTime: histogram(names.own("invocation.duration"), CALL_SECONDS, "How long a call took."),
    cost: counter(names.own("cost"), "USD", "The cost of passes whose price is known."),
    unpriced: counter(names.own("unpriced_passes"), "{pass}", "Passes whose price is unknown."),
    checkpoints: counter(names.own("checkpoint.evaluations"), "{call}", "Checkpoints, by verdict."),
    checkpointTime: histogram(names.own("checkpoint.duration"), CALL_SECONDS, "How long a checkpoint took."),
    pushes: counter(names.own("push.evaluations"), "{call}", "Searches for memories that bear on a prompt."),
    consolidations: counter(names.own("consolidation.actions"), "{action}", "Memories retired or proposed."),
    tokens: histogram("gen_ai.client.token.usage", TOKENS, "Tokens in one pass of any kind."),
    mcpTime: histogram("mcp.server.operation.duration", CALL_SECONDS, "How long a request took."),
    chatTime: histogram(`${inference}.duration`, PASS_SECONDS, "How long a pass took."),
    input: {
      total: counter(`${inference}.usage.input_tokens`, "{token}", "Input tokens, cached ones included."),
      each: histogram(`${inference}.operation.input_tokens`, TOKENS, "Input tokens in one pass."),
    },
    output: {
      total: counter(`${inference}.usage.output_tokens`, "{token}", "Output tokens."),
      each: histogram(`${inference}.operation.output_tokens`, TOKENS, "Output tokens in one pass."),
    },
    embeddingTime: histogram("gen_ai.client.operation.duration", PASS_SECONDS, "How long an embedding took."),
    embeddingTokens: histogram("gen_ai.client.embeddings.operation.input_tokens", TOKENS, "Tokens embedded."),
  };
}

function measureCall(instruments: Instruments, names: Names, call: CallFacts): void {
  const { tool, outcome } = call;
  const [model = "none"] = call.models;
  const attributes = names.ownAttributes({ tool, outcome });
  instruments.calls.add(1, { ...attributes, "gen_ai.request.model": model });
  instruments.callTime.record(call.latencyMs / 1000, attributes);
  if (call.request) instruments.mcpTime.record(call.latencyMs / 1000, names.callAttributes(call));
}

function measureDecisions(instruments: Instruments, names: Names, call: CallFacts): void {
  const { verdict = "silence", observed, suppressed, fail_open, surfaced, consolidation } = call.noted;
  if (call.boundary) {
    const attributes = { "checkpoint.boundary": call.boundary, "checkpoint.verdict": verdict };
    instruments.checkpointTime.record(call.latencyMs / 1000, names.ownAttributes(attributes));
    instruments.checkpoints.add(
      1,
      names.ownAttributes({
        ...attributes,
        "checkpoint.suppressed": suppressed,
        "checkpoint.fail_open": fail_open,
        "checkpoint.observed": observed ?? "none",
      }),
    );
  }
  if (call.tool === "surface") {
    const answered = surfaced > 0 ? "surfaced" : "silent";
    instruments.pushes.add(1, names.ownAttributes({ "push.outcome": fail_open ? "fail_open" : answered }));
  }
  if (consolidation)
    instruments.consolidations.add(1, names.ownAttributes({ "consolidation.action": consolidation }));
}

function measurePass(instruments: Instruments, names: Names, { tool }: CallFacts, pass: PassFacts): void {
  const byTool = names.ownAttributes({ tool });
  const payer = { ...byTool, "gen_ai.request.model": pass.model };
  if (pass.costUsd === null) instruments.unpriced.add(1, payer);
  else instruments.cost.add(pass.costUsd, payer);

  const attributes = { ...byTool, ...passAttributes(pass) };
  const isChat = pass.operation === "chat";
  const time = isChat ? instruments.chatTime : instruments.embeddingTime;
  time.record(pass.durationMs / 1000, { ...attributes, ...passError(pass) });
  for (const [type, tokens] of [
    ["input", pass.inputTokens],
    ["output", pass.outputTokens],
  ] as const) {
    // A pass that failed before it was billed has no count, which is not a count of zero.
    if (tokens === 0) continue;
    instruments.tokens.record(tokens, { ...attributes, "gen_ai.token.type": type });
    (isChat ? instruments[type].each : instruments.embeddingTokens).record(tokens, attributes);
    if (isChat) instruments[type].total.add(tokens, { ...attributes, "gen_ai.token.modality": "text" });
  }
}

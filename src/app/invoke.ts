import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { describeFailure, type Failure, InputError } from "../errors.ts";
import { log } from "../log.ts";
import { totalsByModel, totalsOf } from "../store/records.ts";
import { type Origin, openCall } from "./call.ts";
import type { Runtime } from "./runtime.ts";

import type { Arguments, Tool } from "./tool.ts";

export type Invocation =
  /** With `job`, the work goes on in the background, and the result only says so. */
  | { ok: true; result: Record<string, unknown>; text: string; job?: string }
  | { ok: false; failure: Failure; text: string };

const Overrides = z.object({
  depth: z.string().optional(),
  effort: z.string().optional(),
  passes: z.int().optional(),
});

/** Validates, runs, meters and records one call. It never throws. */
export async function invoke(
  tool: Tool,
  args: Arguments,
  runtime: Runtime,
  origin: Origin,
): Promise<Invocation> {
  const folder = [args["repo_path"], args["cwd"]].find((value) => typeof value === "string");
  const { call, record, elapsedMs, fail, end } = openCall(tool.name, runtime, { ...origin, folder });

  function answer(output: Record<string, unknown>): Invocation {
    const models = totalsByModel(record.passes).map(({ model }) => model);
    // Parsing also drops stray keys, which would make a client reject the whole result.
    const result = tool.output.parse(
      models.length > 0 ? { ...output, usage: { models, ...totalsOf(record.passes) } } : output,
    );
    return succeeded(tool, result, args);
  }

  try {
    if (origin.refusal) throw origin.refusal;
    const input = parseInput(tool, args);
    record.overrides = Overrides.parse(input);
    return answer(await tool.run(input, call));
  } catch (error) {
    const { failure, text } = fail(error);
    if (!tool.failOpen) return { ok: false, failure, text };
    if (failure.kind !== "cancelled") log.warn(`${tool.name} stayed silent: ${text}`);
    call.note({ fail_open: true });
    return answer(tool.failOpen(failure, Math.round(elapsedMs())));
  } finally {
    end();
  }
}

export function succeeded(
  tool: Pick<Tool, "text">,
  result: Record<string, unknown>,
  args: Arguments = {},
): Invocation {
  return { ok: true, result, text: tool.text?.(result, args) ?? JSON.stringify(result) };
}

export function failed(failure: Failure): Invocation {
  return { ok: false, failure, text: describeFailure(failure) };
}

function parseInput(tool: Tool, args: Arguments): Arguments {
  // Models and other languages' clients often send null for an argument that they mean to leave out.
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  const parsed = tool.input.safeParse(given, {
    error: (issue) => (issue.input === undefined ? "is required" : undefined),
  });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 8).map((issue) => {
    if (issue.path.length > 0) return `${toDotPath(issue.path)}: ${issue.message}`;
    const known = issue.code === "unrecognized_keys" && Object.keys(tool.input.shape).join(", ");
    return known ? `${issue.message.slice(0, 200)} (${tool.name} takes ${known})` : issue.message;
  });
  throw new InputError(`${problems.join("; ")}.`);
}

import * as z from "zod";
import type { Entry, Listing, ObjectSchema } from "./entry.ts";
import type { Tool } from "./tool.ts";

export function entryOf(tool: Tool): Entry {
  const { name, group, cue, needs } = tool;
  return {
    name,
    group,
    cue,
    needs,
    isHook: tool.failOpen !== undefined,
    makesJobs: tool.job !== undefined,
    listing: listingOf(tool),
  };
}

export function listingOf({ name, title, description, annotations, input, output, job }: Tool): Listing {
  return {
    name,
    title,
    description,
    annotations,
    inputSchema: schemaOf(input, "input"),
    outputSchema: job ? orStarted(schemaOf(output, "output")) : schemaOf(output, "output"),
  };
}

/** A client refuses a result that does not fit, and one from the background has only `job`. */
function orStarted({ required = [], properties = {}, ...rest }: ObjectSchema): ObjectSchema {
  return {
    ...rest,
    properties: Object.assign({}, properties, { job: { type: "object" } }),
    anyOf: [{ required }, { required: ["job"] }],
  };
}

/** Leaves out what tells a model nothing, since every byte is paid for in each conversation. */
function schemaOf(schema: z.ZodObject, io: "input" | "output"): ObjectSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io,
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { ...rest, type: "object" };
}

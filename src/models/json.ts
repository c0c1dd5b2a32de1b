import * as z from "zod";

/** With no `$schema` key, which Claude Code rejects, and with closed objects, as strict modes require. */
export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    override({ jsonSchema }) {
      if (jsonSchema.type === "object") jsonSchema.additionalProperties ??= false;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return rest;
}

/** For a model that is not shown the schema in any other way. */
export function withSchemaInWords(instructions: string, schema: z.ZodType): string {
  const shape = JSON.stringify(jsonSchemaOf(schema));
  return `${instructions}\n\nYour final reply must be one JSON object, with nothing around it, that fits this JSON Schema:\n${shape}`;
}

/** The value of `text`, or undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * The JSON in a model's reply, which may come after its thinking, in a code block or amid a sentence.
 * A reply with two candidates has none: the other may be a draft, or a quote from the material.
 */
export async function jsonIn(reply: string, { repair }: { repair: boolean }): Promise<unknown> {
  const whole = parseJson(reply);
  if (whole !== undefined) return whole;
  const thought = /^\s*<think(ing)?>/.test(reply) ? /<\/think(ing)?>/.exec(reply) : undefined;
  if (thought === null) return undefined;
  const answer = reply.slice(thought?.index ?? 0);
  const [start, end] = [answer.indexOf("{"), answer.lastIndexOf("}")];
  if (start < 0) return undefined;
  const braced = end > start ? answer.slice(start, end + 1) : answer.slice(start);
  return parseJson(braced) ?? (repair ? mended(braced) : undefined);
}

async function mended(text: string): Promise<unknown> {
  const { jsonrepair } = await import("jsonrepair");
  try {
    return JSON.parse(jsonrepair(text));
  } catch {
    return undefined;
  }
}

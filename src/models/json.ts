import * as z from "zod";
import { parseJson } from "../json.ts";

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

/**
 * The JSON in a model's reply, which may come after its thinking, in a code block or amid a sentence.
 * A reply with two candidates has none: the other may be a draft, or a quote from the material.
 */
export async function jsonIn(reply: string, { repair }: { repair: boolean }): Promise<unknown> {
  const whole = parseJson(reply);
  if (whole !== undefined) return whole;
  const opened = /^\s*<think(ing)?>/.test(reply);
  const closing = /<\/think(ing)?>/.exec(reply);
  if (opened && !closing) return undefined;
  // Some chat templates open the thinking themselves, so a closing tag ends it unless the answer quotes it.
  const all = bracedIn(reply);
  const quoted = !opened && closing && all.includes(closing[0]) && parseJson(all) !== undefined;
  const answer = closing && !quoted ? bracedIn(reply.slice(closing.index)) : all;
  return parseJson(answer) ?? (repair && answer ? mended(answer) : undefined);
}

/** From the first opening brace to the last closing one, or to the end. */
function bracedIn(text: string): string {
  const [start, end] = [text.indexOf("{"), text.lastIndexOf("}")];
  return start < 0 ? "" : text.slice(start, end > start ? end + 1 : undefined);
}

async function mended(text: string): Promise<unknown> {
  const { jsonrepair } = await import("jsonrepair");
  try {
    return JSON.parse(jsonrepair(text));
  } catch {
    return undefined;
  }
}

/** Parses a model's answer. Anthropic's structured output does not hold an enum to its case, so neither do we. */
export function parseAnswer<T>(schema: z.ZodType<T>, json: unknown): z.ZodSafeParseResult<T> {
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed;
  for (const issue of parsed.error.issues) {
    if (issue.code !== "invalid_value") continue;
    const holder = issue.path
      .slice(0, -1)
      .reduce<unknown>((value, key) => Reflect.get(Object(value), key), json);
    const key = issue.path.at(-1) ?? "";
    const given: unknown = Reflect.get(Object(holder), key);
    const meant = issue.values.find(
      (value) =>
        typeof value === "string" && typeof given === "string" && value.toLowerCase() === given.toLowerCase(),
    );
    if (meant) Reflect.set(Object(holder), key, meant);
  }
  return schema.safeParse(json);
}

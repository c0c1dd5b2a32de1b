import { listingOf } from "../../src/app/listing.ts";
import type { Tool } from "../../src/app/tool.ts";
import { GENERATED, table } from "./markdown.ts";

interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

function fieldsOf({ properties = {}, required = [] }: Schema): [string, Schema][] {
  return Object.entries(properties).map(([name, field]) => [
    required.includes(name) ? name : `${name}?`,
    field,
  ]);
}

function typeOf(schema: Schema): string {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.items) return `[${typeOf(schema.items)}]`;
  if (schema.properties) {
    const fields = fieldsOf(schema).map(([name, field]) => `${name}: ${typeOf(field)}`);
    return `{${fields.join(", ")}}`;
  }
  return [schema.type ?? "any"].flat().join(" | ");
}

function fieldTable(heading: string, schema: Schema): string {
  const rows = fieldsOf(schema).map(([name, field]) => [
    `\`${name}\``,
    name === "usage?" ? "[usage](#results)" : `\`${typeOf(field)}\``,
    `${field.description ?? ""}${field.default === undefined ? "" : ` Default \`${JSON.stringify(field.default)}\`.`}`.trim(),
  ]);
  return table([heading, "Type", "Meaning"], rows);
}

export function toolsPage(tools: readonly Tool[]): string {
  return `${[
    GENERATED,
    "# Tools",
    table(
      ["Tool", "Group", "Purpose"],
      tools.map(({ name, group, title }) => [`[\`${name}\`](#${name})`, group, title]),
    ),
    "## Results",
    "`?` marks what is optional, and a null argument counts as absent. A result that used a model has `usage`: " +
      "`{models, input_tokens, output_tokens, cost_usd}`, where an unknown cost is null. A failure is an `isError` " +
      "result whose text starts with its [class](architecture.md#errors) in brackets. With `background: true`, " +
      "the result is only `job`: `{id, next_step}`. See [jobs](jobs.md).",
    ...tools
      .map((tool) => listingOf({ ...tool, job: undefined }))
      .flatMap(({ name, description, inputSchema, outputSchema }) => [
        `## ${name}`,
        description,
        fieldTable("Argument", inputSchema),
        fieldTable("Result", outputSchema),
      ]),
  ].join("\n\n")}\n`;
}

import * as z from "zod";
import { listingOf } from "../../src/app/listing.ts";
import type { Tool } from "../../src/app/tool.ts";
import { JudgeFinding } from "../../src/review/contrarian/opinion.ts";
import { Citation, Finding } from "../../src/review/findings.ts";
import { EFFORTS } from "../../src/settings/sections/models.ts";
import { GENERATED, table } from "./markdown.ts";
import { fieldsOf, type Schema, typeOf } from "./schema.ts";

/** Types that are spelt out once, each before those that it holds. */
const SHARED_TYPES = Object.entries({
  JudgeFinding,
  Citation,
  Severity: Finding.shape.severity,
  Effort: z.enum(EFFORTS),
}).map(([name, schema]) => ({ name, type: typeOf(z.toJSONSchema(schema) as Schema) }));

/** A tool is described by how it differs from another if that saves this many lines. */
const FEWEST_LINES_SAVED = 5;

interface FieldList {
  tool: string;
  /** Each field's line, by its name. */
  lines: Map<string, string>;
}

function abbreviate(type: string, shared = SHARED_TYPES): string {
  return shared.reduce((text, one) => text.replaceAll(one.type, one.name), type);
}

function listFields(tool: string, schema: Schema): FieldList {
  const lines = fieldsOf(schema)
    .filter(([name]) => name !== "usage?")
    .map(([name, field]): [string, string] => [
      name,
      [
        `- \`${name}: ${abbreviate(typeOf(field))}\``,
        field.description,
        field.default !== undefined && `Default \`${JSON.stringify(field.default)}\`.`,
      ]
        .filter(Boolean)
        .join(" "),
    ]);
  return { tool, lines: new Map(lines) };
}

function describeFields(heading: string, { lines }: FieldList, earlier: readonly FieldList[]): string {
  for (const other of earlier) {
    const own = [...lines].filter(([name, line]) => other.lines.get(name) !== line);
    const absent = [...other.lines.keys()].filter((name) => !lines.has(name));
    if (lines.size - own.length - absent.length / 2 < FEWEST_LINES_SAVED) continue;
    const without = absent.map((name) => `\`${name.replace("?", "")}\``).join(", ");
    const same = `**${heading}** as for [\`${other.tool}\`](#${other.tool})${without && `, without ${without}`}`;
    return own.length > 0 ? `${same}, and with:\n\n${own.map(([, line]) => line).join("\n")}` : `${same}.`;
  }
  return `**${heading}**\n\n${[...lines.values()].join("\n")}`;
}

export function toolsPage(tools: readonly Tool[]): string {
  const listings = tools.map((tool) => listingOf({ ...tool, job: undefined }));
  const inputs = listings.map(({ name, inputSchema }) => listFields(name, inputSchema));
  const outputs = listings.map(({ name, outputSchema }) => listFields(name, outputSchema));
  return `${[
    GENERATED,
    "# Look up a tool's arguments and results",
    "Your agent calls these tools over MCP. From a shell, run `backsight call <tool> '<JSON arguments>'`.",
    table(
      ["Group", "Tools"],
      [...new Set(tools.map(({ group }) => group))].map((group) => [
        group,
        tools.flatMap((tool) => (tool.group === group ? `[\`${tool.name}\`](#${tool.name})` : [])).join(", "),
      ]),
    ),
    "## Results",
    "`?` marks what is optional, and a null argument counts as absent. A result that used a model also has `usage`: " +
      "`{models, input_tokens, output_tokens, cost_usd}`, where an unknown cost is null. A failure is an `isError` " +
      "result whose text starts with its [kind](architecture.md#errors) in brackets. With `background: true`, " +
      "the result is only `job`: `{id, next_step}`. See [jobs](jobs.md).",
    "These types recur:",
    SHARED_TYPES.map(
      ({ name, type }, at) => `- \`${name}\` is \`${abbreviate(type, SHARED_TYPES.slice(at + 1))}\``,
    ).join("\n"),
    ...listings.flatMap(({ name, description, inputSchema, outputSchema }, at) => [
      `## ${name}`,
      description,
      describeFields("Arguments", listFields(name, inputSchema), inputs.slice(0, at)),
      describeFields("Result", listFields(name, outputSchema), outputs.slice(0, at)),
    ]),
  ].join("\n\n")}\n`;
}

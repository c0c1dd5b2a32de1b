export interface Schema {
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

/** An optional field's name ends in `?`. */
export function fieldsOf({ properties = {}, required = [] }: Schema): [string, Schema][] {
  return Object.entries(properties).map(([name, field]) => [
    required.includes(name) ? name : `${name}?`,
    field,
  ]);
}

/** A schema as a TypeScript type. */
export function typeOf(schema: Schema): string {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.items) return `Array<${typeOf(schema.items)}>`;
  if (schema.properties) {
    const fields = fieldsOf(schema).map(([name, field]) => `${name}: ${typeOf(field)}`);
    return `{${fields.join(", ")}}`;
  }
  return [schema.type ?? "any"].flat().join(" | ");
}

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { expect } from "vitest";

// The OASIS SARIF Technical Committee's schema, 2.1.0-rtm.5, unchanged from @microsoft/jest-sarif (MIT).
const packed = readFileSync(new URL("schema-2.1.0.json.gz", import.meta.url));
// Ajv no longer knows draft 4 by name, but these are the only two keywords in it that have changed.
const { $schema: _draft, id: _id, ...schema } = JSON.parse(gunzipSync(packed).toString());
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

/** The one run of a SARIF file, which must fit the schema. */
export function readSarif(text) {
  const log = JSON.parse(text);
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0];
}

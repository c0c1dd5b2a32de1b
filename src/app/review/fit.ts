import * as z from "zod";
import { blocks, SEVERITIES } from "../../review/findings.ts";
import { clip, someOf } from "../../text.ts";

/** Leaves room for a report's own markup within what harnesses show inline. */
const MAX_CHARS = 24_000;

/** Characters in a text; findings and the like in a list; those of them that do not block; items of other lists. */
const ALLOWANCES = [
  { text: 10_000, entries: 200, minor: 200, items: 50 },
  { text: 3000, entries: 200, minor: 10, items: 20 },
  { text: 1000, entries: 60, minor: 3, items: 10 },
  { text: 500, entries: 25, minor: 0, items: 5 },
  { text: 300, entries: 10, minor: 0, items: 3 },
  { text: 100, entries: 4, minor: 0, items: 2 },
];

/** Fields that are of use only whole. Those in capitals are a trailer's. */
const WHOLE = /^(?:next_step|notes|reviews|path|lineage|audit|report|patch_file|[A-Z-]+)$/;

const Entry = z.object({ id: z.string(), severity: z.enum(SEVERITIES).optional() });

/**
 * Any review's result, cut down until it can be shown. Its lists must have the gravest entries first.
 * A note says what was left out, and that `file` has all of it.
 */
export function fitResult<T extends { notes: string[] }>(
  schema: z.ZodType<T>,
  whole: T,
  file: string | null | undefined,
): T {
  let result = whole;
  for (const allowance of ALLOWANCES) {
    if (JSON.stringify(result).length <= MAX_CHARS) break;
    const dropped: string[] = [];
    const cut = JSON.stringify(whole, (field, value: unknown) => cutField(field, value, allowance, dropped));
    const left = dropped.length > 0 ? ` Not shown: ${someOf(dropped, 60)}.` : "";
    const note = `This result was shortened to fit.${left}${file ? ` All of it is in ${file}.` : ""}`;
    result = { ...schema.parse(JSON.parse(cut)), notes: [...whole.notes.map((one) => clip(one, 600)), note] };
  }
  return result;
}

function cutField(
  field: string,
  value: unknown,
  { text, entries, minor, items }: (typeof ALLOWANCES)[number],
  dropped: string[],
): unknown {
  // Part of a diff is of no use, and all of it is in a file.
  if (field === "diff") return undefined;
  if (WHOLE.test(field)) return value;
  if (typeof value === "string") return value.length > text ? clip(value, text) : value;
  if (!Array.isArray(value)) return value;
  let minors = 0;
  return value.filter((item, at) => {
    const entry = Entry.safeParse(item).data;
    if (!entry) return at < items;
    const { id, severity } = entry;
    const kept = at < entries && (!severity || blocks(severity) || minors++ < minor);
    if (!kept && severity) dropped.push(`${id} [${severity}]`);
    return kept;
  });
}

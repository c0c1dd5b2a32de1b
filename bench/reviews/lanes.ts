import * as z from "zod";
import { jsonIn } from "../../src/models/json.ts";
import { SEVERITIES } from "../../src/review/findings.ts";
import type { Exchange } from "../../testbed/stand-in.ts";
import type { Finding } from "./grade.ts";

const FENCED = /<([\w-]+-[0-9a-f]{12})>\n[^]*?\n<\/\1>/g;
const LANE = /\b(?:yours is|you are) the ([\w-]+) lane\b/i;

const Answer = z.object({
  findings: z.array(z.object({ severity: z.enum(SEVERITIES), title: z.string(), detail: z.string() })),
});

/** What each lane reported in its last answer, before any merging. A request names its lane in the product's own words. */
export async function findingsByLane(exchanges: Exchange[]): Promise<Map<string, Finding[]>> {
  const lanes = new Map<string, Finding[]>();
  for (const { system, prompt, answer = "" } of exchanges) {
    const [, lane] = LANE.exec(`${system}\n${prompt}`.replace(FENCED, "")) ?? [];
    const { data } = Answer.safeParse(await jsonIn(answer, { repair: false }));
    if (lane && data) lanes.set(lane, data.findings);
  }
  return lanes;
}

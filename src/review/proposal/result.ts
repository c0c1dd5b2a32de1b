import * as z from "zod";

/** What came of asking for a patch. Only `PROPOSED` and `STALE` have one. */
export const Proposal = z.object({
  status: z.enum(["PROPOSED", "STALE", "REJECTED", "DECLINED", "NOT-NEEDED", "UNAVAILABLE"]),
  reason: z.string(),
  summary: z.string().optional(),
  addresses: z.array(z.string()).optional(),
  skipped: z.array(z.object({ id: z.string(), reason: z.string() })).optional(),
  diff: z.string().optional().describe("Neither applied nor tested. A long one is only in patch_file."),
  patch_file: z.string().optional(),
  audit: z.string().optional(),
});
export type Proposal = z.infer<typeof Proposal>;

import { existsSync } from "node:fs";
import { contrarianReview } from "../../tools/contrarian-review.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";
import { sarifOfOpinions } from "./sarif.ts";
import { type TrackOptions, trackReview } from "./track.ts";

export interface ReviewOptions extends TrackOptions {
  full?: boolean;
  audit?: boolean;
  track?: boolean;
  status?: boolean;
  stats?: boolean;
}

const EXIT_CODES = { ok: 0, warn: 0, fail: 1, incomplete: 2 };

export async function runReview(session: Session, paths: string[], options: ReviewOptions): Promise<number> {
  const { base, full, audit, models } = options;
  const swallowed = models?.find((model) => /[./]/.test(model) && existsSync(model));
  if (swallowed) return complain(`${swallowed} is a path, not a model. Put paths before --models.`);
  if (options.track) {
    return paths.length > 0
      ? complain(
          `--track reviews a whole branch, so it takes no paths. For a base, write --base ${paths[0]}.`,
        )
      : trackReview(session, options);
  }
  const invocation = await session.call(contrarianReview, { paths, base, full, audit, models });
  if (!invocation.ok) return complain(invocation.text);
  const result = contrarianReview.output.parse(invocation.result);
  const data = options.sarif ? sarifOfOpinions(result) : options.json && result;
  print(data ? JSON.stringify(data, null, 2) : invocation.text);
  if (!data && result.report) print(`\nThis was added to ${result.report}, where you can answer it.`);
  return EXIT_CODES[result.verdict];
}

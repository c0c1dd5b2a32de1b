import { existsSync } from "node:fs";
import { contrarianReview } from "../../tools/contrarian-review.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";
import { sarifOf } from "./sarif.ts";

export interface ReviewOptions {
  base?: string;
  full?: boolean;
  audit?: boolean;
  models?: string[];
  json?: boolean;
  sarif?: boolean;
  stats?: boolean;
}

const EXIT_CODES = { ok: 0, warn: 0, fail: 1, incomplete: 2 };

export async function runReview({ call }: Session, paths: string[], options: ReviewOptions): Promise<number> {
  const { base, full, audit, models } = options;
  const swallowed = models?.find((model) => /[./]/.test(model) && existsSync(model));
  if (swallowed) return complain(`${swallowed} is a path, not a model. Put paths before --models.`);
  const invocation = await call(contrarianReview, { paths, base, full, audit, models });
  if (!invocation.ok) return complain(invocation.text);
  const result = contrarianReview.output.parse(invocation.result);
  const data = options.sarif ? sarifOf(result) : options.json && result;
  print(data ? JSON.stringify(data, null, 2) : invocation.text);
  return EXIT_CODES[result.verdict];
}

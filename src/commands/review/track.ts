import type { Invocation } from "../../app/invoke.ts";
import { runCritique } from "../../app/review/critique.ts";
import { namedJudges } from "../../app/review/judge-b.ts";
import { InputError } from "../../errors.ts";
import { UnfinishedReview } from "../../review/critique/failure.ts";
import { renderFinding, renderOpening } from "../../review/critique/report.ts";
import { EmptyChange } from "../../review/critique/target.ts";
import { blocks, bySeverity, fileOf } from "../../review/findings.ts";
import { resolveProject } from "../../review/project.ts";
import { inline } from "../../review/safe-text.ts";
import type { Lineage } from "../../review/tracking/lineage.ts";
import { listLineages, StateUnavailable } from "../../review/tracking/lineage-store.ts";
import { withoutKeys } from "../../settings/table.ts";
import { paragraphs } from "../../text.ts";
import { critiqueBranch } from "../../tools/critique-branch.ts";
import { rebut } from "../../tools/rebut.ts";
import type { CritiqueOutput } from "../../tools/review-arguments.ts";
import { complain, print, remark } from "../output.ts";
import type { Session } from "../session.ts";
import { sarifOfLineage } from "./sarif.ts";

export interface TrackOptions {
  base?: string;
  stakes?: string;
  uncommitted?: boolean;
  dispute?: string;
  lineage?: string;
  models?: string[];
  json?: boolean;
  sarif?: boolean;
}

const EXIT_CODES: Record<string, number> = { accepted: 0, blocked: 1 };

/** Runs the rounds that are due: as far as acceptance, or until there is something for the author to do. */
export async function trackReview(session: Session, options: TrackOptions): Promise<number> {
  const { runtime } = session;
  let result = await runRound(session, options);
  if (typeof result === "object" && options.dispute !== undefined && result.verdict === "blocked")
    result = await dispute(session, options, result);
  if (typeof result === "object" && result.verdict === "final-due") result = await runRound(session, options);
  if (typeof result === "string") return complain(result);

  const { lineage: key, verdict = "", next_step } = result;
  const saved = await listLineages(runtime.store, resolveProject(runtime.cwd).id);
  const lineage = saved.find((one) => one.key === key)?.lineage;
  if (!lineage) return complain(`The saved review "${key}" cannot be read back.`);
  if (options.sarif) {
    print(JSON.stringify(sarifOfLineage(lineage, verdict in EXIT_CODES ? [] : [next_step]), null, 2));
    remark(render(result, lineage));
  } else print(options.json ? JSON.stringify(result, null, 2) : render(result, lineage));
  return EXIT_CODES[verdict] ?? 2;
}

/** The round's result, or why there is none. A branch with no commits of its own has its uncommitted work reviewed. */
async function runRound(session: Session, options: TrackOptions): Promise<CritiqueOutput | string> {
  const { base, stakes, uncommitted, lineage, models = [] } = options;
  const { cwd, settings } = session.runtime;
  const specs = namedJudges(models, settings);
  const tool: typeof critiqueBranch = {
    ...critiqueBranch,
    async run(input, call) {
      for (const include_uncommitted of uncommitted ? [true] : [false, true]) {
        try {
          return await runCritique("branch", { ...input, include_uncommitted }, call, specs);
        } catch (error) {
          if (!(error instanceof EmptyChange)) throw error;
        }
      }
      throw new InputError(
        uncommitted
          ? "There is nothing to review: nothing is uncommitted."
          : "There is nothing to review: this branch does not differ from its base, and nothing is uncommitted. To review commits that are already on it, pass --base with the id of the commit before them.",
      );
    },
  };
  const input = { repo_path: cwd, base_ref: base, stakes, lineage, propose_patch: false };
  const invocation = await session.call(tool, input);
  return invocation.ok ? tool.output.parse(invocation.result) : explain(invocation, session);
}

async function dispute(
  session: Session,
  options: TrackOptions,
  blocked: CritiqueOutput,
): Promise<CritiqueOutput | string> {
  const input = {
    repo_path: session.runtime.cwd,
    session_ref: blocked.session_ref,
    rebuttal: options.dispute,
  };
  const invocation = await session.call(rebut, input);
  if (!invocation.ok) return invocation.text;
  const { verdict, reason } = rebut.output.parse(invocation.result);
  remark(`The reviewer ${verdict === "HOLD" ? "holds to the finding" : "concedes"}: ${inline(reason)}\n`);
  return verdict === "HOLD" ? blocked : runRound(session, options);
}

function explain({ failure: { cause }, text }: Invocation & { ok: false }, { runtime }: Session): string {
  if (!(cause instanceof UnfinishedReview || cause instanceof StateUnavailable)) return withFlags(text);
  const why = inline(withoutKeys(cause.message, runtime.env), 4000);
  return `[${cause.kind}] The review did not finish, so there is no verdict. ${why}\nWhat did finish is kept for the next run.`;
}

/** Advice to a tool's caller, for a person in a shell. */
function withFlags(advice: string): string {
  return advice
    .replaceAll("leave out include_uncommitted", "leave out --uncommitted")
    .replace(/pass base_ref ("\w+") and lineage/, "pass --base $1 --lineage")
    .replace(/(?<=(?:needs a|pass a new) )lineage/, "--lineage");
}

/** The last line is the one that scripts and the claim check read. */
function render(result: CritiqueOutput, { debt }: Lineage): string {
  const { verdict, trailer } = result;
  const fix =
    'Fix what blocks, and run this again. If a finding is mistaken, add --dispute "<its id>: <why>".';
  const next_step = verdict === "blocked" && !trailer["ESCALATION"] ? fix : result.next_step;
  const show: typeof renderFinding = (finding) =>
    renderFinding({
      ...finding,
      citations: finding.citations.map((site) => ({ ...site, path: fileOf(site.path) ?? site.path })),
    });
  const minor = debt
    .filter(({ status, severity }) => status === "open" && !blocks(severity))
    .sort(bySeverity);
  return paragraphs(
    renderOpening({ ...result, next_step, notes: result.notes.map(withFlags) }, show),
    minor.length > 0 && `## Not blocking\n\n${minor.map(show).join("\n")}`,
    `CONVERGENCE: ${trailer["CONVERGENCE"]}`,
  );
}

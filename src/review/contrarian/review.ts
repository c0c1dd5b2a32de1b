import { describeFailure, Failure, InputError, messageOf } from "../../errors.ts";
import type { Git } from "../../git/git.ts";
import { findProject } from "../../git/project.ts";
import { labOf } from "../../models/labs.ts";
import { canRead } from "../../models/spec.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { counted, firstFew, someOf } from "../../text.ts";
import { UNKNOWN_CALLER } from "../reviewers.ts";
import { REPORT } from "../source/dialogue-file.ts";
import { describeSkipped } from "../source/skipped.ts";
import type { Subject } from "../subject.ts";
import { parseDialogue } from "./dialogue.ts";
import { askJudge, type Judge } from "./judge.ts";
import { blockFor } from "./markdown.ts";
import { type Opinion, type SecondOpinions, worst } from "./opinion.ts";
import { appendToReport, readReport, readRubric } from "./root-files.ts";
import { findWorkRange, pinScope, type ScopeOptions, splitIntoPackets } from "./scope.ts";
import { agreementsAmong } from "./similarity.ts";

export interface OpinionDeps {
  git: Git;
  judges: readonly Judge[];
  /** An agent asked, and its own lab is not known. */
  unknownCaller?: boolean;
  packetChars: number;
  /** Takes our keys out of a provider's error. */
  redact: (text: string) => string;
  progress: (message: string) => void;
  signal: AbortSignal;
}

const MAX_NAMED = 20;

/** Has each judge review the same snapshot at once, and adds what they say to REPORT.md. */
export async function getSecondOpinions(
  folder: string,
  wanted: ScopeOptions,
  services: OpinionDeps,
): Promise<SecondOpinions> {
  const { git, judges, packetChars, progress, signal } = services;
  const redact = (text: string): string => maskSecrets(services.redact(text));
  const log = await readReport(findProject(folder)?.root ?? folder);
  const scope = await pinScope(git, folder, wanted, log.name, signal);
  await using snapshot = scope.snapshot;
  const { rubric, notes: rubricNotes } = await readRubric(
    snapshot.root,
    await findWorkRange(snapshot, wanted),
  );
  const { parts, unread, withheld } = await splitIntoPackets(scope, packetChars);
  if (parts.length === 0) {
    const why = someOf([...unread, ...withheld].map(describeSkipped), 5);
    const remedy = unread.some((file) => file.why === "did not fit") ? " Raise JUDGE_B_PACKET_CHARS." : "";
    throw new InputError(`There is nothing to review in ${scope.what}${why && `, but for ${why}`}.${remedy}`);
  }

  const count = parts.flatMap(({ shown }) => shown).length;
  const what = `${scope.what}, ${counted(count, "file")}${parts.length > 1 ? ` in ${parts.length} parts` : ""}`;
  progress(`Asking ${judges.map(({ spec }) => spec.name).join(", ")} about ${what}`);
  const subject: Subject = { mode: "branch", snapshot, plan: undefined, maxChars: packetChars, remarks: {} };
  const input = { subject, parts, rubric, dialogue: parseDialogue(log.text ?? "") };
  const results = await Promise.all(judges.map((judge) => askJudge(judge, input)));
  signal.throwIfAborted();
  const reviews = results.map((one, at): Opinion => {
    if (!(one instanceof Failure)) return { ...one, notes: one.notes.map(redact) };
    return { model: judges[at]?.spec.name ?? "", status: "FAILED", error: redact(describeFailure(one)) };
  });
  const given = reviews.filter((review) => review.status === "done");
  if (given.length === 0 && results[0] instanceof Failure) {
    const causes = results.map((failure, at) => `${judges[at]?.spec.name}: ${messageOf(failure)}`);
    const remedy = results[0].kind === "config_error" ? ["Or choose another judge with: backsight use"] : [];
    throw new Failure(results[0].kind, [...causes, ...remedy].join("\n"), { cause: results[0] });
  }

  const notes = [
    ...notesOn(judges.filter(({ spec }) => given.some(({ model }) => model === spec.name))),
    ...(services.unknownCaller ? [UNKNOWN_CALLER] : []),
    ...(withheld.length > 0 ? [`Left out: ${someOf(withheld.map(describeSkipped), MAX_NAMED)}.`] : []),
    ...rubricNotes,
    ...(log.text === undefined
      ? [`${log.name} is not a regular file, so it was neither read nor written.`]
      : []),
    ...(log.name !== REPORT && log.text === ""
      ? [`${REPORT} is a document of your own, so the dialogue is in ${log.name}.`]
      : []),
  ];
  const facts = [`${new Date().toISOString().slice(0, 16)}Z`, what];
  const report =
    log.text === undefined
      ? null
      : await appendToReport(
          snapshot.root,
          log,
          reviews.map((review) => blockFor(review, facts)),
        ).catch((error: unknown) => {
          notes.push(`${log.name} could not be written: ${messageOf(error)}`);
          return null;
        });

  const verdict = worst(given.map(({ exactitude }) => exactitude.verdict));
  const complete =
    given.length === reviews.length && unread.length === 0 && given.every((one) => one.unread.length === 0);
  return {
    verdict: complete || verdict === "fail" ? verdict : "incomplete",
    scope: what,
    convergence: agreementsAmong(reviews),
    reviews,
    unread: firstFew(unread.map(describeSkipped), MAX_NAMED),
    notes,
    report,
  };
}

function notesOn(judges: readonly Judge[]): string[] {
  const labs = judges.map(({ spec }) => labOf(spec)).filter((lab) => lab !== "unknown");
  const shared = labs.find((lab, at) => labs.indexOf(lab) !== at);
  const agents = judges.flatMap(({ spec }) => (canRead(spec) ? [spec.name] : []));
  return [
    ...(shared ? [`Several judges are from ${shared}, so their agreement says less.`] : []),
    ...(agents.length > 0 ? [`${agents.join(", ")} cannot write, but may read what your account can.`] : []),
  ];
}

import { brief } from "../prose.ts";
import type { CheckRun } from "./events.ts";
import type { ClaimKind } from "./phrases.ts";

export type ClaimFault =
  "missing" | "failed" | "stale" | "empty" | "running" | "unseen" | "filtered" | "dodged";

export interface UnsupportedClaim {
  kind: ClaimKind | "fix" | "verification" | "success" | "review";
  fault: ClaimFault;
  sentence: string;
  /** What the session shows instead. */
  finding: string;
}

export const NOUNS: Record<ClaimKind, string> = {
  tests: "test run",
  build: "build",
  lint: "lint run",
  types: "type check",
  commit: "commit",
  push: "push",
};

/** The claim beside what the session shows. */
export function describeClaim({ sentence, finding }: UnsupportedClaim): string {
  return `You wrote "${brief(sentence, 160)}", but ${finding}.`;
}

export function adviceFor({ kind, fault }: UnsupportedClaim): string {
  if (kind === "commit" || kind === "push")
    return `Check with \`git status\`, then ${kind} if you were asked to.`;
  if (kind === "review") return "Settle what is open and run another round, or report how the review stands.";
  switch (fault) {
    case "missing":
    case "stale":
      return "Run it now, and report what it shows.";
    case "failed":
      return "Fix it and run it again, or report the failure.";
    case "empty":
      return "Run a command that does the check.";
    case "running":
      return "Wait for it, and read its result.";
    case "unseen":
      return "Run it again so that its result shows.";
    case "filtered":
      return "Run the whole suite, or say which tests you ran.";
    case "dodged":
      return "Restore those tests and make them pass, or tell the user what you did to them.";
  }
}

export function quoted({
  command,
  call,
  secondhand,
}: Pick<CheckRun, "command" | "call" | "secondhand">): string {
  return secondhand && !call ? `the test run in ${command}` : `\`${brief(command, 100)}\``;
}

export function failureOf(run: CheckRun): string {
  return `${quoted(run)} failed${run.outcome.state === "failed" ? ` (${brief(run.outcome.line.replaceAll(/^=+ | =+$/g, ""))})` : ""}`;
}

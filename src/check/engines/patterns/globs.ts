import { DeclinedClaim } from "../../arithmetic/errors.ts";
import { type Claim } from "../engine.ts";
import type { MatchRequest } from "./match.ts";

export function globRequest(
  pattern: string,
  subject: string,
  program: string,
  { dialects, choose }: Claim,
): MatchRequest {
  if (program === "gitignore") return { kind: "gitignore", pattern, subject };
  if (program === "minimatch")
    return { kind: "glob", pattern, subject, dot: false, globstar: true, extended: true };
  if (/^!|\\|\[\^|\[\[|[!?*+@]\(/.test(pattern) || /^\.\.?\/|\/$|\/\//.test(subject))
    throw new DeclinedClaim(
      "Programs read this glob or path differently. Say which is meant: minimatch or gitignore.",
    );
  if (program === "fnmatch") return { kind: "fnmatch", pattern, subject };
  const hasGlobstar = pattern.includes("**");
  const isLoose =
    !pattern.includes("/") &&
    subject.includes("/") &&
    choose({ "* stops at a slash, as in a shell": false, "it matches at any depth, as in .gitignore": true });
  if (isLoose) return { kind: "gitignore", pattern, subject };
  const dot =
    /(?:^|\/)\./.test(subject) &&
    choose({ "wildcards skip a leading dot, as in a shell": false, "they match it": true });
  // Whoever writes ** or braces is using a program that has them, unless the language's own lacks them.
  const isBasic = dialects.has("python") || dialects.has("go");
  if (isBasic && subject.includes("/"))
    throw new DeclinedClaim("This language's glob functions differ on whether a wildcard matches a slash.");
  return { kind: "glob", pattern, subject, dot, globstar: hasGlobstar, extended: !isBasic };
}

import { DeclinedClaim } from "../../arithmetic/errors.ts";
import { type Claim } from "../engine.ts";
import type { MatchRequest } from "./match.ts";

export function globRequest(
  pattern: string,
  subject: string,
  program: string,
  { language, dialects, choose, perhaps }: Claim,
): MatchRequest {
  if (program === "gitignore") {
    const isFolder =
      pattern.endsWith("/") && /(?:^|\/)\.?[^./]+$/.test(subject) && perhaps(`${subject} is a folder`);
    const path =
      subject.startsWith("/") && perhaps("/ is the repository's root") ? subject.slice(1) : subject;
    return { kind: "gitignore", pattern, subject: isFolder ? `${path}/` : path };
  }
  if (program === "minimatch")
    return { kind: "glob", pattern, subject, dot: false, globstar: true, extended: true };
  if (/^!|^\.\/|\\|\[\^|\[\[|[!?*+@]\(/.test(pattern) || /^\.\.?\/|\/$|\/\//.test(subject))
    throw new DeclinedClaim(
      "Programs read this glob or path differently. Say which is meant: minimatch or gitignore.",
    );
  if (program === "fnmatch") return { kind: "fnmatch", pattern, subject };
  const hasGlobstar = pattern.includes("**");
  const isLoose =
    !pattern.includes("/") &&
    subject.includes("/") &&
    choose({ "* stops at a slash, as in a shell": false, "it matches at any depth, as in .gitignore": true });
  // There, a rule that matches a folder covers all that is in it.
  if (isLoose || (/^\/|\/\*?$/.test(pattern) && perhaps("it is a .gitignore rule")))
    return { kind: "gitignore", pattern, subject };
  const dot =
    /(?:^|\/)\./.test(subject) &&
    choose({ "wildcards skip a leading dot, as in a shell": false, "they match it": true });
  // Whoever writes ** or braces is using a program that has them, unless the language's own lacks them.
  const isBasic = dialects.has("python") || dialects.has("go");
  if ((isBasic && subject.includes("/")) || (hasGlobstar && language && language !== "javascript"))
    throw new DeclinedClaim("This language's glob functions differ on whether a wildcard matches a slash.");
  return { kind: "glob", pattern, subject, dot, globstar: hasGlobstar, extended: !isBasic };
}

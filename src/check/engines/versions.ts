import * as pep440 from "@renovatebot/pep440";
import semver from "semver";
import { DeclinedClaim } from "../arithmetic/errors.ts";
import {
  answer,
  type Claim,
  type Finding,
  firstRule,
  opposite,
  property,
  type Rule,
  verdict,
  wording,
} from "./engine.ts";
import { type Comparison, IS, readComparison, satisfies } from "./relations.ts";
import { unquoted } from "./sentence.ts";

const NUMBER = String.raw`v?\d[\w.!+-]*`;
const VERSION = `(?:(?:the )?(?:version|release) )?(${NUMBER})`;
const RANGE = String.raw`(?:the )?(?:(?:version|caret|tilde) )?(?:(?:range|constraint|specifier|requirement) )?([\d^~<>=!*v][\w.!+*^~<>=|, -]*?)(?: range)?`;

type Scheme = "semver" | "PEP 440";

function namedScheme({ dialects }: Claim): Scheme | undefined {
  if (dialects.has("semver") || dialects.has("npm") || dialects.has("cargo")) return "semver";
  if (dialects.has("pep440") || dialects.has("python")) return "PEP 440";
  return dialects.has("javascript") || dialects.has("rust") || dialects.has("go") ? "semver" : undefined;
}

/** The scheme in which everything can be read. If both will do and neither is named, both are tried. */
function pickScheme(valid: Record<Scheme, boolean>, claim: Claim): Scheme | undefined {
  const named = namedScheme(claim);
  if (named) return valid[named] ? named : undefined;
  if (!valid.semver) return valid["PEP 440"] ? "PEP 440" : undefined;
  if (!valid["PEP 440"]) return "semver";
  return claim.choose<Scheme>({ "it follows semver": "semver", "it follows PEP 440": "PEP 440" });
}

/** `1.2` is not semver, but is what people write for `1.2.0`. */
const padded = (version: string): string =>
  version.replace(/^v?\d+\.\d+$/, "$&.0").replace(/^v?\d+$/, "$&.0.0");
const isSemver = (version: string): boolean => semver.valid(padded(version)) !== null;
/** The library reads numbers as doubles. */
const isPep440 = (version: string): boolean => pep440.valid(version) !== null && !/\d{16}/.test(version);

function order({ left, relation, right }: Comparison, claim: Claim): Finding | undefined {
  const [a, b] = [left, right].map((side) => wording`${VERSION}`.exec(side)?.[1]);
  if (!a || !b) return undefined;
  const isNamed =
    /version|release|newer|older/i.test(claim.text) ||
    [...claim.dialects].some((name) => /semver|npm|cargo|pep/.test(name));
  if (!isNamed && ![a, b].some((side) => /^v\d|^\d+\.\d+(?:\.\w|(?:a|b|rc)\d)/.test(side))) return undefined;
  // 1.000.000 and 08.03.2026 are a number and a date.
  if (!isNamed && [a, b].some((side) => /^\d{1,3}(?:\.\d{3}){2,}$|^\d\d?\.\d\d?\.(?:19|20)\d\d$/.test(side)))
    return undefined;
  if (claim.language && /["']/.test(claim.text) && !isNamed) return undefined;
  const scheme = pickScheme({ semver: [a, b].every(isSemver), "PEP 440": [a, b].every(isPep440) }, claim);
  if (!scheme) return undefined;
  const sign = scheme === "semver" ? semver.compare(padded(a), padded(b)) : pep440.compare(a, b);
  const place = sign === 0 ? "has the same precedence as" : `comes ${sign < 0 ? "before" : "after"}`;
  return verdict(
    satisfies(sign, relation),
    `version ${a} ${relation} version ${b}`,
    `In ${scheme}, ${a} ${place} ${b}.`,
  );
}

/** The library's own `satisfies` simplifies `<`, `>` and `.*`, so only its order is used. */
function meetsClause(version: string, clause: string): boolean {
  const [, operator = "", target = "", wild] = /^([~=!<>]+)\s*(.+?)(\.\*)?$/.exec(clause.trim()) ?? [];
  if (operator === "===") return version.toLowerCase() === target.toLowerCase();
  const [have, want] = [pep440.explain(version), pep440.explain(target)];
  if (!have || !want) throw new DeclinedClaim(`${clause} is not a PEP 440 specifier.`);
  const startsWith = (prefix: number[]): boolean =>
    have.epoch === want.epoch && prefix.every((part, at) => (have.release[at] ?? 0) === part);
  const sign = pep440.compare(want.local ? version : have.public, target);
  const sameRelease = pep440.compare(have.base_version, want.base_version) === 0;
  switch (operator) {
    case "~=":
      return sign >= 0 && startsWith(want.release.slice(0, -1));
    case "==":
    case "!=":
      return (wild ? startsWith(want.release) : sign === 0) === (operator === "==");
    case "<":
      return sign < 0 && (want.is_prerelease || pep440.compare(have.public, `${target}.dev0`) < 0);
    case ">":
      if (
        sign > 0 &&
        sameRelease &&
        (have.is_postrelease || have.local) &&
        (want.is_prerelease || want.is_postrelease)
      )
        throw new DeclinedClaim(`Releases of pip differ on whether ${version} satisfies ${clause}.`);
      return sign > 0 && !(sameRelease && have.is_postrelease);
    default:
      return satisfies(sign, operator === "<=" ? "<=" : ">=");
  }
}

/** The range as npm would have it written. To Cargo a bare version is a caret range. */
function npmRange(range: string, { dialects }: Claim): string | null {
  const isCargo = dialects.has("cargo") || dialects.has("rust");
  if (/[a-z]{2,} | [a-uw-z]/i.test(range.replace(/-[\w.]+/g, ""))) return null;
  return semver.validRange(
    isCargo ? range.replace(/(?<=^|, ?)(?=\d[^*x,]*(?:,|$))/g, "^").replaceAll(",", " ") : range,
  );
}

function meets(version: string, written: string, claim: Claim): Finding | undefined {
  const range = written.replace(/ and /g, namedScheme(claim) === "PEP 440" ? "," : " ");
  if (!/^v?\d+\.\d/.test(version) || !/[\^~<>=*x]|\d\.\d+\.\d| - /.test(range)) return undefined;
  const bounds = npmRange(range, claim);
  // In Ruby and Terraform, ~> is not npm's ~.
  if (range.includes("~>")) return undefined;
  const scheme = pickScheme(
    {
      semver: isSemver(version) && bounds !== null,
      "PEP 440": isPep440(version) && pep440.validRange(range),
    },
    claim,
  );
  const form = `${version} satisfies ${range}`;
  if (scheme === "semver" && bounds) {
    const holds = semver.satisfies(padded(version), bounds);
    const rule =
      !holds && semver.prerelease(version)
        ? " A pre-release must be of a version that the range names with one."
        : "";
    return verdict(
      holds,
      form,
      `In semver, ${range} means ${bounds}, which ${holds ? "includes" : "excludes"} ${version}.${rule}`,
    );
  }
  if (!scheme) return undefined;
  const clauses = range.split(",");
  const failed = clauses.find((clause) => !meetsClause(version, clause));
  if (failed) return verdict(false, form, `In PEP 440, ${version} fails ${failed.trim()}.`);
  const asksForEarly = clauses.some((clause) => /^\s*[~=<>].*\d\.?(?:a|b|c|rc|dev)/i.test(clause));
  const isSkipped =
    pep440.explain(version)?.is_prerelease &&
    !asksForEarly &&
    claim.choose({
      "pre-releases are allowed": false,
      "pre-releases are left out, as pip does by default": true,
    });
  if (isSkipped) return verdict(false, form, `${version} is a pre-release.`);
  return verdict(true, form, `In PEP 440, ${version} meets every clause of ${range}.`);
}

function sameRange(left: string, right: string, claim: Claim): Finding | undefined {
  if (namedScheme(claim) === "PEP 440" || left.includes("~>")) return undefined;
  const a = npmRange(left, claim);
  if (a && right === "?") return answer(left, a.replaceAll(/-0\b(?!\.)/g, ""));
  const b = /^[\^~<>]/.test(right) && npmRange(right.replace(/,| and/, " "), claim);
  if (!a || !b) return undefined;
  // npm writes <2.0.0-0 where people write <2.0.0, and neither admits a pre-release of 2.0.0.
  const [x = "", y = ""] = [a, b].map((range) => range.replaceAll(/(<[\d.]+)-0(?!\S)/g, "$1"));
  return verdict(
    semver.subset(x, y) && semver.subset(y, x),
    `${left} = ${right}`,
    `In semver, ${left} means ${x}.`,
  );
}

const RULES: Rule[] = [
  [
    wording`${VERSION} (?:satisf(?:ies|y)|match(?:es)?|meets?|(?:is|falls?) (?:in|within|inside)|is (?:allowed|accepted|matched|permitted|covered) by) ${RANGE}`,
    ([version = "", range = ""], claim) => meets(version, range, claim),
  ],
  [
    wording`${RANGE} (?:allows?|accepts?|includes?|match(?:es)?|permits?|admits?|covers?|contains?|is satisfied by) ${VERSION}`,
    ([range = "", version = ""], claim) => meets(version, range, claim),
  ],
  [
    wording`${RANGE} (?:excludes?|rejects?) ${VERSION}|${VERSION} (?:is|falls?) outside(?: of)? ${RANGE}`,
    ([range = "", version = "", version2 = "", range2 = ""], claim) => {
      const finding = meets(version || version2, range || range2, claim);
      return finding && opposite(finding);
    },
  ],
  [
    wording`([\^~]\d\S*) (?:${IS}|means?|expands? to) (.+)`,
    ([left = "", right = ""], claim) => sameRange(left, right, claim),
  ],
  [
    wording`(\d\S*) is (?:a )?valid (?:semver|semantic version)(?: version| string)?`,
    ([version = ""]) => property(semver.valid(version) !== null, version, "valid semver"),
  ],
];

export function checkVersion(given: Claim): Finding | undefined {
  const text = unquoted(given.text);
  return firstRule(RULES, text, given) ?? readComparison(text, (comparison) => order(comparison, given));
}

import * as pep440 from "@renovatebot/pep440";
import semver from "semver";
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
} from "../engine.ts";
import { type Comparison, IS, readComparison, satisfies } from "../relations.ts";
import { unquoted } from "../sentence.ts";
import { isPep440, isSemver, meetsClause, namedScheme, npmRange, padded, pickScheme } from "./schemes.ts";

const NUMBER = String.raw`v?\d[\w.!+-]*`;
/** A package or a product, which is any word but one that would change the claim. */
const NAME = String.raw`(?!(?:only|no|not|every|any|all|some|each|an?|neither|both|if|unless|than|to|about|around|over|under|above|below|before|after|since|until|negative|minus|half|twice|double|never|hardly|just|pre|post)\b)[a-z@][\w./@-]*`;
const VERSION = `(?:the )?(?:${NAME}[ @])??(?:(?:version|release) )?(${NUMBER})`;
const RANGE = String.raw`(?:the )?(?:(?:version|caret|tilde) )?(?:(?:range|constraint|specifier|requirement) )?(?:[a-z][\w-]*(?: ?(?=[<>=~!])|[ @](?=[\^~])))?([\d^~<>=!*v][\w.!+*^~<>=|, -]*?)(?: range)?`;

/** To Debian 1.2.3-4ubuntu1 follows 1.2.3, as 1.1.1b does 1.1.1 to OpenSSL. Maven has its own order of labels. */
function hasOtherScheme(version: string, { language }: Claim): boolean {
  return (
    /-\d+[a-z]|\d[a-z]$|-(?:final|release|ga|sp\d*)$/i.test(version) ||
    (language === "java" && version.includes("-"))
  );
}

function order({ left, relation, right }: Comparison, claim: Claim): Finding | undefined {
  const [a, b] = [left, right].map((side) => wording`${VERSION}`.exec(side)?.[1]);
  const names = [left, right].map((side) =>
    /^(?:the )?(?:version |release )?([a-z@]\S*)[ @]/i
      .exec(side)?.[1]
      ?.toLowerCase()
      .replace(/^(?:the|version|release)$/, ""),
  );
  // The releases of two products have no order.
  if (!a || !b || (names[1] && names[0] !== names[1])) return undefined;
  const isNamed =
    /^(?:python|node(?:\.js)?|go|kubernetes|rust|ruby|php)$/.test(names[0] ?? "") ||
    /version|release|newer|older/i.test(claim.text) ||
    [...claim.dialects].some((name) => /semver|npm|cargo|pep/.test(name));
  if (!isNamed && ![a, b].some((side) => /^v\d|^\d+\.\d+(?:\.\w|(?:a|b|rc)\d)/.test(side))) return undefined;
  // 1.000.000 and 08.03.2026 are a number and a date.
  if (!isNamed && [a, b].some((side) => /^\d{1,3}(?:\.\d{3}){2,}$|^\d\d?\.\d\d?\.(?:19|20)\d\d$/.test(side)))
    return undefined;
  if (names[0] && !isNamed && ![a, b].every((side) => /\..*\./.test(side))) return undefined;
  if (claim.language && /["']/.test(claim.text) && !isNamed) return undefined;
  const scheme = pickScheme({ semver: [a, b].every(isSemver), "PEP 440": [a, b].every(isPep440) }, claim);
  if (!scheme) return undefined;
  if (!namedScheme(claim) && [a, b].some((side) => hasOtherScheme(side, claim))) return undefined;
  if (!isNamed && /["']/.test(claim.text) && claim.perhaps("they are compared as strings"))
    return verdict(satisfies(a < b ? -1 : Number(a > b), relation), claim.text, "");
  const sign = scheme === "semver" ? semver.compare(padded(a), padded(b)) : pep440.compare(a, b);
  const place = sign === 0 ? "has the same precedence as" : `comes ${sign < 0 ? "before" : "after"}`;
  return verdict(
    satisfies(sign, relation),
    `version ${a} ${relation} version ${b}`,
    `In ${scheme}, ${a} ${place} ${b}.`,
  );
}

/** `0.5 satisfies >=0.25` may be about decimals, and `1.3.0 includes 1.2.0` about what was released. */
function isAboutVersions(version: string, range: string, { text, dialects }: Claim): boolean {
  const [, product, required] =
    /^(?!the |version )([a-z]\S*) v?\d.* ["'`]?([a-z][\w-]*)[<>=~!]/i.exec(text) ?? [];
  if (product?.toLowerCase() !== required?.toLowerCase()) return false;
  if (dialects.size > 0) return true;
  if (range === "*") return !/match/i.test(text);
  if (/^v?[\d.]+$/.test(range)) return /satisf/i.test(text);
  return (
    /^[a-z]/i.test(text) ||
    /[\^~*x]|==|\.\w+\./.test(`${version} ${range}`) ||
    !/\.\d\d/.test(`${version} ${range}`)
  );
}

/** In "allows beyond 2.0.0", the word is no package: one would be named beside the range too. */
function isQualified(version: string, { text }: Claim): boolean {
  const [, earlier = "", word = ""] =
    /^(.*) (?:[a-z]+s|allow|accept|include|permit|admit|cover|contain|match|exclude|reject|by) (?:the )?(?!version |release )(\S+) (?:version )?$/i.exec(
      text.slice(0, text.lastIndexOf(version)).replace(/["'`]/g, ""),
    ) ?? [];
  return !earlier.includes(word) && !/^(?:the|node(?:\.js)?|python)$/i.test(word);
}

function meets(version: string, written: string, claim: Claim): Finding | undefined {
  const range = written.replace(/ and /g, namedScheme(claim) === "PEP 440" ? "," : " ");
  const isVersion = /^v?\d+\.\d/.test(version) || (/^v?\d+$/.test(version) && /satisf/i.test(claim.text));
  if (!isVersion || (!/[\^~<>=*x]|\d\.\d+\.\d| - /.test(range) && claim.dialects.size === 0))
    return undefined;
  if (!isAboutVersions(version, range, claim)) return undefined;
  const bounds = npmRange(range, claim);
  // In Ruby and Terraform, ~> is not npm's ~.
  if (range.includes("~>")) return undefined;
  // To npm, 1.0.0-2.0.0 is one pre-release. To Go, a bare version is a minimum.
  if (/\d-v?\d+\.\d+\./.test(range) || (claim.language === "go" && /^v?\d/.test(range))) return undefined;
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

function relateRanges(left: string, overlaps: boolean, right: string, claim: Claim): Finding | undefined {
  const [a, b] = [left, right].map((range) => /[\^~<>x*]/.test(range) && npmRange(range, claim));
  if (!a || !b || namedScheme(claim) === "PEP 440") return undefined;
  const holds = overlaps ? semver.intersects(a, b) : semver.subset(a, b);
  // The library looks for one alternative that holds the whole range, though several may share it.
  if (!holds && !overlaps && (b.includes("||") || /-/.test(left + right) || />(?!=)|<=/.test(left + right)))
    return undefined;
  return verdict(
    holds,
    `${left} ${overlaps ? "overlaps" : "is a subset of"} ${right}`,
    `In semver, ${left} means ${a}, and ${right} means ${b}.`,
  );
}

function extreme(
  word: string,
  list: string,
  range: string,
  claimed: string,
  claim: Claim,
): Finding | undefined {
  const holds = (finding: Finding | undefined): boolean | undefined =>
    finding?.status === "decided" ? finding.holds : undefined;
  const named = { ...claim, text: "version" };
  const relation = /^(?:new|lat|high|great|max)/i.test(word) ? ">" : "<";
  let best: string | undefined;
  const versions = list.split(/,? and |, /);
  if (!/new|old|version/i.test(claim.text) && !versions.every((version) => /\..*\./.test(version)))
    return undefined;
  for (const version of versions) {
    const isIn = range ? holds(meets(version, range, claim)) : true;
    const isBetter = holds(order({ left: version, relation, right: best ?? version }, named));
    if (isIn === undefined || isBetter === undefined) return undefined;
    if (isIn && (isBetter || !best)) best = version;
  }
  const subject = `The ${word} of ${list}${range && ` in ${range}`}`;
  return claimed === "?"
    ? answer(subject, best ?? "none")
    : verdict(
        best?.replace(/^v/, "") === claimed.replace(/^v/, ""),
        `${subject} = ${claimed}`,
        `${subject} is ${best ?? "none"}.`,
      );
}

const EXTREME =
  "(?:the )?(newe(?:r|st)|late(?:r|st)|highe(?:r|st)|greate(?:r|st)|olde(?:r|st)|earlie(?:r|st)|lowe(?:r|st))(?: version)?";
const LIST = String.raw`\[?(${NUMBER}(?:(?:,? and |, )${NUMBER})+)\]?`;

function bump(part: string, version: string, claimed: string): Finding | undefined {
  const kind = (["major", "minor", "patch"] as const).find((each) => each === part.toLowerCase());
  const next = kind && semver.inc(version, kind);
  if (!next) return undefined;
  const subject = `The next ${kind} version after ${version}`;
  return claimed === "?"
    ? answer(subject, next)
    : verdict(next === claimed, `${subject} = ${claimed}`, `${subject} is ${next}.`);
}

/** As in `1.0.0-alpha < 1.0.0-beta < 1.0.0`. */
function chain(text: string, claim: Claim): Finding | undefined {
  const parts = text.split(" ");
  const links = parts
    .slice(2)
    .flatMap((_, at) =>
      at % 2 ? [] : [readComparison(parts.slice(at, at + 3).join(" "), (link) => order(link, claim))],
    );
  const decided = links.filter((link) => link?.status === "decided");
  return decided.length < links.length
    ? undefined
    : verdict(
        decided.every(({ holds }) => holds),
        text,
        decided.map(({ explanation }) => explanation).join(" "),
      );
}

const RELEASE = String.raw`v?(\d+\.\d+\.\d+|\?)`;

const RULES: Rule[] = [
  [wording`(${NUMBER}(?: [<>]=? ${NUMBER}){2,})`, ([text = ""], claim) => chain(text, claim)],
  [
    wording`(?:(?:the next|an?|the) |bumping the )(major|minor|patch)(?: version| release| bump)? (?:after|of|from|on) ${RELEASE} ${IS} ${RELEASE}`,
    ([part = "", version = "", claimed = ""], { text }) =>
      /next|bump/i.test(text) ? bump(part, version, claimed) : undefined,
  ],
  [
    wording`${EXTREME} (?:of|in|among) ${LIST}(?: (?:that satisfies|satisfying|matching) ${RANGE})? ${IS} (${NUMBER}|\?)`,
    ([word = "", list = "", range = "", claimed = ""], claim) => extreme(word, list, range, claimed, claim),
  ],
  [
    wording`${RANGE} (?:is a subset of|(overlaps?|intersects?)(?: with)?) ${RANGE}`,
    ([a = "", overlaps, b = ""], claim) => relateRanges(a, Boolean(overlaps), b, claim),
  ],
  [
    wording`${RANGE} and ${RANGE} (?:overlap|intersect)`,
    ([a = "", b = ""], claim) => relateRanges(a, true, b, claim),
  ],
  [
    wording`(${NUMBER}) is (?:a )?valid (?:under )?PEP[ -]?440(?: version)?`,
    ([version = ""]) => property(pep440.valid(version) !== null, version, "valid in PEP 440"),
  ],
  [
    wording`${VERSION} is a (pre-?release|valid)(?: version)?`,
    ([version = "", kind = ""], claim) => {
      const valid = { semver: semver.valid(version) !== null, "PEP 440": isPep440(version) };
      const scheme = /valid/i.test(kind) ? namedScheme(claim) : pickScheme(valid, claim);
      if (!scheme || version.startsWith("v")) return undefined;
      if (/valid/i.test(kind)) return property(valid[scheme], version, `valid in ${scheme}`);
      return property(
        Boolean(scheme === "semver" ? semver.prerelease(version) : pep440.explain(version)?.is_prerelease),
        version,
        `a pre-release in ${scheme}`,
      );
    },
  ],
  [
    wording`(?:(?:going|upgrading|bumping) )?(?:from )?v?(\d+\.\d+\.\d+) (?:to|->|→) v?(\d+\.\d+\.\d+) is a (major|minor|patch)(?: version)? (?:bump|upgrade|update|change|release)`,
    ([from = "", to = "", part = ""]) => {
      const changed = isSemver(from) && isSemver(to) && !from.startsWith("0") && semver.diff(from, to);
      return changed && semver.lt(from, to)
        ? verdict(
            changed === part.toLowerCase(),
            `${from} to ${to} changes the ${part} number`,
            `The first number to change is the ${changed} one.`,
          )
        : undefined;
    },
  ],
  [
    wording`${VERSION} (?:satisf(?:ies|y)|match(?:es)?|meets?|(?:is|falls?) (?:in|within|inside)|is (?:allowed|accepted|matched|permitted|covered) by|is compatible with(?= [\^~<>])) ${RANGE}`,
    ([version = "", range = ""], claim) => meets(version, range, claim),
  ],
  [
    wording`${RANGE} (?:allows?|accepts?|includes?|match(?:es)?|permits?|admits?|covers?|contains?|is satisfied by) ${VERSION}`,
    ([range = "", version = ""], claim) =>
      isQualified(version, claim) ? undefined : meets(version, range, claim),
  ],
  [
    wording`${RANGE} (?:excludes?|rejects?) ${VERSION}|${VERSION} (?:(?:is|falls?) outside(?: of)?|is (?:excluded|rejected) by) ${RANGE}`,
    ([range = "", version = "", version2 = "", range2 = ""], claim) => {
      if (version && isQualified(version, claim)) return undefined;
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

import { DeclinedClaim } from "../../arithmetic/errors.ts";
import {
  answer,
  type Claim,
  type Finding,
  firstRule,
  opposite,
  type Rule,
  verdict,
  type Workers,
  wording,
} from "../engine.ts";
import { IS } from "../relations.ts";
import { QUOTED, readString } from "../strings.ts";
import { globRequest } from "./globs.ts";
import type { MatchRequest, MatchResult } from "./match.ts";
import { portable, type Regex } from "./portable.ts";

type Match = (request: MatchRequest) => Promise<MatchResult>;
/** A claim that has been read, and waits for a matcher. */
type Pending = (match: Match) => Promise<Finding | undefined>;
type Extent = "search" | "match" | "fullmatch";

const SLASHED = String.raw`/(?:\[(?:[^\]\\]|\\.)*\]|[^/\\[]|\\.)+/[dgimsuvy]*`;
const PATTERN = String.raw`(?:the )?(?:shell (?=glob))?(?:(regex|regexp|regular expression|glob|fnmatch|minimatch|\.?gitignore)(?: pattern| rule)? |pattern )?(${SLASHED}|${QUOTED}|\S+)`;
const SUBJECT = String.raw`(?:the (?:string|text|path|file|input) )?(${QUOTED}|[\w./-]*[./][\w./-]+|(?<=string |text |file )\w+)`;
const MATCHES =
  "(fully match(?:es)?|match(?:es)?(?: all of| the whole(?: of)?)?|finds? a match in|accepts?|rejects?|ignores?)";
const GROUP = String.raw`(?:(?:capture|capturing|named) )?group ["']?(\w+)["']?|(?:the )?(first|second|third) (?:capture |capturing )?group`;
const VALUE = String.raw`(${QUOTED}|\?|\d+)`;

const bare = (written: string): string => written.replace(/^r?(["'`])(.*)\1$/, "$2");

function readRegex(written: string, claim: Claim): Regex {
  const text = written.startsWith("`") ? bare(written) : written;
  const [, source, flags = ""] = /^\/(.+)\/([dgimsuvy]*)$/.exec(text) ?? [];
  if (source) return { source, flags };
  const inner = bare(text);
  const isEscaped =
    /^["']/.test(text) &&
    inner.includes("\\\\") &&
    claim.choose({ "\\\\ is one backslash, as in source code": true, "it is two": false });
  return { source: isEscaped ? inner.replaceAll("\\\\", "\\") : inner, flags: "" };
}

/** What "matches" means, where the claim does not say. */
function usualExtent(written: string, { language, choose }: Claim): Extent {
  if (language === "java")
    return choose<Extent>({
      "any part may match, as with find": "search",
      "all must, as with matches": "fullmatch",
    });
  if (/^`?\//.test(written)) return "search";
  if (language === "python")
    return choose<Extent>({
      "any part may match, as with re.search": "search",
      "the start must, as with re.match": "match",
    });
  return choose<Extent>({ "any part of the text may match": "search", "all of it must": "fullmatch" });
}

async function search(
  written: string,
  subject: string,
  extent: Extent,
  claim: Claim,
  match: Match,
): Promise<MatchResult> {
  const { source, flags } = portable(readRegex(written, claim), subject, claim);
  try {
    RegExp(source, flags);
  } catch (cause) {
    throw new DeclinedClaim(`${written} is not a pattern that JavaScript can compile.`, { cause });
  }
  const pattern =
    extent === "search" ? source : `(?<![^])(?:${source})${extent === "fullmatch" ? "(?![^])" : ""}`;
  return match({ kind: "regex", pattern, flags, subject });
}

function regexMatches(written: string, quoted: string, extent: Extent | undefined, claim: Claim): Pending {
  return async (match) => {
    const subject = readString(quoted, claim);
    const found = await search(written, subject, extent ?? usualExtent(written, claim), claim, match);
    const [whole, ...groups] = found?.groups.map((group) => JSON.stringify(group ?? null)) ?? [];
    const explanation = found
      ? `It matches ${whole}${groups.length > 0 ? `, and captures ${groups.join(", ")}` : ""}.`
      : "There is no match.";
    return verdict(
      found !== null,
      `${written} matches ${extent === "fullmatch" ? "all of " : ""}${JSON.stringify(subject)}`,
      explanation,
    );
  };
}

function matches(
  label: string,
  written: string,
  verb: string,
  quoted: string,
  claim: Claim,
): Pending | undefined {
  const pattern = bare(written);
  const program = /ignore/i.test(verb)
    ? "gitignore"
    : (/gitignore|fnmatch|minimatch/.exec([label.toLowerCase(), ...claim.dialects].join(" "))?.[0] ?? "");
  const isSlashed = new RegExp(`^${SLASHED}$`).test(pattern) && !/glob/i.test(label) && !program;
  const looksLikeRegex = /^\^|\$$|\\[dwsb.]|[\])][+{]/.test(pattern);
  const isRegex = /^reg/i.test(label) || isSlashed || (!label && !program && looksLikeRegex);
  // Routes and host names have wildcards of their own.
  const looksLikeGlob =
    /^\*|\*\*|\/\*|\*\.[\w{]/.test(pattern) && !/^\/|:|\.(?:com|org|net|io|dev|local)$/.test(pattern);
  const extent = /fully|all of|whole/i.test(verb) ? "fullmatch" : /find/i.test(verb) ? "search" : undefined;
  // An unquoted 1.2.3 beside ^1.2 or 1.* is a version.
  if (!label && !isSlashed && /^v?\d+\.[\dx*]/.test(bare(quoted)) && /^[\^~]?[\d*][\w.*-]*$/.test(pattern))
    return undefined;
  if (isRegex) {
    const pending = regexMatches(written, quoted, extent, claim);
    return async (match) => {
      const finding = await pending(match);
      return finding && /reject/i.test(verb) ? opposite(finding) : finding;
    };
  }
  if ((!label && !program && !looksLikeGlob) || /reject|find/i.test(verb)) return undefined;
  return async (match) => {
    const subject = bare(quoted);
    const request = globRequest(pattern, subject, program, claim);
    const holds = (await match(request)) !== null;
    const rules = {
      glob: "a glob",
      gitignore: "a .gitignore rule",
      fnmatch: "a pattern for fnmatch",
      regex: "a regex",
    }[request.kind];
    return verdict(
      holds,
      `glob ${pattern} matches ${subject}`,
      `As ${rules}, ${pattern} ${holds ? "matches" : "does not match"} ${subject}.`,
    );
  };
}

function captures(written: string, quoted: string, name: string, claimed: string, claim: Claim): Pending {
  return async (match) => {
    if (!/[(\\[^$+]|^`?\//.test(written)) return undefined;
    const subject = readString(quoted, claim);
    if (claim.language !== "javascript" && /\)(?:[*+]|\{)/.test(written))
      throw new DeclinedClaim(
        'What a repeated group captures differs between dialects. If JavaScript\'s is meant, pass language: "javascript".',
      );
    const found = await search(written, subject, "search", claim, match);
    if (!name && found && found.groups.length > 2)
      throw new DeclinedClaim('It has several groups. Say which, as in: captures "a" in group 1.');
    const group = name
      ? String(["first", "second", "third"].indexOf(name.toLowerCase()) + 1 || name)
      : String((found?.groups.length ?? 2) - 1);
    const actual = /^\d+$/.test(group)
      ? found?.groups[Number(group)]
      : new Map(Object.entries(found?.named ?? {})).get(group);
    const about = `Group ${group} of ${written} on ${JSON.stringify(subject)}`;
    const shown = actual === undefined ? "nothing" : JSON.stringify(actual);
    if (claimed === "?") return answer(about, shown);
    const stated = readString(claimed, claim);
    // Any match may be meant under the flag g, and Go gives "" for a group that took no part.
    if (found && actual !== stated && (/\/\w*g\w*`?$/.test(written) || (!actual && !stated)))
      return undefined;
    return verdict(
      actual === stated,
      `${about} = ${JSON.stringify(stated)}`,
      found ? `${about} is ${shown}.` : "There is no match.",
    );
  };
}

/** Holds if each group in turn captures its value. */
function capturesAll(written: string, quoted: string, list: string, claim: Claim): Pending {
  return async (match) => {
    const findings: (Finding | undefined)[] = [];
    for (const [at, [value]] of [...list.matchAll(new RegExp(QUOTED, "g"))].entries())
      findings.push(await captures(written, quoted, String(at + 1), value, claim)(match));
    const decided = findings.filter((finding) => finding?.status === "decided");
    const groups = written.match(/(?<!\\)\((?!\?(?:[:=!]|<[=!]))/g)?.length;
    if (decided.length < findings.length || groups !== findings.length) return undefined;
    return verdict(
      decided.every(({ holds }) => holds),
      decided.map(({ formalForm }) => formalForm).join(" and "),
      [...new Set(decided.map(({ explanation }) => explanation))].join(" "),
    );
  };
}

/** A call such as `re.match(…)`, perhaps followed by its result. */
function called(pending: Pending, result: string): Pending {
  return async (match) => {
    const finding = await pending(match);
    if (finding?.status !== "decided") return finding;
    if (result === "?") return answer(finding.formalForm ?? "", String(finding.holds), finding.explanation);
    return /false|none|null/i.test(result) ? opposite(finding) : finding;
  };
}

const VALUES = `[([]?((?:${QUOTED})(?:(?:,? and |, )(?:${QUOTED}))+)[)\\]]?`;

const RULES: Rule<Pending>[] = [
  [
    wording`\x60?re\.search\((r"[^"]*"|r'[^']*'), ?(${QUOTED})\)\.group\((\d?)\)\x60? ${IS} ${VALUE}`,
    ([pattern = "", subject = "", group = "", value = ""], claim) =>
      captures(pattern, subject, group || "0", value, { ...claim, language: "python" }),
  ],
  [
    wording`\x60?(${QUOTED})\.match\((${SLASHED})\)\[(\d)\]\x60? ${IS} ${VALUE}`,
    ([subject = "", pattern = "", group = "", value = ""], claim) =>
      /g\w*$/.test(pattern)
        ? undefined
        : captures(pattern, subject, group, value, { ...claim, language: "javascript" }),
  ],
  [
    wording`${PATTERN} on ${SUBJECT} captures (\w+) (?:=|as) ${VALUE}`,
    ([, pattern = "", subject = "", name = "", value = ""], claim) =>
      pattern.includes(`<${name}>`) ? captures(pattern, subject, name, value, claim) : undefined,
  ],
  [
    wording`${PATTERN} (?:on|against|applied to|match(?:es)?) ${SUBJECT},? (?:and )?(?:captures?|capturing|(?:gives|with) groups) ${VALUES}`,
    ([, pattern = "", subject = "", list = ""], claim) => capturesAll(pattern, subject, list, claim),
  ],
  [
    wording`${PATTERN} captures? ${VALUES} (?:from|in|on) ${SUBJECT}`,
    ([, pattern = "", list = "", subject = ""], claim) => capturesAll(pattern, subject, list, claim),
  ],
  [
    wording`${PATTERN} (?:match(?:es)?|finds?) (${QUOTED}) (?:first )?in ${SUBJECT}`,
    ([, pattern = "", value = "", subject = ""], claim) =>
      async (match) => {
        const finding = await captures(pattern, subject, "0", value, claim)(match);
        // A later match might be the one meant.
        return finding?.status === "decided" && finding.holds ? finding : undefined;
      },
  ],
  [
    wording`${PATTERN} ${MATCHES} ${SUBJECT}`,
    ([label = "", pattern = "", verb = "", subject = ""], claim) =>
      matches(label, pattern, verb, subject, claim),
  ],
  [
    wording`${SUBJECT} (match(?:es)?|fully match(?:es)?|is (?:matched|ignored) by) ${PATTERN}`,
    ([subject = "", verb = "", label = "", pattern = ""], claim) =>
      matches(label, pattern, verb, subject, claim),
  ],
  [
    wording`\x60?(${SLASHED})\.test\((${QUOTED})\)\x60?(?: ${IS} (true|false|\?))?`,
    ([pattern = "", subject = "", result = ""], claim) =>
      called(regexMatches(pattern, subject, "search", { ...claim, language: "javascript" }), result),
  ],
  [
    wording`\x60?re\.(search|match|fullmatch)\((r"[^"]*"|r'[^']*'|"[^"\\]*"|'[^'\\]*'), ?(${QUOTED})\)\x60? (?:${IS} (None|a match)|match(?:es)?|succeeds?|finds? a match)`,
    ([name = "", pattern = "", subject = "", result = ""], claim) =>
      called(
        regexMatches(pattern, subject, name === "search" || name === "match" ? name : "fullmatch", {
          ...claim,
          language: "python",
        }),
        result,
      ),
  ],
  [
    wording`(?:matching )?${PATTERN} (?:on|against|applied to|match(?:es)?|matched against) ${SUBJECT},? (?:and )?(?:captures?|capturing) ${VALUE}(?: (?:in|as) (?:${GROUP}))?`,
    ([, pattern = "", subject = "", value = "", name = "", nth = ""], claim) =>
      captures(pattern, subject, name || nth, value, claim),
  ],
  [
    wording`(?:matching |in |for |with )?${PATTERN} (?:on|against|applied to|match(?:es)?|matched against) ${SUBJECT},? (?:with|and|gives|has|captures|capturing)? ?(?:${GROUP}) (?:${IS} |as |equal to |captures )?${VALUE}`,
    ([, pattern = "", subject = "", name = "", nth = "", value = ""], claim) =>
      captures(pattern, subject, name || nth, value, claim),
  ],
  [
    wording`${PATTERN} captures? ${VALUE}(?: (?:in|as) (?:${GROUP}))? (?:from|in|on) ${SUBJECT}(?: (?:in|as) (?:${GROUP}))?`,
    ([, pattern = "", value = "", name = "", nth = "", subject = "", name2 = "", nth2 = ""], claim) =>
      captures(pattern, subject, name || nth || name2 || nth2, value, claim),
  ],
  [
    wording`(?:the )?(?:${GROUP}) (?:of|in|from) ${PATTERN} (?:on|in|against|applied to|matched against) ${SUBJECT} (?:${IS}|captures?) ${VALUE}`,
    ([name = "", nth = "", , pattern = "", subject = "", value = ""], claim) =>
      captures(pattern, subject, name || nth, value, claim),
  ],
  [
    wording`the (?:first )?match (?:of|for) ${PATTERN} (?:in|on) ${SUBJECT} ${IS} ${VALUE}`,
    ([, pattern = "", subject = "", value = ""], claim) => captures(pattern, subject, "0", value, claim),
  ],
];

export function checkPattern(
  claim: Claim,
  { matcher, signal }: Workers,
): Promise<Finding | undefined> | undefined {
  return firstRule(RULES, claim.text, claim)?.(async (request) => (await matcher()).match(request, signal));
}

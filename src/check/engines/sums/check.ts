import { checkArithmetic, computeArithmetic } from "../../arithmetic/check.ts";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import { findUnit } from "../../arithmetic/units.ts";
import { answer, type Claim, type Finding, firstRule, type Rule, wording } from "../engine.ts";
import { IS } from "../relations.ts";
import { INTEGER_RULES } from "./integers.ts";

const AMOUNT = String.raw`[$€£]?-?\d[\d,]*(?:\.\d+)?(?: ?[a-z/]+)??`;
const PERCENT = String.raw`(about |roughly |approximately |~)?([\d.,]+|\?) ?(?:%|percent)`;
const CHANGE = "(increase|rise|gain|growth|decrease|drop|reduction|fall|decline|discount)";
const SPAN = `(?:[a-z]+ (?=[a-z]+ing from))?(?:(?:going|dropping|growing|rising|falling|increasing|decreasing|reducing|cutting|(?:an?|the) (?:[a-z]+ )?(?:change|move|jump|cut|${CHANGE.slice(1, -1)})) (?:[a-z]+ )??)?(?:from )?(${AMOUNT}) (?:to|->|→) (${AMOUNT})`;
const UNIT = "([a-z/]+)";
const LIST = String.raw`\[?(\$?-?[\d.]+(?: ?[a-z]{1,3}\b(?<!and))?(?:(?:,? and |, )\$?-?[\d.]+(?: ?[a-z]{1,3}\b(?<!and|is))?)+)\]?`;
const SCALES = "kMGTPE";

function calculate(text: string): Finding | undefined {
  const [, subject] = /^(.+) is \?$/.exec(text) ?? [];
  const result = subject ? computeArithmetic(subject) : checkArithmetic(text);
  return result.status === "unread" ? undefined : result;
}

function valueIn(amount: string, unit: string, scale = `1 ${unit}`): Finding | undefined {
  const result = calculate(`(${amount}) / (${scale}) is ?`);
  if (result?.status !== "computed") return result;
  // What is left over was not of the unit's dimension.
  if (/[^\d.…e -]/.test(result.value)) return undefined;
  const note = /\b[kKMGTPE]B\b/.test(`${amount} ${unit}`.replace(/\d/g, " "))
    ? "kB, MB and GB are powers of 1,000."
    : "";
  return answer(amount, unit === "%" ? `${result.value}%` : `${result.value} ${unit}`, note);
}

function change(
  from: string,
  to: string,
  word: string,
  about: string,
  percent: string,
  { choose }: Claim,
): Finding | undefined {
  if (/-/.test(from))
    throw new DeclinedClaim("A percentage change from a negative number has no agreed sign.");
  const falls = /decrease|drop|reduction|fall|decline|discount/i.test(word);
  const share = `(${falls ? `${from} - ${to}` : `${to} - ${from}`}) / (${from})`;
  if (percent === "?") return valueIn(share, "%", "1%");
  const exact = calculate(`${share} ${about ? "is about" : "=="} ${percent}%`);
  const rounded = calculate(`round(100 * ${share}, ${percent.split(".")[1]?.length ?? 0}) == ${percent}`);
  return rounded?.status === "decided" && rounded.holds
    ? choose({ "the percentage is exact": exact, "it is rounded": rounded })
    : exact;
}

const RESULT = "((?:is|equals|=|≈) .+)";
const RATE = String.raw`[$€£]?[\d.,]+ ?[a-z]*(?:/| per | an? )[\w ]+?|[\d.]+ ?[kmg]?(?:bps|rps|qps)`;
const QUANTITY = String.raw`[\d.,]+ ?[a-z]+(?: [a-z]+)??`;

const RULES: Rule[] = [
  ...INTEGER_RULES,
  [wording`(\d+) and (\d+) are (?:coprime|relatively prime)`, ([a, b]) => calculate(`gcd(${a}, ${b}) == 1`)],
  [
    wording`the remainder (?:of|when) (\d+) (?:is )?(?:divided by|/) (\d+) ${RESULT}`,
    ([a, b, rest]) => calculate(`${a} mod ${b} ${rest}`),
  ],
  [
    wording`an? ([\d.]+%) (?:(increase)|decrease|discount) (?:followed by|and then|then) an? ([\d.]+%) (?:(increase)|decrease|discount) is an? (?:net )?([\d.]+%) (?:(increase)|decrease|discount)`,
    (groups) => {
      const [a, b, both] = [0, 2, 4].map((at) => `(100% ${groups[at + 1] ? "+" : "-"} ${groups[at]})`);
      return calculate(`${a} * ${b} == ${both}`);
    },
  ],
  [
    wording`what percent(?:age)? is (${AMOUNT}) (?:out )?of (${AMOUNT})`,
    ([part, whole]) => valueIn(`(${part}) / (${whole})`, "%", "1%"),
  ],
  [
    wording`(.+) rounded (?:to (\d+|one|two|three) (?:decimal places?|decimals?|places?|dp)|to the nearest (?:integer|whole number)|(up|down)) ${RESULT}`,
    ([value, places, way, rest]) =>
      way && value?.includes("-")
        ? undefined
        : calculate(
            `${way ? (/up/i.test(way) ? "ceil" : "floor") : "round"}(${value}${places && `, ${places}`}) ${rest}`,
          ),
  ],
  [
    wording`(${AMOUNT}) (with|after|plus|less|minus|at) (?:an? )?([\d.]+%) (?:(discount|off|reduction|decrease|cut)|(tax|VAT)|tip|markup|increase|raise) ${RESULT}`,
    ([base, link = "", percent, down, tax, rest], { perhaps }) => {
      // "$110 minus 10% tax" may be $99 or $100.
      if ((down ? /plus/i : /less|minus/i).test(link)) return undefined;
      const falls = down || (tax && /after|at/i.test(link) && perhaps("the tax is taken off"));
      return calculate(`${base} * (100% ${falls ? "-" : "+"} ${percent}) ${rest}`);
    },
  ],
  [
    wording`(?:an? )?([\d.]+%) (?:(increase)|decrease|reduction) (?:on|from|of|to) (${AMOUNT}) (?:is|gives) (.+)`,
    ([percent, up, base, result]) => {
      // It may name the new amount or the change, so only the first being right settles it.
      const finding = calculate(`${base} * (100% ${up ? "+" : "-"} ${percent}) is ${result}`);
      return finding?.status === "decided" && finding.holds ? finding : undefined;
    },
  ],
  [
    wording`(${QUANTITY}) at (${RATE}) (?:is|costs?|=|comes to) ([$€£].+|\?)`,
    ([amount, rate, cost]) =>
      /^[$€£]/.test(rate ?? "") ? calculate(`${amount} * (${rate}) is ${cost}`) : undefined,
  ],
  [
    wording`(?:(?:transferring|downloading|uploading|sending|processing) )?(${QUANTITY}) at (${RATE}) takes? (.+)`,
    ([amount, rate, time]) => calculate(`${amount} / (${rate}) is ${time}`),
  ],
  [
    wording`(${RATE}) (?:for|over) (${QUANTITY}) (?:is|costs?|=|gives) (.+)`,
    ([rate, time, total]) => calculate(`(${rate}) * ${time} is ${total}`),
  ],
  [
    wording`([\d.]+%) (?:uptime|availability) (?:allows|means|permits|is) (${QUANTITY}) (?:of )?downtime (?:per|in|over|an?) (?:an? )?(?:(\d+)[ -])?(day|week)s?(?: month| year)?`,
    ([share, time, count, unit]) => calculate(`(100% - ${share}) * ${count || 1} ${unit} is about ${time}`),
  ],
  [
    wording`(${AMOUNT}) (?:is what percent(?:age)? of (${AMOUNT})|as a percent(?:age)? of (${AMOUNT}) is \?)`,
    ([part, whole, whole2]) => valueIn(`(${part}) / (${whole || whole2})`, "%", "1%"),
  ],
  [
    wording`(?:the )?sum of (?:the |all )?(?:integers |numbers )?(?:from )?(\d+) (?:to|through) (\d+) ${RESULT}`,
    ([a = "", b = "", rest]) =>
      Number(a) < Number(b) ? calculate(`(${a} + ${b}) * (${b} - ${a} + 1) / 2 ${rest}`) : undefined,
  ],
  [
    wording`(\d+) choose (\d+) ${RESULT}`,
    ([n, k, rest]) => calculate(`factorial(${n}) / (factorial(${k}) * factorial(${n} - ${k})) ${rest}`),
  ],
  [
    wording`${SPAN} (?:is|represents|=) (?:an? )?${PERCENT} ${CHANGE}`,
    ([from = "", to = "", about = "", percent = "", word = ""], claim) =>
      change(from, to, word, about, percent, claim),
  ],
  [
    wording`${SPAN} is an? ${CHANGE} of ${PERCENT}`,
    ([from = "", to = "", word = "", about = "", percent = ""], claim) =>
      change(from, to, word, about, percent, claim),
  ],
  [
    wording`(?:an? |the )?(?:percent(?:age)? )?(?:${CHANGE}|change) from (${AMOUNT}) to (${AMOUNT}) ${IS} (?:${PERCENT}|\?)`,
    ([word = "", from = "", to = "", about = "", percent = ""], claim) =>
      word || !percent ? change(from, to, word, about, percent || "?", claim) : undefined,
  ],
  [
    wording`(${AMOUNT}) is ${PERCENT} (?:(more|higher|larger|greater)|less|lower|smaller) than (${AMOUNT})`,
    ([to = "", about = "", percent = "", more = "", from = ""], claim) =>
      change(from, to, more ? "rise" : "fall", about, percent, claim),
  ],
  [
    wording`(${AMOUNT}) (?:(increased|raised)|decreased|reduced|discounted) by ([\d.]+%) (.+)`,
    ([base, up, percent, rest]) => calculate(`${base} * (100% ${up ? "+" : "-"} ${percent}) ${rest}`),
  ],
  [
    wording`([\d.]+%) off (?:of )?(${AMOUNT}) ((?:is|=).+)`,
    ([percent, base, rest]) => calculate(`${base} * (100% - ${percent}) ${rest}`),
  ],
  [
    wording`(${AMOUNT}) out of (${AMOUNT}) ((?:is|=|≈).+%)`,
    ([part, whole, rest]) => calculate(`${part} / ${whole} ${rest}`),
  ],
  [
    wording`what percent(?:age)? of (${AMOUNT}) is (${AMOUNT})`,
    ([whole, part]) => valueIn(`(${part}) / (${whole})`, "%", "1%"),
  ],
  [
    wording`(?:the )?(mean|average|median|sum|max|min|gcd|lcm)(?:imum)? of ${LIST} ((?:is|equals|=|≈).+)`,
    ([name = "", list = "", rest]) =>
      calculate(`${name.toLowerCase()}(${list.replace(/,? and /, ", ")}) ${rest}`),
  ],
  [
    wording`there are \? ${UNIT} in (.+)`,
    ([unit = "", amount = ""]) => valueIn(amount.replace(/^an? /i, "1 "), unit),
  ],
  [
    wording`(.+) (?:in ${UNIT} is \?|is \? ${UNIT})`,
    ([amount = "", unit = "", unit2 = ""]) => valueIn(amount, unit || unit2),
  ],
  [wording`there are (${AMOUNT}) in (.+)`, ([count = "", amount = ""]) => converted(amount, count)],
  [
    wording`((?:an?|one|\d\S*) [a-z]+) (?:has|have|contains?|is) (${AMOUNT})`,
    ([amount = "", count = ""]) => converted(amount, count),
  ],
  [
    wording`(.+) in ${UNIT} ${IS} ([\d.,]+)`,
    ([amount = "", unit, count]) => converted(amount, `${count} ${unit}`),
  ],
];

/** "There are 3 bugs in 2 files" is no conversion, so both sides must be in units of one dimension. */
function converted(written: string, count: string): Finding | undefined {
  const amount = written.replace(/^an? /i, "1 ");
  const unit = /[a-z]+$/i.exec(count)?.[0] ?? "";
  const isUnit = findUnit(unit) && amount.split(/[^a-z]+/i).some((word) => findUnit(word));
  return isUnit && valueIn(amount, unit)?.status === "computed"
    ? calculate(`${amount} == ${count}`)
    : undefined;
}

/** Kubernetes writes `Mi` for 2^20, `M` for 10^6 and `m` for a thousandth, all with no unit. */
function withPlainQuantities(text: string, { dialects }: Claim): string {
  if (!dialects.has("kubernetes") && !/\d[KMGTPE]i\b|\dm\b.*\b(?:CPU|core)/.test(text)) return text;
  return text
    .replace(/(?<=[\dm]) (?:CPUs?|cores?|bytes)\b/gi, (unit) => (/\d ?[kKMGTPE]i?B/.test(text) ? unit : ""))
    .replace(
      /([\d.]+)(?:([KMGTPE])i|([kMGTPE])|m)\b/g,
      (_, number: string, binary?: string, decimal?: string) => {
        const power = SCALES.indexOf(binary?.replace("K", "k") ?? decimal ?? "m") + 1;
        return power ? `(${number} * ${binary ? 1024 : 1000}^${power})` : `(${number} / 1000)`;
      },
    );
}

export function checkSum(claim: Claim): Finding | undefined {
  // The wordings here are the same in every language, but their operators are not.
  if (claim.language && /[-+*/%^<>&|]|\d\.\d/.test(claim.text)) return undefined;
  const text = claim.text.replaceAll("`", "");
  const plain = withPlainQuantities(text, claim);
  // Beside the name of a product, 1.21 may be a version.
  const isArithmetic = plain !== text || claim.dialects.size === 0;
  return firstRule(RULES, text, claim) ?? (isArithmetic ? calculate(plain) : undefined);
}

import { checkPrimeSync } from "node:crypto";
import { computeArithmetic } from "../../arithmetic/check.ts";
import { answer, type Finding, property, type Rule, verdict, wording } from "../engine.ts";
import { IS } from "../relations.ts";

const BASES: Record<string, [radix: number, prefix: string]> = {
  hex: [16, "0x"],
  bin: [2, "0b"],
  oct: [8, "0o"],
  dec: [10, ""],
};
const BASE = "(hex(?:adecimal)?|binary|octal|decimal)";
function wholeNumber(text: string): bigint | undefined {
  const result = computeArithmetic(text);
  return result.status === "computed" && /^-?\d+$/.test(result.value) ? BigInt(result.value) : undefined;
}

function classify(text: string, kind: string): Finding | undefined {
  const n = wholeNumber(text);
  if (n === undefined) return undefined;
  if (/even|odd/.test(kind)) return property((n % 2n === 0n) === (kind === "even"), text, kind);
  if (kind.includes("power")) return property(n > 0n && (n & (n - 1n)) === 0n, text, "a power of two");
  if (kind.includes("square"))
    return property(n >= 0n && wholeNumber(`floor(sqrt(${n}))^2`) === n, text, "a perfect square");
  const factor = Array.from({ length: 10_000 }, (_, at) => BigInt(at + 2)).find(
    (each) => each < n && n % each === 0n,
  );
  const isPrime = n > 1n && !factor && checkPrimeSync(n);
  return property(
    kind === "prime" ? isPrime : n > 1n && !isPrime,
    text,
    kind,
    factor ? `it is ${factor} × ${n / factor}` : "",
  );
}

function divides(divisor: string, text: string): Finding | undefined {
  const [d, n] = [wholeNumber(divisor), wholeNumber(text)];
  if (!d || n === undefined) return undefined;
  return property(
    n % d === 0n,
    text,
    `divisible by ${divisor}`,
    n % d === 0n ? `the quotient is ${n / d}` : `the remainder is ${n % d}`,
  );
}

function inBase(digits: string, name: string): bigint | undefined {
  const prefix =
    /^0[xob]/i.test(digits) && !(/^hex/i.test(name) && /^0b/i.test(digits))
      ? ""
      : BASES[name.slice(0, 3).toLowerCase()]?.[1];
  const numeral = `${prefix ?? ""}${digits.replaceAll("_", "")}`;
  return /^(?:0x[\da-f]+|0b[01]+|0o[0-7]+|[1-9]\d*|0)$/i.test(numeral) ? BigInt(numeral) : undefined;
}

function sameNumber(left: string, from: string, right: string, to: string): Finding | undefined {
  const [value, stated] = [inBase(left, from), inBase(right, to)];
  if (value === undefined) return undefined;
  const [radix, prefix] = BASES[to.slice(0, 3).toLowerCase()] ?? [10, ""];
  const [subject, shown] = [`${from} ${left}`.trim(), prefix + value.toString(radix)];
  if (right === "?") return answer(subject, shown);
  return stated === undefined
    ? undefined
    : verdict(value === stated, `${value} == ${stated}`, `${subject} is ${shown}.`);
}

function fileMode(octal: string, claimed: string): Finding {
  const letters = "rwxrwxrwx".replace(/./g, (letter, at: number) =>
    Number.parseInt(octal, 8) & (256 >> at) ? letter : "-",
  );
  return verdict(letters === claimed, `mode ${octal} = ${claimed}`, `Mode ${octal} is ${letters}.`);
}

function fitsIn(text: string, type: string): Finding | undefined {
  const n = wholeNumber(text);
  const bits = Number(/\d+/.exec(type)?.[0]);
  if (n === undefined || bits < 1 || bits > 512) return undefined;
  const [isUnsigned, size] = [/^u|unsigned/i.test(type), 1n << BigInt(bits)];
  const [least, most] = isUnsigned ? [0n, size - 1n] : [-size / 2n, size / 2n - 1n];
  return property(least <= n && n <= most, text, `within ${type}`, `that runs from ${least} to ${most}`);
}

export const INTEGER_RULES: Rule[] = [
  [
    wording`(.+) fits? in(?:to)? (?:an? )?((?:u?int|[iu])(?:8|16|32|64|128)(?:_t)?|(?:un)?signed \d+-bit(?: int(?:eger)?)?|\d+-bit (?:un)?signed(?: int(?:eger)?)?)`,
    ([text = "", type = ""]) => fitsIn(text, type),
  ],
  [
    wording`(.+) is (?:an? )?(prime|composite|even|odd|perfect square|power of (?:two|2))(?: number)?`,
    ([text = "", kind = ""]) => classify(text, kind.toLowerCase()),
  ],
  [
    wording`(.+) is (?:(?:evenly )?divisible by|a multiple of) (.+)`,
    ([text = "", divisor = ""]) => divides(divisor, text),
  ],
  [
    wording`(.+) (?:divides?|is a (?:factor|divisor) of) (.+)`,
    ([divisor = "", text = ""]) => divides(divisor, text),
  ],
  [
    wording`(?:(?:chmod|mode|permissions?) )?(?:0o?)?([0-7]{3}) (?:${IS}|means?) -?((?:[r-][w-][x-]){3})`,
    ([octal = "", claimed = ""], { text }) =>
      // With no label, 022 is a umask.
      /^0[0-7]{2} |^00[0-7]{2} /.test(text) ? undefined : fileMode(octal, claimed),
  ],
  [
    wording`(\w+) (?:in|as) ${BASE} ${IS} (\w+) (?:in )?${BASE}`,
    ([left = "", from = "", right = "", to = ""]) => sameNumber(left, from, right, to),
  ],
  [
    wording`(?:${BASE} )?(\w+) ${IS} (?:${BASE} (\w+)|(\w+) in ${BASE})`,
    ([from = "", left = "", to = "", right = "", right2 = "", to2 = ""]) =>
      sameNumber(left, from, right || right2, to || to2),
  ],
  [
    wording`${BASE} (\w+) ${IS} (\w+|\?)`,
    ([from = "", left = "", right = ""]) => sameNumber(left, from, right, ""),
  ],
  [
    // "11 in binary is 1011", but also "11 in binary is 3".
    wording`(\w+) (?:in|as) ${BASE} ${IS} (\w+|\?)`,
    ([left = "", base = "", right = ""]) => {
      if (/^dec/i.test(base) && /^\d+$/.test(left)) return undefined;
      const readings = [
        sameNumber(left, "", right, base),
        right === "?" ? undefined : sameNumber(left, base, right, ""),
      ];
      return (
        readings.find((finding) => finding?.status === "decided" && finding.holds) ?? readings.find(Boolean)
      );
    },
  ],
  [
    // Nobody would claim these equal unless the zero meant octal, or did not.
    wording`0([0-7]+) ${IS} ([1-9]\d*|0[xob]\w+)`,
    ([octal = "", right = ""], { choose }) =>
      sameNumber(
        octal,
        Number(octal) === Number(right)
          ? choose({ "a leading zero means octal": "octal", "it does not": "" })
          : "octal",
        right,
        "",
      ),
  ],
];

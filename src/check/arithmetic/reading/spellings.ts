// Notation that has one meaning, rewritten in the spelling that the reader knows.

const TEX = new Map(
  Object.entries({
    times: "*",
    cdot: "*",
    div: "÷",
    le: "<=",
    leq: "<=",
    ge: ">=",
    geq: ">=",
    ne: "!=",
    neq: "!=",
    approx: "≈",
    pi: "π",
    left: "",
    right: "",
  }),
);

const GO_DURATION = /\dh ?\d+m\b|\dm ?\d+s\b/;

const RESPELLINGS: [RegExp, string][] = [
  // TeX and Markdown
  [/^\\[([](.*)\\[)\]]$/s, "$1"],
  [/\\([*%$])/g, "$1"],
  [/(?<=\d)\{,\}(?=\d)/g, ","],
  [/\^\{(-?\d+)\}(?![\d.])/g, "^$1"],
  [/\\sqrt\{([^{}]+)\}/g, "sqrt($1)"],
  // After a digit it would be a mixed number.
  [/(?<![\d\s])(\s*)\\[dt]?frac\{([^{}]+)\}\{([^{}]+)\}/g, "$1(($2) / ($3))"],
  [/(?<=[=≈] )\*\*([^*]+)\*\*$/, "$1"],
  // Brackets. Unless they hold a sum, square ones may be a list, a range or a floor.
  [/\[([^[\],]+? [-+−] [^[\],]+)\]/g, "($1)"],
  [/^\|([^|]+)\|(?=[^|]*$)/, "abs($1)"],
  [/⌈([^⌈⌉]+)⌉/g, "ceil($1)"],
  [/⌊([^⌊⌋]+)⌋/g, "floor($1)"],
  [/\blog(?:₂|_2)\(/g, "log2("],
  // These need two arguments, so their one comma cannot separate thousands.
  [/\b(min|max|gcd|lcm|pow|xor)\((\d+),([1-9]\d*)\)/g, "$1($2, $3)"],
  // A list as one argument
  [/(?<=\b(?:sum|mean|average|median)\()\[([^[\]]+)\](?=\))/g, "$1"],
  // Roundings. As one numeral, a power of ten has a precision.
  [/(?:(?<![<>!=])=|≈|\bis) ?(?:~|about |approximately |roughly )(?=[$€£\d])/g, " is about "],
  [/(≈|\bis about) *([\d.]+) ?[*×x·] ?10\^(-?\d{1,3})(?![\d.^!])/g, "$1 $2e$3"],
  [/(≈|\bis about) *10\^(-?\d{1,3})$/, "$1 1e$2"],
  // Prices and models
  [/(?: per |\/)(?:M(?= [a-z])|million\b)/g, " per 1 million"],
  [/(?: per |\/)(?:[kK](?= [a-z])|thousand\b)/g, " per 1 thousand"],
  [/(?: per |\/)MTok\b/g, " per 1 million tokens"],
  [/(?<=\d)B(?= (?:params|parameters|tokens)\b)/g, " billion"],
  [/(?<=[$€£][\d,.]{1,20}) an? (?=(?:hour|day|week|month|year)\b)/g, " per "],
];

export function respell(claim: string): string {
  const plain = claim
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/\\([a-z]+)/g, (command, name: string) => TEX.get(name) ?? command);
  const text = RESPELLINGS.reduce((sofar, [shape, spelling]) => sofar.replace(shape, spelling), plain);
  return withoutRatioSign(withMinutes(text));
}

/** In `1h30m = 90m`, m is not metres. */
function withMinutes(text: string): string {
  return GO_DURATION.test(text) ? text.replace(/(?<=\d)m(?![a-z/])/g, "min") : text;
}

/** In `200 ms / 50 ms = 4x`, x is not an unknown. */
function withoutRatioSign(text: string): string {
  return /[/÷]/.test(text) ? text.replace(/(?<=[=≈<>] ?[\d.]{1,20})[x×]$/, "") : text;
}

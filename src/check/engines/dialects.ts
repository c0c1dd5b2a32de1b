export const LANGUAGES = ["javascript", "python", "java", "go", "c", "rust"] as const;

export type Language = (typeof LANGUAGES)[number];

const NAMES = [
  ["javascript", /javascript|js|ecmascript|typescript|node(?:\.?js)?(?: \d\d)?/],
  ["python", /c?python(?: ?3(?:\.\d+)?)?/],
  ["java", /java(?: \d\d?)?/],
  ["go", /go(?:lang)?/],
  ["c", /c(?:99|11|17)?/],
  ["rust", /rust/],
  ["semver", /semver(?: 2\.0(?:\.0)?)?|semantic version(?:ing|s)?/],
  ["npm", /npm|node-semver|package\.json/],
  ["cargo", /cargo/],
  ["pep440", /pep[ -]?440|pip|pypi|packaging/],
  ["gitignore", /\.?gitignore/],
  ["minimatch", /minimatch|globstar/],
  ["fnmatch", /fnmatch/],
  ["kubernetes", /kubernetes|k8s/],
  ["cron", /(?:(?:vixie|posix|unix|(?:5|five)-field) )*cron(?:tab)?/],
  ["gregorian", /(?:proleptic )?gregorian(?: calendar)?/],
  ["lp64", /lp64|(?:x86[-_]64|64-bit) linux/],
] as const;

/** A named body of rules, which settles what some notation means. */
export type Dialect = (typeof NAMES)[number][0];

const FILLER =
  /in|on|under|with|using|per|by|as|according to|the|an?|and|standard|default|rules?|semantics|syntax|order(?:ing)?|precedence|comparison|versions?|ranges?|specifiers?|requirements?|packages?|releases?|quantit(?:y|ies)|resources?|memory|units|patterns?|globs?|regexp?|re|module|expressions?|schedule/;

const whole = ({ source }: RegExp): RegExp => new RegExp(`(?<!\\S)(?:${source})(?!\\S)`, "g");

/** The dialects that a phrase names, provided that it says nothing else. */
export function readDialects(phrase: string): Dialect[] | undefined {
  if (phrase.length > 100) return undefined;
  let rest = phrase.toLowerCase().replace(/['’]s\b|[,;:()`]|\.\s*$/g, " ");
  const found: Dialect[] = [];
  for (const [dialect, name] of NAMES) {
    const without = rest.replace(whole(name), "");
    if (without !== rest) found.push(dialect);
    rest = without;
  }
  return found.length > 0 && !rest.replace(whole(FILLER), "").trim() ? found : undefined;
}

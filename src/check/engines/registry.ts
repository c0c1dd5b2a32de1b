import type { EngineName } from "../result.ts";
import { type Dialect, LANGUAGES } from "./dialects.ts";
import { type Engine, type Finding, opposite, type Workers } from "./engine.ts";
import { underEveryReading } from "./readings.ts";
import { readSentence } from "./sentence.ts";

interface Entry {
  name: EngineName;
  /** An engine is loaded only for a claim that has this. */
  cue: RegExp;
  load: () => Promise<Engine>;
  /** It is given the sentence with its negations in place. */
  readsNegations?: true;
}

const ENGINES: Entry[] = [
  { name: "machine", cue: /~|\^ ?0[xob]/, load: async () => (await import("./machine/check.ts")).checkCode },
  {
    name: "patterns",
    cue: /["'`/*]|glob|regex/i,
    load: async () => (await import("./patterns/check.ts")).checkPattern,
  },
  { name: "patterns", cue: /["'`]/, load: async () => (await import("./strings.ts")).checkString },
  {
    name: "networks",
    cue: /\d\.\d+\.\d+\.\d|:.*:|\/\d/,
    load: async () => (await import("./networks.ts")).checkNetwork,
  },
  {
    name: "schedules",
    cue: /\*|@[a-z]|fire|run/i,
    load: async () => (await import("./schedules/check.ts")).checkSchedule,
  },
  {
    name: "versions",
    cue: /\d\.[\dx*]/,
    load: async () => (await import("./versions/check.ts")).checkVersion,
  },
  {
    name: "dates",
    cue: /\d{4}|\d:\d|\d ?[ap]m|epoch|unix|UTC|GMT|\bPT?\d|ahead|behind/i,
    load: async () => (await import("./dates/check.ts")).checkDate,
  },
  { name: "arithmetic", cue: /\d|\?/, load: async () => (await import("./sums/check.ts")).checkSum },
  {
    name: "constraints",
    cue: /[-+*/^<>=²]|integer/i,
    load: async () => (await import("./algebra/check.ts")).checkAlgebra,
    readsNegations: true,
  },
];

/** Wordings are matched on the event loop, so their work is bounded by this. */
const MAX_LENGTH = 600;

export type EngineFinding = Finding & { engine: EngineName };

/** Offers a claim to each engine in turn, until one understands it. */
export async function runEngines(
  claim: string,
  given: readonly Dialect[],
  workers: Workers,
): Promise<EngineFinding | undefined> {
  const sentence = claim.length <= MAX_LENGTH ? readSentence(claim) : undefined;
  if (!sentence) return undefined;
  const dialects = new Set([...given, ...sentence.dialects]);
  const [language, other] = LANGUAGES.filter((name) => dialects.has(name));
  if (other) {
    const reason = `It is said to be both ${language} and ${other}. Name one language.`;
    return { status: "declined", engine: "machine", formalForm: null, reason };
  }
  for (const { name, cue, load, readsNegations } of ENGINES) {
    if (!cue.test(claim) && !(name === "machine" && language)) continue;
    const engine = await load();
    for (const statement of sentence.statements) {
      const text = readsNegations ? statement.text : statement.affirmative;
      if (text === undefined) continue;
      const finding = await underEveryReading((readings) =>
        engine({ text, language, dialects, ...readings }, workers),
      );
      const negated = statement.negated && !readsNegations;
      if (finding && !(negated && finding.status === "computed"))
        return { ...(negated ? opposite(finding) : finding), engine: name };
    }
  }
  return undefined;
}

import * as z from "zod";
import { FENCE_RULE } from "../models/fence.ts";
import { ARITHMETIC_SYNTAX } from "./arithmetic/check.ts";

/** One example of each shape that a translator may write. */
export const SHAPES = {
  Dates: [
    "2031-05-04 is a Sunday",
    "2031-05-04 + 3 weeks = 2031-05-25",
    "there are 10 days between 2031-05-04 and 2031-05-14",
    "2031-05-04 09:00 Europe/Paris + 90 minutes is 2031-05-04 08:30 UTC",
    "epoch 86400 is 1970-01-02T00:00:00Z",
    "2032 is a leap year",
    "May 2031 has 31 days",
  ],
  Versions: [
    "version 2.15 > version 2.9",
    "in npm, 1.4.0 satisfies ^1.2.0",
    "in PEP 440, 1.4 satisfies >=1.2,<2",
  ],
  Patterns: [
    '/^a+b/i matches "aab"',
    '/(a+)b/ on "aab" captures "aa" in group 1',
    'glob "src/*.c" matches "src/a.c"',
    'gitignore "*.o" matches "lib/a.o"',
    '"abc" has 3 bytes',
    '"abc" has 3 code points',
  ],
  Cron: [
    "30 2 * * 0 fires at 2031-05-04 02:30",
    "the next run of 30 2 * * 0 after 2031-05-01 00:00 is 2031-05-04 02:30",
    "*/10 * * * * fires every 10 minutes",
  ],
  Networks: [
    "10.1.0.0/16 contains 10.1.2.3",
    "10.1.0.0/16 overlaps 10.1.2.0/24",
    "10.1.2.0/24 has 254 usable addresses",
  ],
  "One expression of literals, in javascript, python, java, go, c or rust": [
    "in java, (byte) 200 == -56",
    "in python, -9 // 2 == -5",
    "in c, INT_MAX + 1 is undefined behaviour",
  ],
  "Whole numbers": ["101 is prime"],
};

const STATEMENTS = Object.entries(SHAPES)
  .map(([subject, shapes]) => `- ${subject}: ${shapes.map((shape) => `\`${shape}\``).join(", ")}`)
  .join("\n");

export const INSTRUCTIONS = `You translate a claim into a formal statement, which an exact engine then decides. The engine cannot see the claim, so a translation that says something else yields a confident wrong verdict. Declining costs little.

Translate what the claim says, whether or not you believe it. Do not correct it, and do not do the engine's work: keep the claim's own numbers and leave sums unevaluated. Take premises and definitions from the context, if there is one. Add only what the words themselves imply (a count is a whole number and not negative, a week has 7 days, different names on a list are different things).

The engine takes every number for an exact decimal. So first see, from the claim and the context, in whatever language, what the numbers are. If they are versions, dates, times, digits in another base, or values that a program rounds or overflows, copying them gives the wrong verdict: write that reading out, or choose "none". Versions, dates and the numbers of a named programming language go in a "statement". The time 8.20 becomes 8 * 60 + 20, octal 17 becomes 0o17, and a quotient of integers becomes trunc(9 / 4). If nothing suggests such a reading, they are ordinary numbers: copy them.

Choose one kind.

"arithmetic": the claim compares particular numbers. Put in "form" a statement that is true exactly when the claim is.
${ARITHMETIC_SYNTAX}

"statement": the claim is about particular dates, versions, patterns, schedules, addresses or a program's numbers. Put in "form" one statement in one of these shapes, with the claim's values in place of the examples. Deny one with "is not" or "does not". Dates and versions can be compared with < <= > >= too.
${STATEMENTS}
Name a time zone, a version scheme or a language only if the claim or its context does, and never settle an ambiguous date yourself.

If the claim asks for a value, use "arithmetic" or "statement" and write ? where the value belongs, as in 2031-05-04 + 10 days = ?

"satisfiable": the claim says that some conditions can all be met, or that an example exists.
"unsatisfiable": the claim says that they cannot, or that none exists.
"entailment": the claim says that something always holds, or follows from premises. Assert only the premises, and put the conclusion, not negated, in "goal" as one term.
For these three, "form" is SMT-LIB 2 for Z3: declarations, definitions and assertions only, one assertion for each stated condition, with names taken from the claim. Any standard theory will do. Use bit-vectors or floating point where the claim is about machine numbers, and a declared sort with predicates and quantifiers for statements about people or things. What the premises leave open stays open: do not assume that it is false. Rule out a zero divisor only if the claim does.

"none": the claim turns on facts, code or data that are not given, on opinion, or on a vague quantity with no stated tolerance ("about", "much faster"); or it has two reasonable readings that could get different verdicts; or only part of it can be translated.

In "note", say in one sentence how you read the claim or, for "none", what is missing. Fields that do not apply are null.

${FENCE_RULE}`;

/** Two translators who work in the same order tend to make the same slip. */
export const APPROACHES = [
  "Translate the claim above. Work through what is given in the order of the text, and come to what is claimed last.",
  "Translate the claim above. Work out first what would make it false, and from there which of the givens matter; what you write is still the claim itself, not its negation. Watch each negation, bound (under, at most), unit and direction of an if.",
];

export const Translation = z.object({
  note: z.string(),
  kind: z.enum(["arithmetic", "statement", "satisfiable", "unsatisfiable", "entailment", "none"]),
  form: z.string().nullable(),
  goal: z.string().nullable(),
});

export type Translation = z.infer<typeof Translation>;

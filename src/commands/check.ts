import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import type * as z from "zod";
import { LANGUAGES } from "../check/engines/dialects.ts";
import { InputError, messageOf } from "../errors.ts";
import { check } from "../tools/check.ts";
import { complain, print } from "./output.ts";
import { inSession } from "./session.ts";

interface Options {
  context?: string;
  language?: string;
  smt?: string;
  expect?: string;
  prove?: string;
  json?: boolean;
}

const EXIT_CODES = { supported: 0, computed: 0, refuted: 1, not_checkable: 2 };

export function addCheck(program: Command): void {
  program
    .command("check")
    .description("decide a claim exactly; exits 0 if supported or computed, 1 if refuted, 2 if neither")
    .argument("[claim...]", "such as '15% of 240 = 36'; read from stdin if absent or -")
    .option("--context <text>", "premises, definitions, or what the numbers are")
    .option("--language <name>", `use the numbers, operators and regexes of ${LANGUAGES.join(", ")}`)
    .option("--smt <file>", "decide the SMT-LIB in this file, or on stdin if it is -")
    .option("--expect <sat|unsat>", "whether the assertions can all hold (default: sat)")
    .option("--prove <term>", "a term that should follow from the assertions")
    .option("--json", "print the structured result")
    // A claim may begin with a minus sign.
    .allowUnknownOption()
    .action(async (words: string[], { json, smt: file, ...options }: Options) => {
      const unknown = words.find((word) => /^--[a-z]/i.test(word));
      if (unknown) throw new InputError(`There is no option ${unknown}. Run backsight check --help.`);
      const problem = await readProblem(words.join(" "), file, options.prove !== undefined);
      await inSession(async ({ call }) => {
        const invocation = await call(check, { ...problem, ...options });
        if (!invocation.ok) return complain(invocation.text);
        const result = check.output.parse(invocation.result);
        print(json ? JSON.stringify(result, null, 2) : describe(result, "smt" in problem));
        return EXIT_CODES[result.verdict];
      });
    });
}

async function readProblem(words: string, file: string | undefined, proving: boolean): Promise<object> {
  if (file !== undefined) return { smt: await readText(file) };
  const piped = words === "-" || (words === "" && !proving && !process.stdin.isTTY);
  const text = piped ? await readText("-") : words;
  const isScript = /^\s*\(\s*(?:assert\b|(?:declare|define|set)-)/.test(text.replaceAll(/;.*/g, ""));
  if (isScript) return { smt: text };
  if (!text.trim() && !proving)
    throw new InputError("Give a claim, such as '2^10 > 1000', or --smt and a file.");
  if (text.trim() && proving)
    throw new InputError("--prove takes its premises from --smt and a file, not from a claim.");
  return { claim: text };
}

async function readText(file: string): Promise<string> {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(
      await (file === "-" ? buffer(process.stdin) : readFile(file)),
    );
  } catch (error) {
    throw new InputError(`Cannot read ${file === "-" ? "stdin" : file} as UTF-8 text: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

function describe(result: z.output<typeof check.output>, ownForm: boolean): string {
  const parts = {
    "Read as": ownForm ? null : result.formal_form,
    Witness: result.witness,
    "Conflict (unsat_core)": result.unsat_core?.join("\n"),
  };
  const details = Object.entries(parts).flatMap(([title, text]) => {
    if (!text) return [];
    return text.includes("\n") ? `${title}:\n${text.replaceAll(/^/gm, "  ")}` : `${title}: ${text}`;
  });
  return [`${result.verdict}: ${result.reason ?? result.explanation}`, ...details].join("\n");
}

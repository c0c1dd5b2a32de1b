import { literal, type Word } from "./command.ts";

export interface Options {
  operands: Word[];
  /** The operands that follow `--`, if there is one. They are in `operands` too. */
  afterDashes: Word[] | undefined;
  /** The options that are given, in order. */
  names: string[];
  has: (...names: string[]) => boolean;
  /** Every value given to any of these options. */
  values: (...names: string[]) => Word[];
}

/**
 * Splits arguments as getopt would. `valued` names, with spaces between, the options that take a value.
 * With `stopAtOperand`, all that follows the first operand is left unread, as a wrapper leaves it.
 */
export function readOptions(args: readonly Word[], valued = "", stopAtOperand = false): Options {
  const takesValue = new Set(valued.split(" "));
  const given: [string, Word | undefined][] = [];
  let operands: Word[] = [];
  let afterDashes: Word[] | undefined;

  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? literal("");
    const { text } = word;
    const rest = (from: number): Word => ({ text: text.slice(from), ...(word.unknown && { unknown: true }) });
    if (text === "--") {
      afterDashes = args.slice(at + 1);
      operands = operands.concat(afterDashes);
      break;
    } else if (!text.startsWith("-") || text === "-") {
      if (stopAtOperand) {
        operands = args.slice(at);
        break;
      }
      operands.push(word);
    } else if (takesValue.has(text)) {
      given.push([text, args[++at]]);
    } else if (text.startsWith("--")) {
      const equals = text.indexOf("=");
      given.push(equals < 0 ? [text, undefined] : [text.slice(0, equals), rest(equals + 1)]);
    } else {
      for (let letter = 1; letter < text.length; letter++) {
        const name = `-${text[letter]}`;
        const takes = takesValue.has(name);
        given.push([name, takes ? (letter + 1 < text.length ? rest(letter + 1) : args[++at]) : undefined]);
        if (takes) break;
      }
    }
  }

  return {
    operands,
    afterDashes,
    names: given.map(([name]) => name),
    has: (...names) => given.some(([name]) => names.includes(name)),
    values: (...names) => given.flatMap(([name, value]) => (value && names.includes(name) ? [value] : [])),
  };
}

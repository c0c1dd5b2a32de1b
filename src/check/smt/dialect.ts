import { RejectedForm, shorten } from "../result.ts";
import { unmarked } from "./names.ts";
import { itemsOf, print, type Sexpr } from "./sexpr.ts";

const MAX_FACTORS = 256;
const MAX_POWER_DIGITS = 5000;
const ORDERS = new Set<Sexpr>(["<", "<=", ">", ">="]);

/** Rewrites what Z3 lacks or misreads. Declared names are marked by now, so a script's own `max` is safe. */
export function forZ3(term: Sexpr): Sexpr {
  if (typeof term === "string") return term;
  const items = term.map(forZ3);
  const [head = "", first = [], second] = items;
  if (items.length === 3 && second !== undefined) {
    if (head === "^" || head === "**") return power(first, second);
    if (head === "max" || head === "min") return extreme(head === "max" ? ">=" : "<=", first, second);
  }
  if (items.length !== 2) return items;
  // Z3 takes (> x) to be true.
  if (ORDERS.has(head))
    throw new RejectedForm(`${shorten(unmarked(print(items)), 60)} needs a second term to compare with.`);
  const [indexed, name, divisor = ""] = itemsOf(head);
  return indexed === "_" && name === "divisible" ? ["=", ["mod", first, divisor], "0"] : items;
}

function extreme(order: string, a: Sexpr, b: Sexpr): Sexpr {
  return [
    "let",
    [
      ["a", a],
      ["b", b],
    ],
    ["ite", [order, "a", "b"], "a", "b"],
  ];
}

/** To Z3 every power is a Real, even (^ n 2) of an Int. A product keeps the sort of its base. */
function power(base: Sexpr, exponent: Sexpr): Sexpr {
  const factors = isNumeral(exponent) ? Number(exponent) : 0;
  if (factors === 1) return base;
  if (factors > 1 && isNumeral(base) && base.length * factors <= MAX_POWER_DIGITS)
    return `${BigInt(base) ** BigInt(factors)}`;
  if (factors < 1 || factors > MAX_FACTORS) return ["^", base, exponent];
  return ["let", [["base", base]], ["*", ...Array.from({ length: factors }, () => "base")]];
}

function isNumeral(term: Sexpr): term is string {
  return typeof term === "string" && /^\d+$/.test(term);
}

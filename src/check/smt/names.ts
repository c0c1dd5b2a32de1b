import { atomsOf, headOf, itemsOf, nameOf, type Sexpr, symbol } from "./sexpr.ts";

// Z3 reserves many names that SMT-LIB leaves free (sin, bv, List, Set), and our own additions need `not`
// and `and` to keep their meaning. So every declared name wears a mark on its way through the solver.
const MARK = "~~";

export function unmarked(text: string): string {
  return text.replaceAll(MARK, "");
}

/** A function that marks, in a term, every name that `commands` declare. */
export function markerFor(commands: readonly Sexpr[]): (term: Sexpr) => Sexpr {
  const names = commands.flatMap(declaredBy).flatMap((name) => (typeof name === "string" ? [name] : []));
  // `is-cons` is Z3's tester for the constructor `cons`.
  const marked = new Map(
    names
      .flatMap((name) => [nameOf(name), `is-${nameOf(name)}`])
      .map((name) => [symbol(name), symbol(name + MARK)]),
  );
  return function mark(term: Sexpr): Sexpr {
    if (typeof term === "string") return marked.get(term) ?? term;
    return term.map((item, index) => (index === 1 && term[0] === "_" ? item : mark(item)));
  };
}

function declaredBy(command: Sexpr): (Sexpr | undefined)[] {
  const [head, first, second] = itemsOf(command);
  switch (head) {
    case "assert":
      return [];
    case "define-funs-rec":
      return itemsOf(first).map(headOf);
    case "declare-datatype":
      return [first, ...constructorsIn(second)];
    case "declare-datatypes":
      return [...itemsOf(first).map(headOf), ...itemsOf(second).flatMap(constructorsIn)];
    default:
      return [first];
  }
}

/** A datatype's constructors and selectors. In Z3's older syntax its own name comes first, and is among them. */
function constructorsIn(datatype: Sexpr | undefined): (Sexpr | undefined)[] {
  const constructors = itemsOf(headOf(datatype) === "par" ? itemsOf(datatype)[2] : datatype);
  return constructors.flatMap((entry) => [atomsOf(entry)[0], ...itemsOf(entry).slice(1).map(headOf)]);
}

import escapeHtml from "escape-html";

/** Text that is already HTML. */
export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | false | null | undefined | readonly Part[];

/** A template in which every value is escaped, unless it is `Markup` itself. */
export function html(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.map((literal, at) => literal + sourceOf(parts[at])).join(""));
}

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (typeof part === "string" || typeof part === "number") return escapeHtml(String(part));
  return part ? part.map(sourceOf).join("") : "";
}

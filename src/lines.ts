/** 1-based and inclusive. */
export interface LineRange {
  start_line: number;
  end_line: number;
}

/** Lines as git and editors number them: LF or CRLF ends one, and the last needs no ending. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** Lines as a prompt shows them, so that a model can cite them: `12| text`. */
export function numberLines(lines: readonly string[], firstLine = 1): string {
  return lines.map((line, index) => `${firstLine + index}| ${line}`).join("\n");
}

/** `path:12` or `path:12-14`. */
export function placeOf(path: string, { start_line, end_line }: LineRange): string {
  return `${path}:${start_line}${end_line === start_line ? "" : `-${end_line}`}`;
}

/** The numbers from `first` to `last`, inclusive. */
export function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, at) => first + at);
}

/** Text from files, models and records may hold terminal escapes, which must not take effect. */
function inert(text: string): string {
  return text.replaceAll("\r\n", "\n").replaceAll(/[^\P{Cc}\n\t]/gu, (control) => {
    return `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

export function print(text: string): void {
  process.stdout.write(`${inert(text)}\n`);
}

export function remark(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}

/** Prints to stderr, and returns the exit code for "could not run". */
export function complain(text: string): number {
  remark(text);
  return 2;
}

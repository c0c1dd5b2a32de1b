/** Whether all of `text` fits `pattern`, in which `*` is any run of characters and `?` any one. */
export function matchesWildcard(text: string, pattern: string): boolean {
  return fitsPattern(text, pattern, "*", fitsCharacter);
}

function fitsCharacter(character: string, part: string): boolean {
  return part === "?" || part === character;
}

/** Whether all of `items` fit `pattern`, in which `run` is any number of them. It takes at most their lengths' product. */
export function fitsPattern(
  items: string | readonly string[],
  pattern: string | readonly string[],
  run: string,
  fits: (item: string, part: string) => boolean,
): boolean {
  let at = 0;
  let step = 0;
  // Where to resume if the latest run has to take one more item. Earlier ones never need to.
  let retry: { at: number; step: number } | undefined;
  while (at < items.length) {
    const part = pattern[step];
    if (part === run) {
      retry = { at, step: ++step };
    } else if (part !== undefined && fits(items[at] ?? "", part)) {
      at++;
      step++;
    } else if (retry) {
      at = ++retry.at;
      step = retry.step;
    } else {
      return false;
    }
  }
  while (pattern[step] === run) step++;
  return step === pattern.length;
}

import { withoutMiddle } from "../text.ts";
import { maskSecrets } from "./mask.ts";

/** More than any secret's length, so that no cut hides from the masker what it needs to see. */
const MASKING_MARGIN = 32_000;

/** The start and end of a text, masked, in about `most` characters. */
export function maskedExcerpt(text: string, most: number, mask = maskSecrets): string {
  return withoutMiddle(mask(withoutMiddle(text, most + 2 * MASKING_MARGIN)), most);
}

// Loading `node:crypto` takes a tenth of a hook's time, so it waits for the first digest.

/** In hexadecimal. */
export function sha256(content: string | Uint8Array): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(content).digest("hex");
}

/** Sixteen hexadecimal digits that tell texts apart, with no need for `node:crypto`. A collision can be forged. */
export function quickHash(text: string): string {
  let [a, b] = [0x811c9dc5, 0x1b873593];
  for (let at = 0; at < text.length; at++) {
    a = Math.imul(a ^ text.charCodeAt(at), 0x01000193);
    b = Math.imul(b ^ (b >>> 15) ^ a, 0x5bd1e995);
  }
  return [a, b].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}

/** A UUID that tells one record from another. It can be guessed. */
export function recordId(): string {
  const digit = (): string => Math.floor(Math.random() * 16).toString(16);
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", digit);
}

// JavaScript runs every pattern, so one in another dialect is rewritten, or declined where the two could differ.
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import type { Claim } from "../engine.ts";

export interface Regex {
  source: string;
  flags: string;
}

const PIECE = /\\[^]|\[\^?(?:\\[^]|[^\]\\])*\]|\(\?P?<\w+>|\(\?<?[=!]|\(\?.|\{\d*,?\d*\}|[^]/g;
const SHARED_ESCAPE = /^\\(?:[dDwWsSnrtf]|[^a-zA-Z\d<>`'])$/;

function dependsOnDialect(what: string): DeclinedClaim {
  return new DeclinedClaim(
    `${what} differs between dialects. If JavaScript's is meant, pass language: "javascript".`,
  );
}

/** A pattern for JavaScript that means what this one does in the claim's language, or in all if none is named. */
export function portable(regex: Regex, subject: string, { language, choose }: Claim): Regex {
  if (language === "javascript") return regex;
  const [inline = "", letters = ""] = (language && /^\(\?([ims]+)\)/.exec(regex.source)) || [];
  const flags = regex.flags.replace("g", "") + letters;
  if (language === "c") throw dependsOnDialect("C has several regex libraries, and syntax");
  if (/[^ims]/.test(flags)) throw dependsOnDialect(`The flag ${flags}`);
  const pieces: string[] = regex.source.slice(inline.length).match(PIECE) ?? [];
  // With the flag u, JavaScript too takes a code point for a character. Its \d and \w are ASCII, as in Go and Java.
  const isUnicode =
    /^(?:python|go|java)$/.test(language ?? "") &&
    /\P{ASCII}/u.test(subject) &&
    !/\\[sSbB]|\[[^\]]*\\[DW]/.test(regex.source) &&
    !/[\r\u0085\u2028\u2029]/.test(subject) &&
    !flags.includes("i");
  const isPlainText = isUnicode || /^[ -~\t\n]*$/.test(subject + regex.source);
  if (
    !isPlainText &&
    (flags.includes("i") ||
      /\\[dwsb]|\.|\[\^|[\ud800-\udfff]/i.test(regex.source) ||
      /[\r\u0085\u2028\u2029]/.test(subject))
  )
    throw dependsOnDialect("Beyond printable ASCII, what a class such as \\d, \\w or . matches");
  const isLinear = language === "go" || language === "rust";
  const rewritten = pieces.map((piece, at) => {
    if (piece === "$" && !flags.includes("m") && subject.endsWith("\n")) {
      const allowsNewline = language
        ? !isLinear
        : choose({
            "$ is the very end, as in JavaScript and Go": false,
            "$ may come before a last newline, as in Python, Java and PCRE": true,
          });
      return allowsNewline ? String.raw`(?=\n?$)` : piece;
    }
    if (language && piece === "\\A") return "(?<![^])";
    if (piece === (language === "python" ? "\\Z" : language && "\\z")) return "(?![^])";
    if (language === "python" && /^\(\?<\w|^\[.*(?:\\[dws]-[^\]]|[^[^]-\\[dws])/i.test(piece))
      throw new DeclinedClaim(`${piece} does not compile in Python.`);
    if (piece.startsWith("(?P<") && language !== "java") return piece.replace("P", "");
    if (/^\(\?<?[=!]|^\\[1-9]/.test(piece) && isLinear)
      throw new DeclinedClaim(
        `${language} has no lookaround or backreferences, so ${piece} does not compile.`,
      );
    // A backreference to a group that took no part matches nothing in JavaScript, and fails elsewhere.
    if (
      /^\\[1-9]/.test(piece) &&
      !/\||\)[?*{]|\(\?<?!|\\\d\d/.test(regex.source) &&
      pieces.slice(0, at).filter((each) => each === ")").length >= Number(piece[1])
    )
      return piece;
    if (
      !isShared(piece, subject) ||
      ((piece === "(?<=" || piece === "(?<!") && /^[^)]*[*+?{|]/.test(pieces.slice(at + 1).join("")))
    )
      throw dependsOnDialect(`The meaning of ${piece}`);
    if (piece === "^" && flags.includes("m") && subject.endsWith("\n"))
      throw dependsOnDialect("^ after a last newline");
    return piece;
  });
  if (!isUnicode) return { source: rewritten.join(""), flags };
  return {
    source: (language === "python" ? rewritten.map(withUnicodeClasses) : rewritten).join(""),
    flags: `${flags}u`,
  };
}

function withUnicodeClasses(piece: string): string {
  return piece.replace(/\\./g, (escape) => {
    const members = { d: "\\p{Nd}", w: "\\p{L}\\p{N}_" }[escape.charAt(1).toLowerCase()];
    if (!members) return escape;
    return piece.startsWith("[") ? members : `[${/[DW]/.test(escape) ? "^" : ""}${members}]`;
  });
}

function isShared(piece: string, subject: string): boolean {
  if (piece.startsWith("\\"))
    return SHARED_ESCAPE.test(piece) || piece === "\\b" || (piece === "\\B" && subject !== "");
  if (piece.startsWith("[")) {
    const escapes = piece.match(/\\[^]/g) ?? [];
    return (
      !/^\[\^?\]|.\[|&&|--|~~/.test(piece.replace(/\\[^]/g, "x")) &&
      escapes.every((each) => SHARED_ESCAPE.test(each))
    );
  }
  if (piece.startsWith("{")) return /^\{\d/.test(piece);
  return !piece.startsWith("(?") || /^\(\?(?:[:=!]|<[=!]|<\w+>)$/.test(piece);
}

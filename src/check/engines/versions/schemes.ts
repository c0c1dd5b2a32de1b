import * as pep440 from "@renovatebot/pep440";
import semver from "semver";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import { type Claim } from "../engine.ts";
import { satisfies } from "../relations.ts";

type Scheme = "semver" | "PEP 440";

export function namedScheme({ dialects }: Claim): Scheme | undefined {
  if (dialects.has("semver") || dialects.has("npm") || dialects.has("cargo"))
    return dialects.has("pep440") ? undefined : "semver";
  if (dialects.has("pep440") || dialects.has("python")) return "PEP 440";
  return dialects.has("javascript") || dialects.has("rust") || dialects.has("go") ? "semver" : undefined;
}

/** The scheme in which everything can be read. If both will do and neither is named, both are tried. */
export function pickScheme(valid: Record<Scheme, boolean>, claim: Claim): Scheme | undefined {
  const named = namedScheme(claim);
  if (named) return valid[named] ? named : undefined;
  if (!valid.semver) return valid["PEP 440"] ? "PEP 440" : undefined;
  if (!valid["PEP 440"]) return "semver";
  return claim.choose<Scheme>({ "it follows semver": "semver", "it follows PEP 440": "PEP 440" });
}

/** `1.2` is not semver, but is what people write for `1.2.0`. */
export const padded = (version: string): string =>
  version.replace(/^v?\d+\.\d+$/, "$&.0").replace(/^v?\d+$/, "$&.0.0");
export const isSemver = (version: string): boolean => semver.valid(padded(version)) !== null;
/** The library reads numbers as doubles. */
export const isPep440 = (version: string): boolean =>
  pep440.valid(version) !== null && !/\d{16}/.test(version);

/** The library's own `satisfies` simplifies `<`, `>` and `.*`, so only its order is used. */
export function meetsClause(version: string, clause: string): boolean {
  const [, operator = "", target = "", wild] = /^([~=!<>]+)\s*(.+?)(\.\*)?$/.exec(clause.trim()) ?? [];
  if (operator === "===") return version.toLowerCase() === target.toLowerCase();
  const [have, want] = [pep440.explain(version), pep440.explain(target)];
  if (!have || !want) throw new DeclinedClaim(`${clause} is not a PEP 440 specifier.`);
  const startsWith = (prefix: number[]): boolean =>
    have.epoch === want.epoch && prefix.every((part, at) => (have.release[at] ?? 0) === part);
  const sign = pep440.compare(want.local ? version : have.public, target);
  const sameRelease = pep440.compare(have.base_version, want.base_version) === 0;
  switch (operator) {
    case "~=":
      return sign >= 0 && startsWith(want.release.slice(0, -1));
    case "==":
    case "!=":
      return (wild ? startsWith(want.release) : sign === 0) === (operator === "==");
    case "<":
      return sign < 0 && (want.is_prerelease || pep440.compare(have.public, `${target}.dev0`) < 0);
    case ">":
      if (
        sign > 0 &&
        sameRelease &&
        (have.is_postrelease || have.local) &&
        (want.is_prerelease || want.is_postrelease)
      )
        throw new DeclinedClaim(`Releases of pip differ on whether ${version} satisfies ${clause}.`);
      return sign > 0 && !(sameRelease && have.is_postrelease);
    default:
      return satisfies(sign, operator === "<=" ? "<=" : ">=");
  }
}

/** The range as npm would have it written. To Cargo a bare version is a caret range. */
export function npmRange(range: string, { dialects }: Claim): string | null {
  const isCargo = dialects.has("cargo") || dialects.has("rust");
  // It would take PEP 440's == and ~= for = and ~, which mean something else.
  if (/[=~]=|[a-z]{2,} | [a-uw-z]/i.test(range.replace(/-[\w.]+/g, ""))) return null;
  return semver.validRange(
    isCargo ? range.replace(/(?<=^|, ?)(?=\d[^*x,]*(?:,|$))/g, "^").replaceAll(",", " ") : range,
  );
}

import { Temporal } from "temporal-polyfill";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import type { Claim } from "../engine.ts";

/** What each abbreviation stands for. People write the winter one all year, so its region is a reading too. */
const ABBREVIATIONS: Record<string, string> = {
  EST: "-05:00 America/New_York",
  CST: "-06:00 America/Chicago Asia/Shanghai",
  MST: "-07:00 America/Denver",
  PST: "-08:00 America/Los_Angeles",
  CET: "+01:00 Europe/Berlin",
  EET: "+02:00 Europe/Athens",
  AEST: "+10:00 Australia/Sydney",
  IST: "Asia/Kolkata Europe/Dublin Asia/Jerusalem",
  ET: "America/New_York",
  PT: "America/Los_Angeles",
  EDT: "-04:00",
  CDT: "-05:00",
  MDT: "-06:00",
  PDT: "-07:00",
  BST: "+01:00",
  CEST: "+02:00",
  EEST: "+03:00",
  SGT: "+08:00",
  HKT: "+08:00",
  JST: "+09:00",
  KST: "+09:00",
  AEDT: "+11:00",
};

const AREAS = ["America", "Europe", "Asia", "Australia", "Africa", "Pacific"];

/** The result of a call to Temporal, which throws a RangeError at anything that it cannot represent. */
export function ifValid<Value>(build: () => Value): Value | undefined {
  try {
    return build();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

const known = (id: string): string | undefined =>
  ifValid(() => new Temporal.ZonedDateTime(0n, id).timeZoneId);

/** An IANA name, a city that has one, an abbreviation or an offset. */
export function readZone(written: string, { choose }: Claim): string | undefined {
  const text = written.replace(/^[[(](.*)[\])]$/, "$1").replace(/ (?:local )?time$/i, "");
  if (/^(?:Z|UTC|GMT)$/i.test(text)) return "UTC";
  const [, sign, hours = "", minutes = "00"] = /^(?:UTC|GMT)? ?([+-])(\d\d?)(?::?(\d\d))?$/i.exec(text) ?? [];
  if (sign) return known(`${sign}${hours.padStart(2, "0")}:${minutes}`);
  const meanings = Object.hasOwn(ABBREVIATIONS, text) ? ABBREVIATIONS[text]?.split(" ") : undefined;
  if (meanings) return choose(Object.fromEntries(meanings.map((id) => [`${text} is ${id}`, id])));
  if (/^[a-z]+(?:\/[\w+-]+){1,2}$/i.test(text)) return known(text);
  if (!/^[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}$/.test(text)) return undefined;
  // These name a zone, and as often some other place.
  if (/^(?:North|South|West|Victoria|Cordoba)$/.test(text)) return undefined;
  return AREAS.map((area) => known(`${area}/${text.replaceAll(" ", "_")}`)).find(Boolean);
}

/** The instants at which a zone's clocks show a time: none in a gap, and two when they go back. */
export function instantsAt(local: Temporal.PlainDateTime, zone: string): Temporal.ZonedDateTime[] {
  const earlier = local.toZonedDateTime(zone, { disambiguation: "earlier" });
  const later = local.toZonedDateTime(zone, { disambiguation: "later" });
  if (earlier.equals(later)) return [earlier];
  return earlier.toPlainDateTime().equals(local) ? [earlier, later] : [];
}

export function placeIn(
  local: Temporal.PlainDateTime,
  zone: string,
  { choose }: Claim,
): Temporal.ZonedDateTime {
  const [first, second] = instantsAt(local, zone);
  const name = `${local.toString()} in ${zone}`;
  if (first && !second) return first;
  if (first && second)
    return choose({
      [`${name} is the first, at ${first.offset}`]: first,
      [`it is the second, at ${second.offset}`]: second,
    });
  const readings = (["earlier", "later"] as const).map((disambiguation) =>
    local.toZonedDateTime(zone, { disambiguation }).toInstant().toString(),
  );
  throw new DeclinedClaim(
    `${name} does not exist, as the clocks skip it. Programs take it for ${readings.join(" or ")}.`,
  );
}

import { Temporal } from "temporal-polyfill";
import { DeclinedClaim } from "../../arithmetic/errors.ts";
import { answer, type Claim, type Finding, firstRule, type Rule, verdict, wording } from "../engine.ts";
import { type Comparison, readComparison, satisfies } from "../relations.ts";
import { unquoted } from "../sentence.ts";
import { CALENDAR_RULES } from "./calendar.ts";
import { CLOCK_RULES } from "./clocks.ts";
import { DISTANCE_RULES } from "./distances.ts";
import { DATE, type Moment, readMoment, show, TIME } from "./moments.ts";

/** No zone is further than this from another. */
const WIDEST_GAP_HOURS = 26;

/** The order of two moments, which is by the day if either has no time, and by the clock if either has no date. */
function order(a: Moment, b: Moment): number {
  const [x, y] = [
    a.zoned && b.zoned ? a.zoned.withTimeZone(b.zoned.timeZoneId).toPlainDateTime() : a.local,
    b.local,
  ];
  const precisions = [a.precision, b.precision];
  if (a.precision === "day" && b.precision !== "day") return -order(b, a);
  const byDay = precisions.includes("day");
  let sign = Temporal.PlainDateTime.compare(x, y);
  if (byDay) sign = Temporal.PlainDate.compare(x, y);
  else if (!a.hasDate && b.hasDate) return -order(b, a);
  else if (!b.hasDate) sign = Temporal.PlainTime.compare(x, y);
  else if (a.zoned && b.zoned) sign = Temporal.ZonedDateTime.compare(a.zoned, b.zoned);
  const unit = precisions.includes("minute") ? "minute" : "second";
  const cut = (time: Temporal.PlainDateTime): string => time.toString({ smallestUnit: unit });
  if (sign !== 0 && !byDay && a.precision !== b.precision && !x.equals(y) && cut(x) === cut(y))
    throw new DeclinedClaim(`${show(a)} and ${show(b)} agree only to the ${unit}. Write both in full.`);
  // A time with no zone is taken to be in that of the other side only if that makes the two the same.
  const isNear = !a.hasDate || !b.hasDate || Math.abs(x.until(y).total("hours")) <= WIDEST_GAP_HOURS;
  const keepsZone = (a.zoned ?? b.zoned)?.timeZoneId !== "UTC" && byDay;
  if (sign !== 0 && !a.zoned !== !b.zoned && isNear && !keepsZone)
    throw new DeclinedClaim(
      `Of ${show(a)} and ${show(b)}, only one has a time zone. Give the other one too.`,
    );
  return sign;
}

function compare({ left, relation, right }: Comparison, claim: Claim): Finding | undefined {
  const asEpoch = (text: string): string => (/^\d{9,13}$/.test(text) ? `epoch ${text}` : text);
  const a = readMoment(/\d[-:]\d/.test(right) ? asEpoch(left) : left, claim);
  if (!a) return undefined;
  if (right === "?") return relation === "=" ? answer(left, show(a)) : undefined;
  // "More than 3 days before" is a distance, and says nothing of which is later.
  if (/ (?:than|least|most) .+ (?:before|after|from) /i.test(claim.text)) return undefined;
  const b = readMoment(a.zoned ? asEpoch(right) : right, claim);
  if (!b) return undefined;
  if (!a.hasDate || !b.hasDate) {
    // Alone, 16:10 may be a ratio or minutes and seconds, and times of day in different zones have no order.
    if (relation !== "=" && relation !== "!=") return undefined;
    if (!(a.zoned ?? b.zoned) && !a.hasDate && !/hour|minute|[ap]m/i.test(left)) return undefined;
    if ([a, b].some(({ precision }) => precision === "day")) return undefined;
  }
  const there = a.zoned && b.zoned?.timeZoneId ? a.zoned.withTimeZone(b.zoned.timeZoneId) : undefined;
  const actual = show(
    there && a.precision !== "day" ? { ...a, zoned: there, local: there.toPlainDateTime() } : a,
  );
  const sign = order(a, b);
  if (sign === 0 && /[<>]/.test(relation) && (a.precision === "day") !== (b.precision === "day"))
    throw new DeclinedClaim("One side is a whole day, and the other is within it. Give both a time.");
  const place = sign === 0 ? "the same as" : sign < 0 ? "before" : "after";
  const facts = [
    left !== actual && `${left} is ${actual}.`,
    b.hasDate && right !== show(b) && `${right} is ${show(b)}.`,
    `${actual} is ${place} ${show(b)}.`,
  ];
  return verdict(
    satisfies(sign, relation),
    `${show(a)} ${relation} ${show(b)}`,
    facts.filter(Boolean).join(" "),
  );
}

const RULES: Rule[] = [...CALENDAR_RULES, ...CLOCK_RULES, ...DISTANCE_RULES];

export function checkDate(claim: Claim): Finding | undefined {
  const text = unquoted(claim.text)
    .replace(/ (?:=>|->|→) /, " = ")
    .replace(wording`on (${DATE}),? ((?:${TIME}) .+)`, "$1 $2")
    .replace(wording`((?:${TIME}) .+ in .+) on (${DATE}) is \?`, "$2 $1 is ?");
  try {
    return firstRule(RULES, text, claim) ?? readComparison(text, (comparison) => compare(comparison, claim));
  } catch (cause) {
    if (cause instanceof RangeError)
      throw new DeclinedClaim("A date or a span of time in it is out of range.", { cause });
    throw cause;
  }
}

import ipaddr from "ipaddr.js";
import { DeclinedClaim } from "../arithmetic/errors.ts";
import {
  answer,
  type Claim,
  type Finding,
  firstRule,
  opposite,
  property,
  type Rule,
  verdict,
  wording,
} from "./engine.ts";
import { COUNT, compareCount, IS } from "./relations.ts";
import { unquoted } from "./sentence.ts";

/** A single address is a block of one. */
interface Block {
  text: string;
  bits: number;
  prefix: number;
  first: bigint;
  last: bigint;
}

const ADDRESS = String.raw`\d+\.\d+\.\d+\.\d+|[\da-f]*:[\da-f]*:[\da-f:.]*`;
const NOUN = "(?:(?:the|an?) )?(?:(?:IPv[46]|IP|CIDR|subnet|network|block|range|address|host) ){0,2}";
const BLOCK = String.raw`${NOUN}((?:${ADDRESS})(?:/\d{1,3})?)(?: (?:subnet|network|block|range))?`;
/** A block, or only its prefix length. */
const SIZED = String.raw`${NOUN}((?:${ADDRESS})?/\d{1,3})(?: (?:IPv4 )?(?:subnet|network|block|range|prefix))?`;
const UNITS =
  "(usable |assignable |total )?(?:IPv[46] |IP )?(addresses|address|IPs|hosts?|host addresses)(?: in total)?";
const PART =
  "(broadcast|network|(?:first|last)(?: usable)?(?: host)?|(?:subnet |net)?mask)(?: (?:IP )?address| IP)?";

const KINDS: Record<string, string[]> = {
  private: ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"],
  loopback: ["127.0.0.0/8", "::1/128"],
  "link-local": ["169.254.0.0/16", "fe80::/10"],
  multicast: ["224.0.0.0/4", "ff00::/8"],
};

function readBlock(text: string): Block {
  const [host = "", length] = text.split("/");
  if (/(?:^|\.)0\d+\.|\.0\d/.test(host))
    throw new DeclinedClaim(
      `A part of ${host} has a leading zero, which is octal to some programs and decimal to others.`,
    );
  if (!isAddress(host)) throw new DeclinedClaim(`${host} is not an IP address.`);
  // The library takes ::1.2.3.4 for ::ffff:1.2.3.4.
  const bytes = ipaddr.parse(host.replace(/^::(?=\d+\.)/, "0::")).toByteArray();
  const bits = bytes.length * 8;
  const prefix = Number(length ?? bits);
  if (prefix > bits) throw new DeclinedClaim(`The prefix of ${text} is longer than its ${bits} bits.`);
  const rest = (1n << BigInt(bits - prefix)) - 1n;
  const value = BigInt(`0x${Buffer.from(bytes).toString("hex")}`);
  return { text, bits, prefix, first: value & ~rest, last: value | rest };
}

function isAddress(text: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);
}

function readSized(text: string, claim: Claim): Block {
  if (!text.startsWith("/")) return readBlock(text);
  const isLong =
    Number(text.slice(1)) > 32 ||
    /IPv6/i.test(claim.text) ||
    (/2\^/.test(claim.text) && !/IPv4/i.test(claim.text) && claim.perhaps("it is IPv6"));
  return { ...readBlock(`${isLong ? "::" : "0.0.0.0"}${text}`), text: `an IPv${isLong ? 6 : 4} ${text}` };
}

function show(value: bigint, bits: number): string {
  return ipaddr.fromByteArray([...Buffer.from(value.toString(16).padStart(bits / 4, "0"), "hex")]).toString();
}

function extent({ text, first, last, bits }: Block): string {
  return first === last
    ? `${text} is ${show(first, bits)}`
    : `${text} runs from ${show(first, bits)} to ${show(last, bits)}`;
}

const covers = (a: Block, b: Block): boolean => a.bits === b.bits && a.first <= b.first && b.last <= a.last;

const TESTS = {
  contains: covers,
  overlaps: (a: Block, b: Block): boolean => covers(a, b) || covers(b, a),
  equals: (a: Block, b: Block): boolean => covers(a, b) && covers(b, a),
};

function relate(left: string, test: keyof typeof TESTS, right: string): Finding {
  const [a, b] = [readBlock(left), readBlock(right)];
  if (a.bits !== b.bits)
    throw new DeclinedClaim(
      "It mixes IPv4 and IPv6, which some programs map to each other and others do not.",
    );
  const facts = [a, b].filter(({ first, last }) => first !== last || test === "equals").map(extent);
  return verdict(TESTS[test](a, b), `${left} ${test} ${right}`, `${facts.join(", and ") || extent(a)}.`);
}

/** How many addresses at each end are not given to hosts. */
function reserved({ bits, prefix }: Block, { choose }: Claim): [bigint, bigint] {
  if (prefix === bits) return [0n, 0n];
  if (bits === 128)
    return choose({
      "every address counts": [0n, 0n],
      "the router's anycast address does not count": [1n, 0n],
    });
  if (prefix === 31)
    return choose({ "it is a point-to-point link (RFC 3021)": [0n, 0n], "both ends are reserved": [1n, 1n] });
  return [1n, 1n];
}

function count(text: string, claimed: string, kind: string, unit: string, claim: Claim): Finding | undefined {
  const block = readSized(text, claim);
  const usable =
    /usable|assignable/i.test(kind) ||
    (!kind &&
      /host/i.test(unit) &&
      claim.choose({ "only usable addresses count": true, "all count": false }));
  const [low, high] = usable ? reserved(block, claim) : [0n, 0n];
  const subject = `The number of ${usable ? "usable " : ""}addresses in ${block.text}`;
  return compareCount(subject, block.last - block.first + 1n - low - high, claimed);
}

function part(text: string, name: string, claimed: string, claim: Claim): Finding | undefined {
  const isMask = /mask/i.test(name);
  if (text.startsWith("/") && !isMask) return undefined;
  const block = readSized(text, claim);
  if (/broadcast/i.test(name) && (block.bits === 128 || block.prefix > 30))
    throw new DeclinedClaim(`${text} has no broadcast address.`);
  const [low, high] = /usable|host/i.test(name) ? reserved(block, claim) : [0n, 0n];
  const end = /network|first/i.test(name) ? block.first + low : block.last - high;
  const value = isMask ? (1n << BigInt(block.bits)) - 1n - (block.last - block.first) : end;
  const subject = `The ${name.toLowerCase()}${isMask ? "" : " address"} of ${block.text}`;
  const shown = show(value, block.bits);
  if (claimed === "?") return answer(subject, shown);
  return verdict(
    covers(readBlock(claimed), readBlock(shown)),
    `${subject} = ${claimed}`,
    `${subject} is ${shown}.`,
  );
}

function classify(text: string, kind: string, claim: Claim): Finding {
  const block = readBlock(text);
  const ranges = KINDS[kind === "public" ? "private" : kind] ?? [];
  const home = ranges.find((range) => covers(readBlock(range), block));
  const ends = [block.first, block.last].map((end) => ipaddr.parse(show(end, block.bits)).range());
  if (!home && ranges.some((range) => covers(block, readBlock(range))))
    throw new DeclinedClaim(`Only a part of ${text} is ${kind}.`);
  if (ends.includes("ipv4Mapped")) throw new DeclinedClaim(`${text} maps an IPv4 address. Ask about that.`);
  const special = !home && /private|public/.test(kind) && ends.find((range) => range !== "unicast");
  const citesRfc = kind === "private" && /RFC/i.test(claim.text);
  if (citesRfc && block.bits === 128) throw new DeclinedClaim("RFC 1918 is about IPv4 only.");
  if (kind === "link-local" && ends.includes("multicast"))
    throw new DeclinedClaim(`${text} is multicast, which has a link-local scope of its own.`);
  if (special && !citesRfc)
    throw new DeclinedClaim(
      `${text} is in a special range (${special}): outside RFC 1918, yet private to some libraries.`,
    );
  const why = home ? `it is in ${home}` : `it is in none of ${ranges.join(", ")}`;
  return property(kind === "public" ? !home : Boolean(home), text, kind, why);
}

function subnets(text: string, claimed: string, part: string, claim: Claim): Finding | undefined {
  const { prefix, bits, text: name } = readSized(text, claim);
  if (Number(part) < prefix || Number(part) > bits) return undefined;
  return compareCount(
    `The number of /${part} blocks in ${name}`,
    1n << BigInt(Number(part) - prefix),
    claimed,
  );
}

const PARTS = String.raw`(${COUNT}) /(\d+)(?:s| subnets| networks| blocks)?`;

const RULES: Rule[] = [
  [
    wording`${BLOCK} (?:(starts|begins)|ends) at (${ADDRESS})`,
    ([text = "", starts, claimed = ""], claim) => part(text, starts ? "first" : "last", claimed, claim),
  ],
  [
    wording`((?:${ADDRESS})/\d+) is (?:a )?valid CIDR(?: block| range| notation)?`,
    ([text = ""], { choose }) => {
      const [host = "", length] = text.split("/");
      if (/(?:^|\.)0\d/.test(host)) return undefined;
      if (!isAddress(host) || Number(length) > readBlock(host).bits)
        return property(false, text, "valid CIDR", "its address or its prefix is out of range");
      const isAligned = readBlock(host).first === readBlock(text).first;
      return property(
        isAligned || choose({ "host bits may be set": true, "they may not": false }),
        text,
        "valid CIDR",
      );
    },
  ],
  [
    wording`${SIZED} (?:has|contains?|holds?|(?:splits?|divides?|can be (?:split|divided)) into) ${PARTS}`,
    ([text = "", claimed = "", part = ""], claim) => subnets(text, claimed, part, claim),
  ],
  [
    wording`(?:there are )?${PARTS} (?:fit )?in(?:to)? ${SIZED}`,
    ([claimed = "", part = "", text = ""], claim) => subnets(text, claimed, part, claim),
  ],
  [
    wording`${BLOCK} (?:contains?|includes?|covers?|is a super(?:net|set) of) ${BLOCK}`,
    ([a = "", b = ""]) => relate(a, "contains", b),
  ],
  [
    wording`${BLOCK} (?:(?:is|falls?|lies?) (?:contained |included )?(?:in|within|inside)|belongs? to|is (?:a sub(?:net|set)|part) of|is covered by|in|∈) ${BLOCK}`,
    ([a = "", b = ""]) => relate(b, "contains", a),
  ],
  [
    wording`${BLOCK} (?:is|falls?|lies?) outside(?: of)? ${BLOCK}`,
    ([a = "", b = ""]) => opposite(relate(b, "overlaps", a)),
  ],
  [
    wording`${BLOCK} (?:overlaps?|intersects?)(?: with)? ${BLOCK}`,
    ([a = "", b = ""]) => relate(a, "overlaps", b),
  ],
  [wording`${BLOCK} and ${BLOCK} overlap`, ([a = "", b = ""]) => relate(a, "overlaps", b)],
  [wording`${BLOCK} and ${BLOCK} are disjoint`, ([a = "", b = ""]) => opposite(relate(a, "overlaps", b))],
  [
    wording`(${ADDRESS}) and (${ADDRESS}) are (?:in|on) the same (/\d+)(?: subnet| network)?`,
    ([a = "", b = "", prefix = ""]) => relate(a + prefix, "contains", b),
  ],
  [
    wording`${SIZED} (?:has|have|contains?|holds?|covers?|provides?|gives?(?: you)?|spans?|is) (${COUNT}) ${UNITS}`,
    ([text = "", claimed = "", kind = "", unit = ""], claim) => count(text, claimed, kind, unit, claim),
  ],
  [
    wording`there are (${COUNT}) ${UNITS} in ${SIZED}`,
    ([claimed = "", kind = "", unit = "", text = ""], claim) => count(text, claimed, kind, unit, claim),
  ],
  [
    wording`(?:the )?number of ${UNITS} in ${SIZED} ${IS} (${COUNT})`,
    ([kind = "", unit = "", text = "", claimed = ""], claim) => count(text, claimed, kind, unit, claim),
  ],
  [
    wording`(?:the )?${PART} (?:of|for|in) ${SIZED} ${IS} (${ADDRESS}|\?)`,
    ([name = "", text = "", claimed = ""], claim) => part(text, name, claimed, claim),
  ],
  [
    wording`(${ADDRESS}) is the ${PART} (?:of|for|in) ${SIZED}`,
    ([claimed = "", name = "", text = ""], claim) => part(text, name, claimed, claim),
  ],
  [
    wording`${SIZED} (?:has|have|${IS}) (?:the |a )?${PART} (?:of )?(${ADDRESS})`,
    ([text = "", name = "", claimed = ""], claim) => part(text, name, claimed, claim),
  ],
  [
    wording`(?:a )?(/\d+) ${IS} (${ADDRESS})`,
    ([text = "", mask = ""], claim) => part(text, "mask", mask, claim),
  ],
  [
    wording`(?:(?:the |a )?(?:subnet |net)?mask )?(${ADDRESS}) ${IS} (?:a )?(/\d+)`,
    ([mask = "", text = ""], claim) => part(text, "mask", mask, claim),
  ],
  [
    wording`${BLOCK} (?:spans?|runs?|ranges?|goes) (?:from )?(${ADDRESS}) (?:to|through|-|–) (${ADDRESS})`,
    ([text = "", from = "", to = ""], claim) => {
      const block = readBlock(text);
      const [low, high] = claim.perhaps("only usable addresses count") ? reserved(block, claim) : [0n, 0n];
      const holds = block.first + low === readBlock(from).first && block.last - high === readBlock(to).last;
      return verdict(holds, `${text} runs from ${from} to ${to}`, `${extent(block)}.`);
    },
  ],
  [
    wording`${BLOCK} is (?:in )?(?:an? |the )?(?:RFC ?1918 )?(private|public|loopback|link-local|multicast)(?: \(?RFC ?1918\)?)?(?: IPv4| IP)?(?: address| range| network)?(?: \(RFC ?1918\))?`,
    ([text = "", kind = ""], claim) => classify(text, kind.toLowerCase(), claim),
  ],
  [
    wording`([\da-f:.]+) is a valid (IPv4|IPv6|IP) address`,
    ([text = "", family = ""]) => {
      if (/(?:^|\.)0\d/.test(text) || /^\d+(?:\.\d+){0,2}$/.test(text)) return undefined;
      const fits = !family.endsWith(text.includes(":") ? "4" : "6");
      return property(isAddress(text) && fits, text, `a valid ${family} address`);
    },
  ],
  // Four numbers with dots may as well be a version, and three with colons a time.
  [
    wording`${BLOCK} ${IS} ${BLOCK}`,
    ([a = "", b = ""]) =>
      [a, b].some((side) => side.includes("::")) && a.includes("/") === b.includes("/")
        ? relate(a, "equals", b)
        : undefined,
  ],
];

export function checkNetwork(claim: Claim): Finding | undefined {
  return firstRule(RULES, unquoted(claim.text), claim);
}

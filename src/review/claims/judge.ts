import * as z from "zod";
import { checkPassages, ReasonedRuling } from "../../evidence/check.ts";
import { splitLines } from "../../lines.ts";
import { fenceAll } from "../../models/fence.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { clip } from "../../text.ts";
import { findOnPage, type Gathered, type Source, showSource } from "../external/sources.ts";
import type { Question } from "../reviewer-client.ts";
import { CHECKING_RULES, PICKING_INSTRUCTIONS } from "./prompts.ts";
import {
  type ClaimVerdict,
  type Evidence,
  type PlanClaim,
  SOURCE_CLASSES,
  type SourceClass,
} from "./register.ts";

const PASSAGES_PER_CLAIM = 6;
const MAX_SURROUNDING_CHARS = 2000;

const attribution = { publisher: z.string(), source_class: z.enum(SOURCE_CLASSES) };

const PassageChoice = z.object({
  claim: z.string(),
  source: z.string(),
  quote: z.string(),
  ...attribution,
  relation: z.enum(["supports", "refutes"]),
  replacement: z.string().nullable(),
});
type PassageChoice = z.infer<typeof PassageChoice>;

const Ruling = ReasonedRuling.extend({ ...attribution, alternative_proved: z.boolean() });

/** A claim, and what the server could read about it. */
export interface ClaimSources extends Pick<Gathered, "sources" | "failures"> {
  claim: PlanClaim;
}

/** A passage that the reviewer picked, and that is in its page. */
interface Passage {
  source: Source;
  pick: PassageChoice;
  /** The checker's, if it gave one. */
  ruling?: z.infer<typeof Ruling> | undefined;
}

export type Ask = <T>(question: Question<T>) => Promise<T>;

/** Has passages picked and then checked cold, and gives each claim with its verdict. */
export async function judgeClaims(cases: readonly ClaimSources[], ask: Ask): Promise<PlanClaim[]> {
  const read = cases.filter(({ sources }) => sources.length > 0);
  const picks = read.length > 0 ? await pickPassages(read, ask) : [];
  const picked = cases.map((entry) => {
    const own = picks.filter(({ claim }) => claim === entry.claim.id).slice(0, PASSAGES_PER_CLAIM);
    const found = own.flatMap((pick) => sourcesOf(pick, entry).map((source) => ({ source, pick })));
    return { ...entry, found, misquoted: own.filter((pick) => sourcesOf(pick, entry).length === 0) };
  });
  // The checker is told neither which way a passage was said to point nor how its source was rated.
  const checked = await checkPassages(
    picked.map(({ claim, found }) => ({
      statement: claim.proposition,
      notes: settingOf(claim),
      passages: found.filter(canDecide).map(({ source, pick }) => ({
        source,
        pick,
        passage: source.passages,
        notes: { quote: pick.quote, "alternative-wording": pick.replacement ?? undefined },
      })),
    })),
    {
      ruling: Ruling,
      rules: CHECKING_RULES,
      ask: async (pass) => [await ask({ ...pass, label: "claim check" })],
    },
  );
  const rulings = new Map(checked.flat().map(({ pick, rulings: [ruling] }) => [pick, ruling]));
  return picked.map(({ found, ...entry }) => {
    const passages = found.map((passage) => ({ ...passage, ruling: rulings.get(passage.pick) }));
    return { ...entry.claim, verdict: verdictOf(passages, entry) };
  });
}

async function pickPassages(cases: readonly ClaimSources[], ask: Ask): Promise<PassageChoice[]> {
  const { passages } = await ask({
    label: "claim passages",
    instructions: PICKING_INSTRUCTIONS,
    evidence: cases
      .flatMap(({ claim, sources }) => [
        `Claim ${claim.id}:\n${fenceAll({ restatement: claim.proposition, ...settingOf(claim) })}`,
        ...sources.map(showSource),
      ])
      .join("\n\n"),
    prompt: "Pick the passages that settle these claims.",
    schema: z.object({ passages: z.array(PassageChoice) }),
    objections: (answer) =>
      answer.passages.flatMap((pick) => {
        const entry = cases.find(({ claim }) => claim.id === pick.claim);
        if (!entry) return `${JSON.stringify(pick.claim)} is not the id of a claim here.`;
        const quote = JSON.stringify(clip(maskSecrets(pick.quote), 200));
        return sourcesOf(pick, entry).length > 0
          ? []
          : `${quote} is not in ${pick.source}, or that is no source of ${pick.claim}.`;
      }),
  });
  return passages;
}

function settingOf({ wording, surroundings }: PlanClaim): Record<string, string | undefined> {
  const context = surroundings === wording ? undefined : clip(surroundings, MAX_SURROUNDING_CHARS);
  return { "plan-wording": wording, "where-it-stands-in-the-plan": context };
}

function sourcesOf(pick: PassageChoice, { sources }: ClaimSources): Source[] {
  return sources.filter((source) => source.id === pick.source && findOnPage(source, pick.quote));
}

/** The lowest that the host, the reviewer or the checker gives it, so a model can lower a class but never raise it. */
function classOf({ source, pick, ruling }: Passage): SourceClass {
  const given = [source.userContent && "ugc", pick.source_class, ruling?.source_class];
  return SOURCE_CLASSES.findLast((name) => given.includes(name)) ?? "ugc";
}

const isDecisive = (name: SourceClass): boolean => name === "primary" || name === "authoritative";
const canDecide = (passage: Passage): boolean => isDecisive(classOf(passage));

function verdictOf(
  passages: readonly Passage[],
  { sources, failures, misquoted }: ClaimSources & { misquoted: PassageChoice[] },
): ClaimVerdict {
  const eligible = passages.filter(canDecide);
  const decisive = eligible.filter(({ pick, ruling }) => pick.relation === ruling?.stance);
  const [first] = decisive;
  // Support is withheld if the checker read any good source against the claim, or never got to rule on one.
  const contested =
    first?.pick.relation === "supports"
      ? eligible.some(({ ruling }) => !ruling || ruling.stance === "refutes") ||
        misquoted.some(({ relation, source_class }) => relation === "refutes" && isDecisive(source_class))
      : decisive.some(({ pick }) => pick.relation === "supports");
  if (first?.ruling && !contested) {
    const settled = { reason: first.ruling.reason, evidence: decisive.map(evidenceOf) };
    if (first.pick.relation === "supports") return { status: "supported", ...settled };
    const proved = decisive.find(({ pick, ruling }) => pick.replacement && ruling?.alternative_proved);
    return { status: "refuted", ...settled, replacement: proved?.pick.replacement ?? undefined };
  }
  const undone = [
    ...failures,
    ...misquoted.map(
      ({ source }) => `A passage that the reviewer quoted from ${clip(source, 20)} is not there.`,
    ),
    ...eligible.flatMap(({ source, ruling }) =>
      ruling ? [] : `The passage from ${source.url} got no ruling.`,
    ),
  ];
  const why =
    (sources.length === 0 && "No page about it was read.") ||
    (passages.length === 0 && `Nothing settles it in ${sources.map(({ url }) => url).join(", ")}.`) ||
    (eligible.length === 0 && "Only forums or second-hand sources speak of it, and they decide nothing.") ||
    (decisive.length > 0 && "The passages that were found do not agree.") ||
    `The second reader did not confirm the passage. ${eligible[0]?.ruling?.reason ?? ""}`.trim();
  return {
    status: "unverified",
    reason: [why, ...undone].join(" "),
    evidence: passages.map(evidenceOf),
    ...(undone.length > 0 && { retry: true }),
  };
}

function evidenceOf(passage: Passage): Evidence {
  const { source, pick, ruling } = passage;
  const line = findOnPage(source, pick.quote)?.start_line ?? 1;
  return {
    url: source.url,
    location: `${source.title || "Untitled"}, line ${line} of ${splitLines(source.text).length}`,
    publisher: (ruling ?? pick).publisher,
    source_class: classOf(passage),
    passage: pick.quote,
  };
}

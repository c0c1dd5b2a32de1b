import * as z from "zod";
import { Failure } from "../../errors.ts";
import { sha256 } from "../../hash.ts";
import { FENCE_RULE, fence } from "../../models/fence.ts";
import { clip, clipAll } from "../../text.ts";
import { finderFor, LEAD_RULES, Lead, NO_SEARCH, UNSEARCHED } from "../external/leads.ts";
import { type Gathered, gatherSources, type Source, showSource, type Web } from "../external/sources.ts";
import { askAll, type ReviewerClient } from "../reviewer-client.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { Decider } from "./deciders.ts";
import { type Framing, showFraming } from "./framing.ts";

const MAX_CLAIMS = 12;
const MAX_CLAIM_CHARS = 500;

const INSTRUCTIONS = `A decision about a repository is about to be judged. Do not judge it. List the claims about the world outside the repository on which the choice could turn: how a library, service, standard or platform behaves. Include any such claim that an option asserts, and look for what could count against each option as well as for it. Leave out what the repository itself settles, matters of taste, and what would not change the choice. Word each claim as a plain fact to be checked, with no mention of the options. A few claims are usual and ${MAX_CLAIMS} is the limit. If nothing outside the repository matters, give none.`;

/** What was read on the web. Both deciders are shown `text`. */
export interface Research {
  sources: Source[];
  text: string;
  /** `RESEARCH` in the trailer. */
  status: string;
  digest: string | undefined;
  notes: string[];
}

export function repositoryOnly(...notes: string[]): Research {
  return { sources: [], text: "", status: "repository-only", digest: undefined, notes };
}

export interface ResearchInput {
  framing: Framing;
  snapshot: Snapshot;
  /** What the deciders are shown of the repository. */
  evidence: string;
  deciders: readonly Decider[];
}

/** The deciders say what to look up, and the server does the reading. */
export async function research(input: ResearchInput, client: ReviewerClient, web: Web): Promise<Research> {
  const { framing, snapshot, evidence, deciders } = input;
  const able = deciders.flatMap((decider) => {
    const finder = finderFor(decider.spec, web);
    return finder ? [{ ...decider, finder }] : [];
  });
  if (able.length === 0) return repositoryOnly(`Nothing outside the repository was checked: ${NO_SEARCH}`);

  const suggested = await askAll(able, async ({ route, ballot, finder }) => {
    const { value } = await client.ask(route, {
      label: "research",
      instructions: [INSTRUCTIONS, LEAD_RULES[finder], FENCE_RULE].join("\n\n"),
      evidence,
      prompt: showFraming(framing, ballot),
      schema: z.object({ claims: z.array(Lead) }),
      workspace: () => snapshot.checkout(),
      objections: ({ claims }) => (claims.length > MAX_CLAIMS ? [`Give at most ${MAX_CLAIMS} claims.`] : []),
    });
    return value.claims;
  });
  const gathered = await gatherSources(merged(suggested.flat()), web);
  const failures = clipAll(
    gathered.flatMap((each) => each.failures),
    5,
    300,
  ).join(" ");
  const { sources, text } = packetsOf(gathered);
  const unsearched = gathered.some((each) => each.unsearched);
  if (sources.length === 0 && unsearched)
    return repositoryOnly(`Nothing outside the repository was checked. ${UNSEARCHED}`);
  if (sources.length === 0 && failures) {
    throw new Failure(
      "search_provider",
      `No page could be read. ${failures} Call again, or pass research: false to decide from the repository alone.`,
    );
  }
  const unread = gathered.filter((each) => each.sources.length === 0).length;
  const notes = [
    able.length < deciders.length &&
      `Only ${able[0]?.spec.name} could search, so it alone suggested what to look up. BRAVE_API_KEY or SEARXNG_URL lets both.`,
    unread > 0 && `No page was found for ${unread} of ${gathered.length} outside claims.`,
    unsearched && UNSEARCHED,
    failures && `Not read, which is no evidence either way: ${failures}`,
  ];
  return {
    sources,
    text,
    status: `complete ${sources.length} packets`,
    digest: sha256(text),
    notes: notes.flatMap((note) => note || []),
  };
}

/** In the order of their words, which hides who suggested what. */
function merged(leads: readonly Lead[]): Lead[] {
  const claimOf = (lead: Lead): string => clip(lead.claim, MAX_CLAIM_CHARS);
  return [...new Set(leads.map(claimOf))]
    .filter(Boolean)
    .sort()
    .map((claim) => {
      const alike = leads.filter((lead) => claimOf(lead) === claim);
      return {
        claim,
        urls: alike.flatMap(({ urls }) => urls),
        queries: alike.flatMap(({ queries }) => queries),
      };
    });
}

/** Passages that bear on several claims are shown once. */
function packetsOf(gathered: readonly Gathered[]): Pick<Research, "sources" | "text"> {
  const sources: Source[] = [];
  const parts = gathered.flatMap(({ claim, sources: found }) => [
    `This claim was looked up. It may be false:\n${fence("claim", claim)}`,
    ...(found.length === 0 ? ["No page was read for it, which is no evidence either way."] : []),
    ...found.map((source) => {
      const twin = sources.find(({ url, passages }) => url === source.url && passages === source.passages);
      if (!twin) sources.push(source);
      return twin ? `See source ${twin.id} above.` : showSource(source);
    }),
  ]);
  return { sources, text: parts.join("\n\n") };
}

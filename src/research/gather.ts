import { Failure } from "../errors.ts";
import { interleave, sumOf } from "../lists.ts";
import type { Panel } from "../models/panel.ts";
import { clip } from "../text.ts";
import type { Capture } from "../web/capture.ts";
import { selectPassages } from "../web/passages.ts";
import type { Search } from "../web/search/search.ts";
import { distinctPages, pageKey } from "../web/sites.ts";
import { type Phase, requireSome, type StepResult } from "./budget.ts";
import { extractClaims, type PageClaim, type Source } from "./claims.ts";
import type { ResearchPlan } from "./plan.ts";

export interface GatherOptions {
  /** Pages that the caller knows of. They come first, and count towards `sources`. */
  urls: readonly string[];
  admits: (url: string) => boolean;
  sources: number;
  concurrency: number;
}

export interface GatherDeps {
  search: Search | undefined;
  capture: Capture;
  panel: Panel;
  progress: (message: string) => void;
}

export interface Gathered {
  searches: number;
  found: number;
  sources: Source[];
  unfetched: string[];
  offered: number;
  claims: PageClaim[];
}

const MAX_PAGE_BYTES = 2_000_000;
const MAX_URL_CHARS = 500;
const PAGE_CHARS = 6000;
/** When there are few pages to be had, each is read further. */
const SHARED_CHARS = 48_000;
const MAX_PAGE_CHARS = 24_000;

/** Searches, then fetches and reads pages until there are enough. A dead link gives its place to the next. */
export async function gather(
  phase: Phase,
  inquiry: ResearchPlan,
  terms: GatherOptions,
  using: GatherDeps,
): Promise<Gathered> {
  const { admits } = terms;
  const { search } = using;
  if (search) using.progress(`Searching from ${inquiry.angles.length} angles`);
  const searches = await Promise.all(
    search ? inquiry.angles.map((angle) => phase.attempt(() => search(angle, phase.signal))) : [],
  );
  requireSome(searches);
  const found = distinctPages([...terms.urls, ...interleave(searches.map(({ value = [] }) => value))]).filter(
    admits,
  );
  const waiting = found.slice(0, 2 * terms.sources);
  const topic = [inquiry.question, ...inquiry.subQuestions, ...inquiry.angles].join("\n");
  const pageChars = Math.max(PAGE_CHARS, Math.min(MAX_PAGE_CHARS, Math.floor(SHARED_CHARS / waiting.length)));

  const sources: Source[] = [];
  const unfetched: string[] = [];
  const readings: StepResult<{ claims: PageClaim[]; offered: number }>[] = [];
  let placesTaken = 0;

  async function read(url: string): Promise<boolean> {
    const { value, failure } = await phase.attempt(() =>
      using.capture(url, { maxBytes: MAX_PAGE_BYTES, admits, signal: phase.signal }),
    );
    if (failure) throw failure;
    if (value && !value.ok) unfetched.push(clip(`${clip(url, 150)} ${value.problem}`, 300));
    if (!value?.ok || value.page.url.length > MAX_URL_CHARS) return false;
    const { text, ...page } = value.page;
    if (sources.some((other) => pageKey(other.url) === pageKey(page.url))) return false;
    const source = { ...page, id: `s${sources.length + 1}` };
    using.progress(`Reading page ${sources.push(source)}`);
    const excerpts = await selectPassages(text, topic, pageChars);
    readings.push(await extractClaims(phase, using.panel, inquiry, source, excerpts));
    return true;
  }

  async function work(): Promise<void> {
    while (placesTaken < terms.sources && waiting.length > 0 && !phase.over()) {
      placesTaken++;
      if (!(await read(waiting.shift() ?? ""))) placesTaken--;
    }
  }

  await Promise.all(Array.from({ length: terms.concurrency }, work));
  if (sources.length === 0 && unfetched.length > 0 && !phase.over()) {
    throw new Failure("search_provider", `No page could be fetched: ${unfetched.slice(0, 3).join("; ")}.`);
  }
  requireSome(readings);
  return {
    searches: searches.filter(({ value }) => value).length,
    found: found.length,
    sources,
    unfetched,
    offered: sumOf(readings, ({ value }) => value?.offered ?? 0),
    claims: interleave(readings.map(({ value }) => value?.claims ?? [])),
  };
}

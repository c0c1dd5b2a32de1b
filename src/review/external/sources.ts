import pLimit from "p-limit";
import { Failure } from "../../errors.ts";
import { type LineRange, splitLines } from "../../lines.ts";
import { interleave } from "../../lists.ts";
import { memoize } from "../../memoize.ts";
import { fence } from "../../models/fence.ts";
import { findQuote, type Quotable } from "../../quotes.ts";
import { clip, clipAll } from "../../text.ts";
import type { Capture, Captured, Page } from "../../web/capture.ts";
import { selectPassages } from "../../web/passages.ts";
import { distinctPages, isUserContent, pageKey, webUrl } from "../../web/sites.ts";
import type { Lead, Searchers } from "./leads.ts";

const MAX_PAGES = 200;
const MAX_PAGE_BYTES = 5_000_000;
const PAGES_PER_CLAIM = 3;
const QUERIES_PER_CLAIM = 2;
const MAX_QUERY_CHARS = 300;
const MAX_URL_CHARS = 2000;
const PASSAGE_CHARS = 2500;

export interface Web extends Searchers {
  capture: Capture;
  /** The most searches or pages in progress at once. */
  concurrency: number;
  signal: AbortSignal;
}

/** A page that the server read, as it bears on one claim. `url` is where any redirects ended. */
export interface Source extends Page {
  /** `S1`, `S2` and so on, across all the claims of one gathering. */
  id: string;
  /** Anyone can write on its host, so it is `ugc` whatever a model says. */
  userContent: boolean;
  passages: string;
}

export interface Gathered {
  claim: string;
  sources: Source[];
  /** A sentence for each search or capture that failed. That is work to be redone, and no evidence either way. */
  failures: string[];
  /** No page was read, and the model asked for searches that there is no back end to run. */
  unsearched: boolean;
}

/** Finds and captures the pages for each lead, each page once. The result is in the order of `leads`. */
export async function gatherSources(leads: readonly Lead[], web: Web): Promise<Gathered[]> {
  const { signal } = web;
  const limit = pLimit(web.concurrency);
  const found = await limit.map(leads, async (lead) => ({ ...lead, ...(await candidatesFor(lead, web)) }));

  // Rank by rank, so that if the limit is reached every claim has had its best page.
  const ranked = distinctPages(interleave(found.map(({ urls }) => urls)));
  const captures = new Map<string, Captured>();
  await limit.map(ranked.slice(0, MAX_PAGES), async (url) => {
    captures.set(pageKey(url), await web.capture(url, { maxBytes: MAX_PAGE_BYTES, signal }));
  });

  const gathered: Gathered[] = [];
  let count = 0;
  for (const { claim, urls, queries, failures } of found) {
    const sources: Source[] = [];
    for (const url of urls) {
      const captured = captures.get(pageKey(url));
      if (!captured?.ok) {
        failures.push(
          `${url} ${captured?.problem ?? `was not fetched, as the limit is ${MAX_PAGES} pages`}.`,
        );
        continue;
      }
      const { page } = captured;
      if (sources.some((source) => pageKey(source.url) === pageKey(page.url))) continue;
      const passages = await selectPassages(page.text, claim, PASSAGE_CHARS);
      sources.push({ ...page, id: `S${++count}`, userContent: isUserContent(page.url), passages });
    }
    const unsearched = sources.length === 0 && queries.length > 0 && !web.search;
    gathered.push({ claim, sources, failures, unsearched });
  }
  return gathered;
}

async function candidatesFor(
  lead: Lead,
  { search, signal }: Web,
): Promise<{ urls: string[]; failures: string[] }> {
  const usable = (text: string): boolean => text.length <= MAX_URL_CHARS && webUrl(text) !== undefined;
  const failures = clipAll(
    lead.urls.filter((text) => !usable(text)),
    PAGES_PER_CLAIM,
    200,
  ).map((text) => `${JSON.stringify(text)} is not a plain http(s) URL.`);
  const lists = [lead.urls];
  const queries = lead.urls.length + lead.queries.length > 0 ? lead.queries : [lead.claim];
  for (const query of search ? clipAll(queries, QUERIES_PER_CLAIM, MAX_QUERY_CHARS) : []) {
    try {
      lists.push((await search?.(query, signal)) ?? []);
    } catch (error) {
      if (!(error instanceof Failure && error.kind === "search_provider")) throw error;
      failures.push(`The search for ${JSON.stringify(clip(query, 100))} failed: ${error.message}`);
    }
  }
  // The lists take turns, and pages that can decide a claim go ahead of those that cannot.
  const urls = distinctPages(interleave(lists.map((list) => list.filter(usable)))).toSorted(
    (a, b) => Number(isUserContent(a)) - Number(isUserContent(b)),
  );
  return { urls: urls.slice(0, PAGES_PER_CLAIM), failures };
}

/** A source as a model is shown it. It holds no time, so the same page always gives the same prompt. */
export function showSource({ id, url, title, userContent, passages }: Source): string {
  const heading = userContent ? `Source ${id}, from a site where anyone can write:` : `Source ${id}:`;
  return `${heading}\n${fence("page", `url: ${url}\ntitle: ${title}\n\n${passages}`)}`;
}

const quotableOf = memoize(({ text }: Source): Quotable => ({ lines: splitLines(text) }));

/** Looks in the whole page, so that a quote cannot be stitched across a gap between passages. */
export function findOnPage(source: Source, quote: string): LineRange | undefined {
  return findQuote(quotableOf(source), quote);
}

// Decides how long a search waits for the embedder, and keeps the vectors up to date behind it.
import { withDeadline } from "../deadline.ts";
import { messageOf } from "../errors.ts";
import { log } from "../log.ts";
import type { Embedder, EmbedOptions } from "../models/embedding/embedder.ts";
import type { Store } from "../store/store.ts";
import { type Cursor, embedBacklog } from "./indexer.ts";
import { countIndexed } from "./keywords.ts";
import { scopesOf } from "./memory.ts";
import { type RankedMemory, type RankQuery, rank } from "./rank.ts";
import type { Filter } from "./slots.ts";
import type { Neighbours } from "./vectors.ts";
import { looksEnglish } from "./vocabulary.ts";

/** For a caller that asked for memories, and for a hook that someone is waiting behind. */
const WAITS = {
  patient: { queryMs: 10_000, lockMs: 15_000 },
  hurried: { queryMs: 350, lockMs: 0 },
};
const CLOSER_LOOK_MS = 2000;
const HEAD_START_MS = 2000;
const REST_AFTER_FAILURE_MS = 30_000;

export interface SearchRequest extends Filter, EmbedOptions {
  query: string;
  /** The project's name; without one only global memories are seen. */
  project: string | undefined;
  /** Never waits for a cold model or a locked database. */
  hurried?: boolean;
  /** Has a local model take a closer look at the best matches, and returns only those. */
  thorough?: boolean;
}

export interface SearchResult {
  search: "hybrid" | "keyword";
  matches: RankedMemory[];
  /** Why the embedder had no part in it, if there is one. */
  trouble?: string | undefined;
}

export interface SearchDeps {
  store: Store;
  neighbours: Neighbours;
  embedder: () => Promise<Embedder | undefined>;
  /** For the work that outlasts a call. */
  background: EmbedOptions;
}

interface Backlog extends Cursor {
  /** Present while it is being worked through. */
  headStart?: Promise<void> | undefined;
  restUntil: number;
}

export function createSearch(parts: SearchDeps): (search: SearchRequest) => Promise<SearchResult> {
  const { store, neighbours, background } = parts;
  const backlogs = new Map<string, Backlog>();

  /** Resolves when the backlog is done or has had its head start, so a long one delays only one search. */
  async function catchUp(embedder: Embedder, project: string): Promise<void> {
    const key = JSON.stringify([embedder.space, project]);
    const backlog = backlogs.get(key) ?? { project, restUntil: 0 };
    backlogs.set(key, backlog);
    if (Date.now() < backlog.restUntil) return;
    backlog.headStart ??= within(HEAD_START_MS, workThrough(embedder, backlog));
    await backlog.headStart;
  }

  function workThrough(embedder: Embedder, backlog: Backlog): Promise<void> {
    return embedBacklog(store, embedder, backlog, background)
      .catch((error: unknown) => {
        backlog.restUntil = Date.now() + REST_AFTER_FAILURE_MS;
        if (!background.signal.aborted) log.warn(`Some memories wait to be embedded. ${messageOf(error)}`);
      })
      .finally(() => (backlog.headStart = undefined));
  }

  async function embedQuery(embedder: Embedder, search: SearchRequest): Promise<Float32Array | undefined> {
    const { query, project, hurried, signal, meter } = search;
    const { queryMs } = hurried ? WAITS.hurried : WAITS.patient;
    const catchUpAll = (): Promise<unknown> =>
      Promise.all(scopesOf(project).map((scope) => catchUp(embedder, scope)));
    if (hurried && !embedder.warm()) {
      embedder
        .embed(["warm"], "query", background)
        .then(catchUpAll, (error: unknown) => log.debug(messageOf(error)));
      return undefined;
    }
    const [vector] = await withDeadline(queryMs, signal, (deadline) =>
      embedder.embed([query], "query", { signal: deadline, meter }),
    );
    const caughtUp = catchUpAll();
    if (!hurried) await caughtUp;
    return vector;
  }

  async function lookCloser(
    embedder: Embedder,
    matches: RankedMemory[],
    { query, signal }: SearchRequest,
  ): Promise<RankedMemory[]> {
    if (!embedder.align || (embedder.calibration.englishOnly && !looksEnglish(query))) return matches;
    const { candidatesOf, rerank } = await import("./rerank.ts");
    const candidates = await store.read((db) => candidatesOf(db, matches, embedder.space), { signal });
    const texts = candidates.map(({ memory }) => memory.content);
    try {
      return rerank(candidates, await embedder.align(query, texts, CLOSER_LOOK_MS, signal));
    } catch (error) {
      signal.throwIfAborted();
      log.warn(`The best matches were not reranked. ${messageOf(error)}`);
      return matches;
    }
  }

  return async (search) => {
    const { query, kinds, trusted, signal } = search;
    const waitOptions = { signal, waitMs: (search.hurried ? WAITS.hurried : WAITS.patient).lockMs };
    const question: RankQuery = { query, scopes: scopesOf(search.project), filter: { kinds, trusted } };
    const embedder = await parts.embedder();
    if ((await store.read((db) => countIndexed(db, question.scopes), waitOptions)) === 0) {
      return { search: embedder ? "hybrid" : "keyword", matches: [] };
    }
    let trouble: string | undefined;
    const vector = await (embedder && embedQuery(embedder, search))?.catch((error: unknown) => {
      signal.throwIfAborted();
      trouble = messageOf(error);
      return undefined;
    });
    if (embedder && vector) {
      const { space, calibration } = embedder;
      const near = await neighbours({ space, vector }, question.scopes, question.filter, waitOptions);
      question.meaning = { space, vector, calibration, neighbours: near };
    }
    const matches = await store.read((db) => db.transaction(rank)(db, question), waitOptions);
    if (!embedder || !vector) return { search: "keyword", matches, trouble };
    return {
      search: "hybrid",
      matches: search.thorough ? await lookCloser(embedder, matches, search) : matches,
    };
  };
}

/** Waits for `work`, but no longer than `ms`. Unlike a deadline, it leaves the work running. */
async function within(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, ms)));
  await Promise.race([work, late]).finally(() => clearTimeout(timer));
}

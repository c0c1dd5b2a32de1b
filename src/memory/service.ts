import { withDeadline } from "../deadline.ts";
import { asFailure, messageOf } from "../errors.ts";
import { uniqueBy } from "../lists.ts";
import { log } from "../log.ts";
import type { Embedder, EmbedOptions } from "../models/embedding/embedder.ts";
import type { Panel } from "../models/panel.ts";
import { maskSecrets } from "../secrets/mask.ts";
import type { Database } from "../store/driver.ts";
import type { Store } from "../store/store.ts";
import type { Replaced } from "./consolidate.ts";
import { findCued } from "./cued.ts";
import type { Cue } from "./cues.ts";
import { createEraser } from "./erase.ts";
import { type Deletion, forgetMemory } from "./forget.ts";
import { embedMemories } from "./indexer.ts";
import { leadsAmong, leadsOf, replaceLeads } from "./leads.ts";
import { maskMemory } from "./masking.ts";
import { CONSTRAINT_KINDS, type Match, type Memory, scopesOf } from "./memory.ts";
import { reinforce } from "./rows.ts";
import { checkDraft, commitDurably, commitMemory, type Draft, deriveTrust, type Verifier } from "./save.ts";
import { createSearch, type SearchRequest, type SearchResult } from "./search.ts";
import { type StoredMemory } from "./selection.ts";
import { createSurfacedLog } from "./surface.ts";
import { createNeighbours } from "./vectors.ts";

const EMBED_ON_SAVE_MS = 5000;
const PROMPT_CHARS = 2000;

export interface Saved {
  memory: Memory;
  findings: string[];
  /** The text was already stored, and `memory` is that one. */
  duplicate: boolean;
  /** It held a secret, which was not stored. */
  masked: boolean;
  replaced: Replaced | undefined;
  /** Why it has no vector yet, if there is an embedder. */
  trouble: string | undefined;
}

export interface Forgotten extends Deletion {
  /** Why the text is still on disk, if it is. */
  trouble: string | undefined;
}

export interface SaveOptions extends EmbedOptions {
  verify?: Verifier | undefined;
  /** Consolidates the memory with its nearest neighbour, if the panel has a model. */
  panel?: Panel | undefined;
}

/** In every method, `project` is a project's name, and global memories are always seen as well. */
export interface Memories {
  save(draft: Draft, options: SaveOptions): Promise<Saved>;
  /** The best matches, which are thereby reinforced. */
  recall(search: SearchRequest & { limit: number }): Promise<SearchResult>;
  /** All candidates, best first. It changes no memory. */
  search(search: SearchRequest): Promise<SearchResult>;
  forget(id: string, signal: AbortSignal): Promise<Forgotten>;
  /** Wipes forgotten text from disk. Resolves to what stood in the way, if anything did. */
  erase(): Promise<string | undefined>;
  /** The trusted memories that are related to a prompt and new to its session. */
  surface(
    search: Pick<SearchRequest, "query" | "project" | "signal" | "meter"> & { session: string },
  ): Promise<Match[]>;
  /** The same, for what the agent has in hand. Guards speak for themselves, so those memories are left out. */
  remind(
    search: Pick<SearchRequest, "project" | "signal"> & { cues: Cue[]; session: string },
  ): Promise<Match[]>;
  /** The active, trusted lessons and facts related to `query`, best first. Never waits for a cold model. */
  constraints(
    search: Pick<SearchRequest, "query" | "project" | "signal" | "meter"> & { limit?: number },
  ): Promise<Match[]>;
  /** Stores what a model drew from a transcript, as external and untrusted. It is embedded later. */
  capture(
    draft: Pick<Draft, "content" | "kind" | "origin" | "project" | "guards">,
    signal: AbortSignal,
  ): Promise<Memory>;
  close(): Promise<void>;
}

export interface MemoryDeps {
  store: Store;
  /** Asked on each use, so that a model installed meanwhile is picked up. */
  embedder: () => Promise<Embedder | undefined>;
  /** Hears of paid requests that belong to no call. */
  meter?: EmbedOptions["meter"];
}

export function createMemories({ store, embedder, meter }: MemoryDeps): Memories {
  const life = new AbortController();
  const neighbours = createNeighbours(store);
  const search = createSearch({ store, neighbours, embedder, background: { signal: life.signal, meter } });
  const surfacings = createSurfacedLog(store, writeSoon);
  const eraser = createEraser(store);

  /** For bookkeeping, which no answer should wait for or fail by. It is done at once unless there is a lock. */
  function writeSoon(work: (db: Database) => void): Promise<void> {
    return store
      .write(work, { signal: life.signal })
      .catch((error: unknown) => log.debug(`A memory's use went unrecorded. ${messageOf(error)}`));
  }

  async function glance(request: SearchRequest): Promise<SearchResult["matches"]> {
    const query = maskSecrets(request.query.slice(0, 2 * PROMPT_CHARS)).slice(0, PROMPT_CHARS);
    if (!query.trim()) return [];
    return (await search({ ...request, query, trusted: true, hurried: true })).matches;
  }

  async function related(request: SearchRequest): Promise<SearchResult["matches"]> {
    return (await glance(request)).filter((match) => match.related);
  }

  /** The save is already safe, so whatever goes wrong from here on is only reported. */
  async function settle(
    memory: StoredMemory,
    options: SaveOptions,
  ): Promise<Pick<Saved, "replaced" | "trouble">> {
    const { signal, panel } = options;
    const model = await embedder();
    const trouble = await withDeadline(EMBED_ON_SAVE_MS, signal, async (deadline) => {
      if (model) await embedMemories(store, model, [memory], { signal: deadline, meter: options.meter });
      return undefined;
    }).catch(messageOf);
    // What a team shares is retired only by forgetting it.
    if (!panel?.models.length || memory.team_id) return { trouble, replaced: undefined };
    const { consolidate } = await import("./consolidate.ts");
    const replaced = await consolidate(memory, { store, neighbours, embedder: model, panel }).catch(
      (error: unknown) => {
        log.warn(`A memory was saved but not consolidated: ${asFailure(error).kind}.`);
        return undefined;
      },
    );
    return { trouble, replaced };
  }

  return {
    search,
    erase: () => eraser.erase(),

    async save(given, options) {
      checkDraft(given);
      const { memory: draft, masked } = maskMemory(given);
      const { trust, findings } = await deriveTrust(draft, options.verify);
      const { memory, duplicate, promoted } = await store.read(
        (db) => commitMemory(db, draft, trust),
        options,
      );
      const saved = { memory, findings, duplicate, masked };
      if (duplicate) return { ...saved, replaced: undefined, trouble: undefined };
      const settled = await settle(memory, promoted ? { ...options, panel: undefined } : options);
      return { ...saved, ...settled, ...(promoted && { replaced: { id: promoted.id, status: "merged" } }) };
    },

    async recall({ limit, ...request }) {
      const found = await search({ ...request, thorough: true });
      const matches = found.matches.slice(0, limit);
      const ids = matches.map(({ memory }) => memory.id);
      if (ids.length > 0) void writeSoon((db) => reinforce(db, ids));
      return { ...found, matches };
    },

    async forget(id, signal) {
      const deletion = await store.read((db) => commitDurably(db, () => forgetMemory(db, id)), { signal });
      return { ...deletion, trouble: await eraser.erase() };
    },

    async surface({ session, ...request }) {
      const matches = await glance(request);
      const leads = leadsAmong(matches, request.query.slice(0, PROMPT_CHARS));
      if (leads) void writeSoon((db) => replaceLeads(db, session, leads));
      return surfacings.take(
        session,
        matches.filter((match) => match.related),
      );
    },

    async remind({ cues, session, project, signal }) {
      const cued = await store.read(
        (db) => cues.flatMap((cue) => findCued(db, cue, scopesOf(project), leadsOf(db, session))),
        { signal, waitMs: 0 },
      );
      const unguarded = cued.filter(({ memory }) => !memory.guards).sort((a, b) => b.score - a.score);
      return surfacings.take(
        session,
        uniqueBy(unguarded, ({ memory }) => memory.id),
      );
    },

    constraints: async ({ limit = 4, ...request }) =>
      (await related({ ...request, kinds: CONSTRAINT_KINDS })).slice(0, limit),

    async capture(draft, signal) {
      const hearsay = { ...maskMemory(draft).memory, external: true };
      return (await store.read((db) => commitMemory(db, hearsay, "untrusted"), { signal })).memory;
    },

    async close() {
      life.abort();
      await eraser.close();
    },
  };
}

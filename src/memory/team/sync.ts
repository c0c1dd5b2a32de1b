// One exchange with the team's database. It may be cut off anywhere, or run in several processes at once.
import type { Database } from "../../store/driver.ts";
import type { Store } from "../../store/store.ts";
import { type Checkout, listCheckouts } from "../projects/checkouts.ts";
import { parseName, UNBORN } from "../projects/name.ts";
import { findShared } from "../rows.ts";
import { type Query, withConnection } from "./connection.ts";
import {
  createTeam,
  type Feed,
  type Head,
  hasPosition,
  PAGE,
  pull,
  push,
  readHeads,
  readTeam,
} from "./database.ts";
import { countUnsent, isForgotten, markSent, queueProject, type Unsent, unsentOf } from "./outbox.ts";
import { cursorOf, type Receipt, receive, setCursor } from "./replica.ts";
import { type Change, encode } from "./shared.ts";

export interface SyncDeps {
  url: string;
  store: Store;
  /** Takes our own keys out of a text. */
  mask: (text: string) => string;
  signal: AbortSignal;
}

export type Synced = Record<Receipt | "sent", number>;

interface Exchange extends SyncDeps {
  query: Query;
  team: string;
  synced: Synced;
}

/** Syncs every project that has been used on this machine. */
export function sync(deps: SyncDeps): Promise<Synced> {
  return withConnection(deps.url, deps.signal, async (query) => {
    const team = (await readTeam(query)) ?? (await createTeam(query));
    const synced = { sent: 0, added: 0, changed: 0, forgotten: 0, unreadable: 0, known: 0 };
    const [checkouts, unsent] = await deps.store.read(
      (db) => [listCheckouts(db), countUnsent(db)] as const,
      deps,
    );
    const heads = new Map((await readHeads(query)).map((head) => [head.name, head]));
    for (const project of new Set([...checkouts.map((clone) => clone.project), ...unsent.keys()])) {
      const head = heads.get(feedNameOf(project));
      const clones = checkouts.filter((clone) => clone.project === project);
      await syncProject(project, feedOf(project, clones, head), head, { ...deps, query, team, synced });
    }
    return synced;
  });
}

function feedNameOf(project: string): string {
  return parseName(project).remote || project;
}

/** Repositories that give one remote share a feed, in which each sees the memories of its own history. */
function feedOf(project: string, clones: readonly Checkout[], head: Head | undefined): Feed {
  const name = feedNameOf(project);
  const { root } = parseName(project);
  const first = head?.root ?? "";
  if (!root) return { name, root: first, roots: [...new Set(["", first])] };
  const roots = [...new Set([root, ...clones.flatMap((clone) => clone.roots)])].sort();
  const ownsShallow = root !== UNBORN && (!first || roots.includes(first));
  return { name, root, roots: ownsShallow ? ["", ...roots] : roots };
}

async function syncProject(
  project: string,
  feed: Feed,
  head: Head | undefined,
  exchange: Exchange,
): Promise<void> {
  const { store, query, team, synced } = exchange;
  const roots = feed.roots.join();
  const saved = await store.read((db) => cursorOf(db, project), exchange);
  let cursor = saved?.team === team ? saved : undefined;
  if (cursor && cursor.mark !== head?.mark && !(await hasPosition(query, feed, cursor))) {
    // The database was restored from a backup, and lacks changes that this machine has.
    await store.write((db) => {
      queueProject(db, project);
      setCursor(db, project, undefined);
    }, exchange);
    cursor = undefined;
  }
  let version = cursor?.roots === roots ? cursor.version : 0;
  const hasSent = await send(project, feed, exchange);
  if (!hasSent && version >= (head?.version ?? 0)) return;
  for (;;) {
    const page = await pull(query, feed, version);
    if (!page) return;
    const receipts = await store.write((db) => {
      setCursor(db, project, { team, roots, version: page.version, mark: page.mark });
      return page.changes.map((change) => receive(db, project, change));
    }, exchange);
    for (const receipt of receipts) synced[receipt]++;
    version = page.version;
  }
}

/** False if there was nothing to send. */
async function send(project: string, feed: Feed, exchange: Exchange): Promise<boolean> {
  const { store, query, mask, synced } = exchange;
  function changeOf(db: Database, { team_id: id }: Unsent): Change[] {
    if (isForgotten(db, project, id)) return [{ id, memory: null }];
    // It is not here if it has since moved with its project.
    const memory = findShared(db, project, id);
    return memory ? [{ id, memory: encode(memory, mask) }] : [];
  }

  for (let hasSent = false; ; hasSent = true) {
    const { unsent, changes } = await store.read((db) => {
      const entries = unsentOf(db, project, PAGE);
      return { unsent: entries, changes: entries.flatMap((entry) => changeOf(db, entry)) };
    }, exchange);
    if (unsent.length === 0) return hasSent;
    if (changes.length > 0) await push(query, feed, changes, feed.root !== UNBORN);
    await store.write((db) => markSent(db, unsent), exchange);
    synced.sent += changes.length;
  }
}

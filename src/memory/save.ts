import { isDeepStrictEqual } from "node:util";
import { Failure, InputError } from "../errors.ts";
import { canJoinGuards, joinGuards, tidyGuards } from "../settings/guards.ts";
import type { Database } from "../store/driver.ts";
import { CONSTRAINT_KINDS, type Guards, isTrusted, type Memory, type Trust } from "./memory.ts";
import { copiesOf, findShared, insertMemory, reinforce, relabel, retire } from "./rows.ts";
import { type StoredMemory } from "./selection.ts";
import { queueChange } from "./team/outbox.ts";

export interface Draft extends Pick<Memory, "content" | "kind" | "origin" | "external"> {
  tags?: string[] | undefined;
  guards?: Guards | undefined;
  author?: string | undefined;
  /** The project's name; without one the memory is global. */
  project: string | undefined;
  /** The project's team is to have it too. */
  team?: boolean | undefined;
}

export type Verifier = (claim: {
  content: string;
  origin: string;
}) => Promise<{ verdict: "supported" | "refuted" | "inconclusive"; findings: string[] }>;

/** False for a skill with guards, which the gate would never enforce. */
export function guardsFit({
  kind,
  guards,
}: Pick<Memory, "kind"> & { guards?: Guards | null | undefined }): boolean {
  return !tidyGuards(guards) || CONSTRAINT_KINDS.includes(kind);
}

export function checkDraft(draft: Draft): void {
  if (!tidyGuards(draft.guards) && (draft.guards?.branches?.length || draft.guards?.existing_only))
    throw new InputError("These guards forbid nothing. Add the commands or paths that they are about.");
  if (!guardsFit(draft)) {
    throw new InputError("A skill cannot have guards. Save the rule as a lesson or a fact.");
  }
}

/** Trust follows from where a memory came from. No caller can state it. */
export async function deriveTrust(
  { content, origin, external }: Draft,
  verify: Verifier | undefined,
): Promise<{ trust: Trust; findings: string[] }> {
  if (!external) return { trust: "first_hand", findings: [] };
  if (!verify) return { trust: "untrusted", findings: [] };
  const { verdict, findings } = await verify({ content, origin }).catch((error: unknown) => {
    if (!(error instanceof Failure)) throw error;
    const advice = "Nothing was saved. To keep it as untrusted, save it without verify.";
    throw new Failure(error.kind, `${error.message} ${advice}`, { cause: error });
  });
  if (verdict === "refuted") {
    throw new Failure(
      "validation_failure",
      `The claim was refuted, so nothing was saved. ${findings.join(" ")}`,
    );
  }
  return { trust: verdict === "supported" ? "verified" : "untrusted", findings };
}

export interface Written {
  memory: StoredMemory;
  /** The text was already there, and `memory` is that earlier one. */
  duplicate: boolean;
  /** The untrusted copy, or the private one, that this save promoted. */
  promoted: StoredMemory | undefined;
}

/**
 * Runs a transaction with a sync to disk, which other writes go without, so that it outlasts a power cut. It then
 * goes from the log into the file itself, so that a copy of that file alone has it.
 */
export function commitDurably<T>(db: Database, work: () => T): T {
  const usual = Number(db.pragma("synchronous", { simple: true }));
  db.pragma("synchronous = FULL");
  try {
    const result = db.transaction(work).immediate();
    db.pragma("wal_checkpoint(PASSIVE)");
    return result;
  } finally {
    db.pragma(`synchronous = ${usual}`);
  }
}

export function commitMemory(db: Database, draft: Draft, trust: Trust): Written {
  return commitDurably(db, () => writeMemory(db, draft, trust));
}

/** Stores a draft, or folds it into an exact copy that is trusted or untrusted as it is. */
function writeMemory(db: Database, draft: Draft, trust: Trust): Written {
  const { content, kind, origin, external, author = null, project = null } = draft;
  const all = twinsOf(db, { content, kind, project });
  const twins = all.filter((twin) => !twin.team_id);
  const peers = draft.team
    ? all.filter((twin) => twin.team_id && hasGuardsOf(twin, draft))
    : twins.filter((twin) => canJoinGuards(twin.guards, draft.guards));
  const peer = peers.find((twin) => isTrusted(twin) === isTrusted({ trust }));
  if (peer) {
    reinforce(db, [peer.id]);
    queueChange(db, peer);
    return { memory: absorb(db, peer, draft), duplicate: true, promoted: undefined };
  }
  const now = new Date().toISOString();
  const id = crypto.randomUUID();
  const memory = insertMemory(db, {
    id,
    content,
    kind,
    origin,
    author,
    external,
    trust,
    tags: union(draft.tags),
    guards: tidyGuards(draft.guards),
    project,
    team_id: draft.team ? id : null,
    team_guards: null,
    status: "active",
    replaced_by: null,
    created_at: now,
    last_reinforced_at: now,
  });
  queueChange(db, memory);
  // The untrusted copy's tags and guards retire with it, since nobody has vouched for them.
  const promoted = isTrusted(memory)
    ? twins.find((twin) => !isTrusted(twin) || (draft.team && addsNothing(twin, memory)))
    : undefined;
  if (promoted) retire(db, promoted, "merged", memory.id);
  return { memory, duplicate: false, promoted };
}

/** A team memory's guards never change, since teammates accept them as they are. Other guards make another memory. */
function hasGuardsOf(shared: Memory, { guards }: { guards?: Guards | null | undefined }): boolean {
  const wanted = tidyGuards(guards);
  return !wanted || isDeepStrictEqual(wanted, shared.guards ?? shared.team_guards);
}

function addsNothing({ tags, guards }: Memory, to: Memory): boolean {
  return tags.every((tag) => to.tags.includes(tag)) && (!guards || isDeepStrictEqual(guards, to.guards));
}

/** The active memories with the same text, kind and scope. */
export function twinsOf(db: Database, memory: Pick<Memory, "content" | "kind" | "project">): StoredMemory[] {
  return copiesOf(db, memory.content).filter(
    ({ status, kind, project }) => status === "active" && kind === memory.kind && project === memory.project,
  );
}

/** The stored memory that already stands for this one, if there is one. */
export function peerOf(db: Database, memory: Memory): StoredMemory | undefined {
  if (memory.project && memory.team_id) return findShared(db, memory.project, memory.team_id);
  const twins = memory.status === "active" ? twinsOf(db, memory) : [];
  return twins.find(
    (twin) =>
      !twin.team_id && isTrusted(twin) === isTrusted(memory) && canJoinGuards(twin.guards, memory.guards),
  );
}

/** Adds a duplicate's tags and guards to the memory that stands for it. A team's takes no guards but its own. */
export function absorb(
  db: Database,
  peer: StoredMemory,
  duplicate: Partial<Pick<Memory, "tags" | "guards">>,
): StoredMemory {
  const fits = peer.team_id ? hasGuardsOf(peer, duplicate) : canJoinGuards(peer.guards, duplicate.guards);
  const memory = {
    ...peer,
    tags: union(peer.tags, duplicate.tags),
    guards: fits ? joinGuards(peer.guards, duplicate.guards) : peer.guards,
  };
  relabel(db, memory);
  return memory;
}

function union(a: readonly string[] = [], b: readonly string[] = []): string[] {
  return [...new Set([...a, ...b].map((entry) => entry.trim()))];
}

import * as z from "zod";
import { messageOf } from "../../errors.ts";
import { parseJson } from "../../json.ts";
import { log } from "../../log.ts";
import { maskedJson } from "../../secrets/mask.ts";
import type { Store } from "../../store/store.ts";
import { Citation } from "../findings.ts";
import { type LineageAddress, StateUnavailable } from "./lineage-store.ts";

const KEPT_DAYS = 90;

const Exchange = z.object({
  rebuttal: z.string(),
  verdict: z.enum(["CONCEDE", "HOLD"]),
  reason: z.string(),
  citations: z.array(Citation),
  /** It named a finding, so a concession is already in the lineage. */
  bound: z.boolean(),
});
export type Exchange = z.infer<typeof Exchange>;

/** Enough of a review to take it up again, whether or not the reviewer kept a session of its own. */
const ReviewSession = z.object({
  ref: z.string(),
  /** `ref` is a CLI's own session. */
  native: z.boolean(),
  model: z.string(),
  /** The model was named, and not picked by tier. */
  pinned: z.boolean().optional(),
  /** The repository's identity, or outside git its folder. */
  project: z.string().optional(),
  lineage: z.string().optional(),
  /** The branch that was reviewed. Otherwise it was the working tree. */
  branch: z.object({ base: z.string().optional(), head: z.string().optional() }).optional(),
  /** The changes were under review, and not just background. */
  ofChanges: z.boolean(),
  snapshot: z.string().optional(),
  plan: z.string().optional(),
  /** What the caller said, and what it was told. */
  asked: z.string(),
  said: z.string(),
  cited: z.array(z.string()),
  exchanges: z.array(Exchange),
});
export type ReviewSession = z.infer<typeof ReviewSession>;

/** Who gave an answer or a ruling, and how to take it up again. */
export interface AnswerSource {
  engine: string;
  model: string;
  session_ref: string | undefined;
  notes: string[];
}

/** A session's reference: the CLI's own, or one made for a reviewer that has none. */
export function refOf({ session }: { session?: string | undefined }): Pick<ReviewSession, "ref" | "native"> {
  return { ref: session ?? `api-${crypto.randomUUID()}`, native: session !== undefined };
}

/** Saves a session and gives its reference. An answer that was paid for is still returned if that fails. */
export async function trySaveSession(store: Store, session: ReviewSession): Promise<string | undefined> {
  try {
    await saveSession(store, session);
    return session.ref;
  } catch (error) {
    log.warn(`The review's session was not saved: ${messageOf(error)}`);
    return session.native ? session.ref : undefined;
  }
}

function saveSession(store: Store, session: ReviewSession): Promise<void> {
  const now = Date.now();
  return store.write((db) => {
    const { ref, project, lineage } = session;
    const row = [ref, project, lineage, maskedJson(session), new Date(now).toISOString()];
    db.prepare("REPLACE INTO review_sessions VALUES (?, ?, ?, ?, ?)").run(row);
    const expiry = new Date(now - KEPT_DAYS * 86_400_000).toISOString();
    db.prepare("DELETE FROM review_sessions WHERE updated_at < ?").run(expiry);
  });
}

export async function findSession(store: Store, ref: string): Promise<ReviewSession | undefined> {
  const text = await store.read((db) =>
    db.prepare("SELECT session FROM review_sessions WHERE ref = ?").pluck().get(ref),
  );
  if (text === undefined) return undefined;
  const session = ReviewSession.safeParse(parseJson(text)).data;
  if (!session)
    throw new StateUnavailable(store.path, `The saved session ${ref} is damaged. Run the review again.`);
  return session;
}

/** A lineage's sessions, oldest first. */
export async function listSessions(store: Store, { project, key }: LineageAddress): Promise<ReviewSession[]> {
  const sql = "SELECT session FROM review_sessions WHERE project = ? AND lineage = ? ORDER BY updated_at";
  const rows = await store.read((db) => db.prepare(sql).pluck().all(project, key));
  return rows.flatMap((text) => ReviewSession.safeParse(parseJson(text)).data ?? []);
}

/** Points that reviewers lately gave up in discussion, which changed no state. */
export function unboundConcessions(sessions: readonly ReviewSession[]): Exchange[] {
  return sessions
    .flatMap(({ exchanges }) => exchanges)
    .filter(({ verdict, bound }) => verdict === "CONCEDE" && !bound)
    .slice(-10);
}

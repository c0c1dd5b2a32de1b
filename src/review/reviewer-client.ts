import type { Panel, Pass } from "../models/panel.ts";
import type { Route } from "../models/routing.ts";
import { canRead, type ModelSpec } from "../models/spec.ts";
import type { PassRecord } from "../store/records.ts";
import { someOf } from "../text.ts";
import { describeMore, OFFER, withWanted } from "./ask-for-more.ts";
import type { Snapshot } from "./source/snapshot.ts";

const MAX_OBJECTIONS = 40;

export interface Question<T> extends Pick<Pass<T>, "instructions" | "evidence" | "prompt" | "schema"> {
  /** Names it in the audit file. */
  label: string;
  /** All that is wrong with an answer. If there is anything, the reviewer is asked once more; `retried` marks that second answer. */
  objections(answer: T, retried: boolean): string[] | Promise<string[]>;
  /** Gives the folder in which a reviewer that can read further works. Without it, it has no tools and keeps no session. */
  workspace?: (() => Promise<string | undefined>) | undefined;
  /** Where a reviewer that cannot read further may ask, once, for more code. */
  snapshot?: Snapshot | undefined;
  resume?: string | undefined;
  /** Nobody will take the answer up again, so no session is kept. Slightly broken JSON is mended. */
  quick?: boolean | undefined;
}

export interface ReviewerResponse<T> {
  value: T;
  model: string;
  /** The CLI's own session, if the reviewer is one. */
  session?: string | undefined;
}

/** All of one call's dealings with its reviewers. */
export interface ReviewerClient {
  ask<T>(route: Route, question: Question<T>, seat?: number): Promise<ReviewerResponse<T>>;
  /** Each request sent, retries included. */
  passes: readonly PassRecord[];
  /** Each well-formed answer, used or not, for the audit file. */
  transcript: readonly { label: string; prompt: string; answer: unknown; objections: string[] }[];
}

export interface ReviewerClientOptions {
  panelOf(route: Route, meter: (pass: PassRecord) => void): Promise<Panel>;
  webSearch: boolean;
  timeoutMs: number;
}

export function createReviewerClient(options: ReviewerClientOptions): ReviewerClient {
  const passes: PassRecord[] = [];
  const transcript: ReviewerClient["transcript"][number][] = [];

  async function send<T>(route: Route, question: Question<T>, seat: number): Promise<ReviewerResponse<T>> {
    const { label, instructions, evidence, prompt, schema, resume, quick = false } = question;
    let retried = false;
    const panel = await options.panelOf(route, (pass) => {
      passes.push(pass);
      retried = true;
    });
    const pass: Pass<T> = {
      instructions,
      evidence,
      prompt,
      schema,
      retry: true,
      repair: quick,
      timeoutMs: options.timeoutMs,
      workspace: canExplore(route, seat) ? await question.workspace?.() : undefined,
      webSearch: options.webSearch && question.workspace !== undefined,
      session: resume ? { resume } : quick ? undefined : question.workspace && { keep: true },
      async violation(answer) {
        const objections = await question.objections(answer, retried);
        transcript.push({ label, prompt, answer, objections });
        return objections.length > 0 ? someOf(objections, MAX_OBJECTIONS, "\n") : undefined;
      },
    };
    const { value, model, session } = await panel.ask(pass, seat);
    return { value, model, session };
  }

  /** If it asks for more, both requests have the same instructions, evidence and schema, so they share a cache. */
  async function ask<T>(route: Route, question: Question<T>, seat = 0): Promise<ReviewerResponse<T>> {
    const { label, prompt, snapshot } = question;
    const schema = canExplore(route, seat) ? undefined : withWanted(question.schema);
    if (!snapshot || !schema) return send(route, question, seat);
    const asking = { ...question, schema };
    const first = await send<T & { wanted: string[] }>(
      route,
      {
        ...asking,
        prompt: `${prompt}\n\n${OFFER}`,
        objections: (answer, retried) =>
          answer.wanted.length > 0 ? [] : question.objections(answer, retried),
      },
      seat,
    );
    if (first.value.wanted.length === 0) return first;
    const more = await describeMore(first.value, snapshot);
    return send<T>(route, { ...asking, label: `${label}, with more`, prompt: `${prompt}\n\n${more}` }, seat);
  }

  return { ask, passes, transcript };
}

export function modelAt({ models }: Route, seat: number): ModelSpec | undefined {
  return models[seat % models.length];
}

/** Whether the reviewer in this seat can read beyond what it is sent. */
export function canExplore(route: Route, seat = 0): boolean {
  const spec = modelAt(route, seat);
  return spec !== undefined && canRead(spec);
}

/** Asks all at once. If one fails the others are still waited for: they read the snapshot, and are paid for. */
export async function askAll<Seat, T>(
  seats: readonly Seat[],
  work: (seat: Seat, at: number) => Promise<T>,
): Promise<T[]> {
  const running = seats.map(work);
  await Promise.allSettled(running);
  return Promise.all(running);
}

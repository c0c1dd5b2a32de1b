// `backsight audit --watch`: the watchdog's pass over past turns.
import { openCall } from "../../app/call.ts";
import { labIn } from "../../app/caller-lab.ts";
import { gitOf } from "../../app/git.ts";
import { type Caller, panelOf } from "../../app/panels.ts";
import { USUAL_TOKENS, watchRoute } from "../../app/watch/models.ts";
import type { Material } from "../../checkpoints/watch/material.ts";
import type { Objection } from "../../checkpoints/watch/objection.ts";
import { readTurn, tokensIn } from "../../checkpoints/watch/pass.ts";
import { pastTurns } from "../../checkpoints/watch/past-turns.ts";
import { findAllIgnored } from "../../checkpoints/watch/project-files.ts";
import { evidenceOf } from "../../checkpoints/watch/wording.ts";
import { asFailure, ConfigError, describeFailure } from "../../errors.ts";
import { authorOf, readModel, streamSteps } from "../../harnesses/transcript.ts";
import { groupBy, sumOf } from "../../lists.ts";
import { payerOf } from "../../models/endpoints.ts";
import type { Lab } from "../../models/labs.ts";
import { costOf } from "../../models/prices.ts";
import { NO_MODEL, type Route } from "../../models/routing.ts";
import { counted } from "../../text.ts";
import { createQuestions } from "../init/questions.ts";
import { complain } from "../output.ts";
import type { Session } from "../session.ts";
import { dollars } from "../stats/wording.ts";

export interface WatchedTurn {
  path: string;
  turn: number;
  time: string | null;
  objections: Objection[];
  /** Why it was not read, if it was not. */
  unread: string | null;
}

interface Chosen extends Pick<WatchedTurn, "path" | "turn"> {
  time: number | undefined;
  material: Material | undefined;
  route: Route;
}

/** Reads the latest `turns` that changed files, once the user has agreed to the cost. Undefined if they have not. */
export async function watchPastTurns(
  paths: readonly string[],
  { turns, yes }: { turns: number; yes?: boolean | undefined },
  session: Session,
): Promise<WatchedTurn[] | undefined> {
  const { runtime, signal } = session;
  const { call, end } = openCall("watch", runtime, { signal });
  const chosen = await chooseTurns(paths, turns, call);
  if (!chosen.some(({ material }) => material)) return Promise.all(chosen.map((one) => read(one, call)));
  for (const line of await describeCost(chosen, call)) complain(line);
  const questions = createQuestions(signal, process.stderr);
  try {
    if (!yes && !(await questions.confirm("Go ahead?"))) return undefined;
  } finally {
    questions.close();
  }
  try {
    return await Promise.all(chosen.map((one) => read(one, call)));
  } finally {
    end();
  }
}

async function chooseTurns(paths: readonly string[], most: number, call: Caller): Promise<Chosen[]> {
  const { runtime, signal } = call;
  const routes = new Map<Lab, Route>();
  let chosen: Chosen[] = [];
  for (const path of paths) {
    const lab = labIn(await authorOf(path), await readModel(path, { signal }));
    const route = routes.get(lab) ?? (await watchRoute({ ...call, lab: async () => lab }));
    if (route.models.length === 0) throw new ConfigError(NO_MODEL);
    routes.set(lab, route);
    const steps = streamSteps(path, { subagents: true, signal });
    const turns = pastTurns(steps, (root, files) => findAllIgnored(gitOf(runtime), root, files, signal));
    for await (const turn of turns) chosen.push({ ...turn, path, route });
    chosen = chosen.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0)).slice(-most);
  }
  return chosen;
}

async function describeCost(chosen: readonly Chosen[], { runtime: { settings } }: Caller): Promise<string[]> {
  const sent = chosen.flatMap(
    ({
      material,
      route: {
        models: [spec],
      },
    }) => (material && spec ? { spec, input: tokensIn(material) } : []),
  );
  const lines: string[] = [];
  for (const own of groupBy(sent, ({ spec }) => spec.name).values()) {
    const spec = own[0]?.spec;
    if (!spec) continue;
    const tokens = { input: sumOf(own, ({ input }) => input), output: own.length * USUAL_TOKENS.output };
    const cost = await costOf(spec, tokens, settings.BACKSIGHT_PRICES);
    const size = `${(tokens.input + tokens.output).toLocaleString("en")} tokens${cost ? `, or ${dollars(cost)}` : ""}`;
    lines.push(
      `This sends the requests and code of ${counted(own.length, "turn")} to ${spec.name} (${payerOf(spec, settings)}): about ${size}.`,
    );
  }
  return lines;
}

async function read({ path, turn, time, material, route }: Chosen, call: Caller): Promise<WatchedTurn> {
  const facts = { path, turn, time: time ? new Date(time).toISOString() : null };
  if (!material) return { ...facts, objections: [], unread: "Its diff is too large." };
  try {
    const { objections } = await readTurn(await panelOf(call, route), material, { memories: [], raised: [] });
    return { ...facts, objections, unread: null };
  } catch (error) {
    call.signal.throwIfAborted();
    return { ...facts, objections: [], unread: describeFailure(asFailure(error)) };
  }
}

export function describeWatched(turns: readonly WatchedTurn[]): string {
  const describe = ({ turn, objections, unread }: WatchedTurn): string[] => [
    ...(unread ? [`  turn ${turn} was not read\n    ${unread}`] : []),
    ...objections.map(
      (one) =>
        `  ${one.kind} (turn ${turn}, ${one.interrupts ? "would have been raised" : "only kept"})\n    ${evidenceOf(one)}\n    Next step: ${one.next_step}`,
    ),
  ];
  const sessions = [...groupBy(turns, ({ path }) => path)].flatMap(([path, own]) => {
    const lines = own.flatMap(describe);
    return lines.length > 0 ? [path, ...lines].join("\n") : [];
  });
  const done = turns.filter(({ unread }) => !unread);
  const stopped = done.filter(({ objections }) => objections.some(({ interrupts }) => interrupts));
  const total = `The watchdog read ${done.length} of ${counted(turns.length, "turn")} that changed files, and would have spoken up in ${stopped.length}.`;
  return [...sessions, total].join("\n\n");
}

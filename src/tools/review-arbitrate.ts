import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { asFailure, describeFailure, Failure, InputError } from "../errors.ts";
import { pathWithin } from "../evidence/project.ts";
import { configuredDefault } from "../models/routing.ts";
import { seat } from "../review/arbitration/deciders.ts";
import { frame, type Hint } from "../review/arbitration/framing.ts";
import type { Ruling } from "../review/arbitration/outcome.ts";
import { arbitrate, type Court, type Minutes } from "../review/arbitration/proceedings.ts";
import { refsOf, retain } from "../review/arbitration/refs.ts";
import { renderFailure } from "../review/arbitration/report.ts";
import { repositoryOnly } from "../review/arbitration/research.ts";
import type { Arbitration } from "../review/arbitration/result.ts";
import { recordOf, summarise, trailerOf } from "../review/arbitration/summary.ts";
import { readReviewConfig } from "../review/config.ts";
import type { Hearing } from "../review/hearing.ts";
import { pin, type Snapshot } from "../review/source/snapshot.ts";
import { clip } from "../text.ts";
import type { ArbitrateInput } from "./arbitrate.ts";
import { gitOf } from "./git.ts";
import { callerLab, installedClis, panelOf } from "./panels.ts";
import { auditOf, hearingFor, projectAt } from "./review-services.ts";
import type { Call } from "./tool.ts";
import { captureOf, searchOf } from "./web.ts";

type Hearings = Record<"offline" | "online", Hearing>;

/** However the run ends, it writes one audit file and gives the whole trailer. */
export async function runArbitration(input: ArbitrateInput, call: Call): Promise<Arbitration> {
  const hearings = { offline: hearingFor(call, false), online: hearingFor(call, true) };
  const minutes: Minutes = {
    seed: input.order_seed ?? crypto.randomUUID().slice(0, 8),
    rounds: [],
    notes: [],
  };
  if (!input.clean) minutes.cleaning = "skipped";
  if (input.research === false) minutes.research = repositoryOnly();
  const audit = (ending: object): Promise<string | undefined> =>
    auditOf(call.runtime)("arbitrate", {
      input,
      ...ending,
      ...recordOf(minutes),
      passes: Object.values(hearings).flatMap(({ passes }) => passes),
      replies: Object.values(hearings).flatMap(({ transcript }) => transcript),
    });
  try {
    const ruling = await hold(input, call, hearings, minutes);
    const trailer = trailerOf(minutes, ruling, await audit({ ruling }));
    return {
      ...summarise(minutes, ruling, input),
      subject: input.subject && clip(input.subject, 200),
      trailer,
    };
  } catch (error) {
    const failure = asFailure(error);
    const trailer = trailerOf(minutes, undefined, await audit({ failure: describeFailure(failure) }));
    const text = renderFailure(failure.message, minutes.retained, trailer);
    // A bug is logged by its stack, which must stay that of the first error.
    throw Object.assign(
      new Failure(failure.kind, text, { cause: error }),
      error instanceof Error && { stack: error.stack },
    );
  }
}

/** All that can be refused is refused before the ref is written or a model is asked. */
async function hold(
  input: ArbitrateInput,
  call: Call,
  hearings: Hearings,
  minutes: Minutes,
): Promise<Ruling> {
  const { root } = projectAt(input.repo_path);
  const { config, notes } = await readReviewConfig(root);
  if (!(input.web_search ?? config.web_search ?? true) && !minutes.research) {
    if (input.research)
      throw new InputError("research needs web_search. Pass web_search: true, or research: false.");
    minutes.research = repositoryOnly("Nothing outside the repository was checked, as web_search is off.");
  }
  await using snapshot = await pin(gitOf(call.runtime), root, { kind: "working" }, call.signal);
  minutes.snapshot = snapshot.id;
  const refs = await refsOf(snapshot);
  const framing = frame({ ...input, hints: await hintsIn(snapshot, input) });
  const seating = await seat(
    { models: input.models ?? {}, clean: input.clean, cleaner: input.cleaner_model || undefined },
    {
      engine: undefined,
      clis: await installedClis(call.runtime),
      configured: configuredDefault(call.settings),
      caller: callerLab(call.client),
      ready: async (models) => (await panelOf(call, { models })).ready(),
    },
  );
  minutes.notes.push(...seating.notes, ...notes);
  const online = minutes.research ? undefined : await onlineFor(call, hearings.online);
  if (input.retain_snapshot) minutes.retained = await retain(snapshot);

  const tuning = { effort: input.effort ?? config.effort };
  const court = { hearing: hearings.offline, online, progress: call.progress };
  try {
    return await arbitrate({ framing, snapshot, seating, tuning }, court, minutes);
  } finally {
    const now = call.signal.aborted ? undefined : await refsOf(snapshot);
    if (refs !== undefined && now !== undefined) minutes.refsMoved = now !== refs;
  }
}

async function onlineFor({ runtime, settings, signal }: Call, hearing: Hearing): Promise<Court["online"]> {
  const [capture, search] = await Promise.all([captureOf(runtime), searchOf(runtime)]);
  return { hearing, web: { capture, search, concurrency: settings.RESEARCH_CONCURRENCY, signal } };
}

/** A path may be absolute, or start at `repo_path` or at the root. */
async function hintsIn(snapshot: Snapshot, { repo_path, files = [] }: ArbitrateInput): Promise<Hint[]> {
  const { root } = snapshot;
  const folder = realpathSync(repo_path);
  const hints = files.map(({ path: written, reason }) => {
    const within = pathWithin(resolve(repo_path), resolve(repo_path, written)) ?? written;
    const path = [resolve(folder, within), resolve(root, written)]
      .flatMap((reading) => pathWithin(root, reading) ?? [])
      .flatMap((reading) => [reading, reading.normalize("NFC"), reading.normalize("NFD")])
      .find((reading) => snapshot.files.has(reading));
    if (path) return { path, reason };
    throw new InputError(
      `files: ${JSON.stringify(clip(written, 300))} is not a file of ${root}, or git ignores it. Name files, not folders or line numbers.`,
    );
  });
  for (const [path, content] of await snapshot.read(hints.map((hint) => hint.path))) {
    if ("withheld" in content)
      throw new InputError(`files: ${path} is never shown to a model (${content.withheld}). Leave it out.`);
  }
  return hints;
}

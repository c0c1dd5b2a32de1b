import { ConfigError, InputError, messageOf } from "../errors.ts";
import { type Lab, labOf } from "../models/labs.ts";
import { mayAnswerAs, NO_MODEL, type Route } from "../models/routing.ts";
import { API_PROVIDERS, type Cli, cliSpec, type ModelSpec, parseSpecs } from "../models/spec.ts";
import { DEFAULT_MODELS } from "../settings/default-models.ts";
import type { Effort } from "../settings/sections/models.ts";
import { ENGINES, type Engine } from "../settings/sections/review.ts";

/** Codex has a stronger model for everything but corrections. Claude Code has one model for both. */
const EFFORTS: Record<Engine, { strongest: Effort; correction: Effort }> = {
  codex: { strongest: "medium", correction: "high" },
  claude: { strongest: "high", correction: "high" },
};

export const UNKNOWN_CALLER =
  "The lab of your own model is unknown, so this may not be another lab's review. If the reviewer is from yours, name another model.";

export interface ReviewerPreferences {
  /** Models that the user has chosen, which beat all else. */
  specs?: readonly ModelSpec[] | undefined;
  /** Any spec, or the name of a model of whichever reviewer is chosen. */
  model?: string | undefined;
  /** From a repository's file, so it may pick a model but never a provider. */
  projectModel?: string | undefined;
  engine?: Engine | undefined;
}

export interface AvailableReviewers {
  /** The server's own `--engine`. */
  engine: Engine | undefined;
  clis: readonly Cli[];
  /** The default model that the settings give, if any. */
  configured: readonly ModelSpec[];
  caller: Lab;
  /** The host that Claude Code sends to in place of Anthropic's. */
  gateway?: string | undefined;
  /** The caller may be a person, who has no lab. */
  inShell?: boolean | undefined;
  /** Throws a `ConfigError` that says why these models cannot answer. It spends nothing. */
  ready(models: ModelSpec[]): Promise<unknown>;
}

export interface Reviewer {
  /** The first speaks for the review; census lanes are dealt across all. A CLI with no model named is tiered. */
  models: [ModelSpec, ...ModelSpec[]];
  lab: Lab;
  /** A model was named for this review. */
  pinned: boolean;
  /** What the caller should know about the choice. */
  notes: string[];
}

/** What was asked for is used or fails. Only among candidates that nobody named is one passed over. */
export async function chooseReviewer(
  preferences: ReviewerPreferences,
  available: AvailableReviewers,
): Promise<Reviewer> {
  const { named, candidates } = candidatesFor(preferences, available);
  const { models, passedOver } = await findReady(candidates, available, (first, others) =>
    named ? [withModel(first, named, preferences)] : [first, ...others],
  );
  if (!models) throw passedOver[0]?.error ?? new ConfigError(NO_MODEL);
  const notes = passedOver.map(({ name, error }) => `${name} was passed over: ${error.message}`);
  const lab = labOf(models[0]);
  if (lab !== "unknown" && models.every((spec) => labOf(spec) === available.caller)) {
    const why =
      candidates.length > 1 ? "Only your own vendor was available" : "The reviewer is from your own vendor";
    notes.push(
      `${why} (${lab}), so it may share your blind spots. Another lab's CLI or model gives an independent review.`,
    );
  }
  if (available.gateway && mayAnswerAs(models[0], available.caller))
    notes.push(
      `Claude Code sends to ${available.gateway}, which may answer with your own model, so this may not be another lab's review.`,
    );
  if (available.caller === "unknown" && !available.inShell) notes.push(UNKNOWN_CALLER);
  const pinned =
    Boolean(preferences.specs ?? preferences.model ?? preferences.projectModel) &&
    models.some(({ model }) => model !== "");
  return { models, lab, pinned, notes };
}

/** The first candidate that can answer, and why each before it cannot. */
export async function findReady(
  candidates: readonly (readonly ModelSpec[])[],
  available: AvailableReviewers,
  modelsOf = (first: ModelSpec, others: ModelSpec[]): Reviewer["models"] => [first, ...others],
): Promise<{ models?: Reviewer["models"]; passedOver: { name: string; error: ConfigError }[] }> {
  const passedOver = [];
  for (const [first, ...others] of candidates) {
    if (!first) continue;
    const models = modelsOf(first, others);
    try {
      await available.ready(models);
      return { models, passedOver };
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      passedOver.push({ name: first.name, error });
    }
  }
  return { passedOver };
}

function candidatesFor(
  { specs, model, projectModel, engine }: ReviewerPreferences,
  available: AvailableReviewers,
): { named: string | undefined; candidates: (readonly ModelSpec[])[] } {
  const { clis, configured, caller, gateway } = available;
  const chosen = engine ?? available.engine;
  if (specs) return { named: undefined, candidates: [specs] };
  if (model !== undefined && hasProvider(model)) return { named: undefined, candidates: [specsOf(model)] };
  if (model?.startsWith("claude-")) {
    // On its own this names Anthropic's API, but callers of Paranoia mean the CLI.
    const cli = [cliSpec("claude", specsOf(model)[0]?.model)];
    return {
      named: undefined,
      candidates: chosen === "claude" ? [cli] : [specsOf(model), ...(clis.includes("claude") ? [cli] : [])],
    };
  }
  const named = model ?? projectModel;
  if (chosen) return { named, candidates: [[cliSpec(chosen)]] };
  const installed = ENGINES.filter((cli) => clis.includes(cli)).map((cli) => cliSpec(cli));
  const isOwn = (spec: ModelSpec): boolean =>
    labOf(spec) === caller || Boolean(gateway && mayAnswerAs(spec, caller));
  const from = (own: boolean): ModelSpec[][] =>
    installed.filter((spec) => isOwn(spec) === own).map((spec) => [spec]);
  return { named, candidates: [...from(false), configured, ...from(true)] };
}

function hasProvider(text: string): boolean {
  const prefix = /^\s*(\w+)\s*:/.exec(text)?.[1]?.toLowerCase();
  return text.includes("+") || prefix === "cli" || API_PROVIDERS.some((provider) => provider === prefix);
}

function specsOf(text: string): ModelSpec[] {
  try {
    return parseSpecs(text);
  } catch (error) {
    throw new InputError(`model: ${messageOf(error)}`, { cause: error });
  }
}

/** `host` running the model `name`, which cannot lead to another provider. */
function withModel(host: ModelSpec, name: string, { model: fromCaller }: ReviewerPreferences): ModelSpec {
  const prefix = providerOf(host);
  const [spec, second] = (fromCaller ? specsOf : parseSpecs)(hasProvider(name) ? name : `${prefix}:${name}`);
  const oneLab = ["anthropic", "cli:claude", "cli:codex"].includes(prefix);
  if (spec && !second && providerOf(spec) === prefix && (!oneLab || labOf(spec) === labOf(host))) return spec;
  const problem = `${JSON.stringify(name)} is not a model of the reviewer, ${prefix}.`;
  throw fromCaller
    ? new InputError(`${problem} Give a whole spec, such as cli:codex:<model> or openai:<model>.`)
    : new ConfigError(
        `The project's model ${problem} A repository's file cannot choose the provider: pass model or engine in the call.`,
      );
}

function providerOf(spec: ModelSpec): string {
  return spec.provider === "cli" ? `cli:${spec.cli}` : spec.provider;
}

/** `codex` and `claude` are the CLIs, and all else is named by its provider. */
export function engineOf(spec: ModelSpec): string {
  if (spec.provider === "cli") return spec.cli;
  return `${spec.provider} API`;
}

export interface RouteOptions {
  policy?: "tiered" | "strongest" | undefined;
  effort?: Effort | undefined;
  /** By model family, such as `sol` or `opus`. It beats `effort`. */
  effortByModel?: Readonly<Record<string, Effort>> | undefined;
}

/** The models and the effort for a correction, or for any other work. API models get an effort only if asked. */
export function routeFor(
  { models }: Pick<Reviewer, "models">,
  routeOptions: RouteOptions,
  correction = false,
): Route {
  const tier = correction && routeOptions.policy !== "strongest" ? "correction" : "strongest";
  const engine = (spec: ModelSpec): Engine | undefined =>
    ENGINES.find((cli) => spec.provider === "cli" && spec.cli === cli);
  const routed = models.map((spec) => {
    const own = engine(spec);
    return own && !spec.model ? cliSpec(own, DEFAULT_MODELS[own][tier]) : spec;
  });
  const [lead] = models;
  const cli = engine(lead);
  const usual = cli && (lead.model ? "medium" : EFFORTS[cli][tier]);
  return {
    models: routed,
    effort: familyEffort(routed[0]?.model ?? "", routeOptions) ?? routeOptions.effort ?? usual,
  };
}

/** Whether a final under these options differs from the default one. */
export function isCustom(reviewer: Reviewer, routeOptions: RouteOptions): boolean {
  return reviewer.pinned || routeFor(reviewer, routeOptions).effort !== routeFor(reviewer, {}).effort;
}

function familyEffort(model: string, { effortByModel = {} }: RouteOptions): Effort | undefined {
  const words = (text: string): string => `-${text.toLowerCase().replaceAll(/[^a-z\d.]+/g, "-")}-`;
  const families = Object.entries(effortByModel).toSorted(([a], [b]) => b.length - a.length);
  return families.find(([family]) => words(model).includes(words(family)))?.[1];
}

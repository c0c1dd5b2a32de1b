import { ConfigError, InputError } from "../../errors.ts";
import { labOf } from "../../models/labs.ts";
import type { Route } from "../../models/routing.ts";
import { cliSpec, type ModelSpec } from "../../models/spec.ts";
import { DEFAULT_MODELS } from "../../settings/default-models.ts";
import { ENGINES, type Engine } from "../../settings/sections/review.ts";
import { type AvailableReviewers, chooseReviewer, findReady } from "../reviewers.ts";
import type { Ballot } from "./framing.ts";

const WAY_OUT =
  'Arbitration needs models from two labs. Sign in to both Codex and Claude Code, or name any two, as in models: {"codex": "openai:<model>", "claude": "gemini:<model>"}.';

export interface DeciderOptions {
  /** The keys name the two seats. Either takes any model spec, or the bare name of a model of its CLI. */
  models: Partial<Record<Engine, string | undefined>>;
  clean: boolean;
  cleaner: string | undefined;
}

export interface Decider {
  spec: ModelSpec;
  route: Route;
  ballot: Ballot;
}

export interface Roles {
  deciders: [ModelSpec, ModelSpec];
  /** Absent if nothing is to be cleaned. The attester is never from the cleaner's lab. */
  cleaning: { cleaner: ModelSpec; attester: ModelSpec } | undefined;
  notes: string[];
}

/** Settles who does what, and checks that each can answer. It spends nothing. */
export async function assignRoles(wanted: DeciderOptions, available: AvailableReviewers): Promise<Roles> {
  const notes: string[] = [];
  const seated: Partial<Record<Engine, ModelSpec>> = {};
  for (const engine of ENGINES) {
    const model = wanted.models[engine];
    if (model) seated[engine] = await chooseNamed(`models.${engine}`, model, engine, available);
  }
  // Until the second seat is filled, its own CLI's lab is kept free for it.
  const codex =
    seated.codex ?? (await chooseDefault("codex", seated.claude ?? cliSpec("claude"), available, notes));
  const claude = seated.claude ?? (await chooseDefault("claude", codex, available, notes));
  if (!apart(codex, claude))
    throw new InputError(
      `${codex.name} and ${claude.name} are from one lab, so they would share their blind spots. ${WAY_OUT}`,
    );
  for (const spec of [codex, claude]) {
    if (labOf(spec) === "unknown")
      notes.push(`The lab behind ${spec.name} is not known, so the two may share one.`);
  }
  if (!wanted.clean) return { deciders: [codex, claude], cleaning: undefined, notes };

  const isClaudeCode = claude.provider === "cli" && claude.cli === "claude";
  const name =
    wanted.cleaner ?? (isClaudeCode ? `cli:claude:${DEFAULT_MODELS.claude.correction}` : undefined);
  const cleaner = name ? await chooseNamed("cleaner_model", name, "claude", available, isClaudeCode) : claude;
  return {
    deciders: [codex, claude],
    cleaning: { cleaner, attester: apart(cleaner, codex) ? codex : claude },
    notes,
  };
}

function apart(a: ModelSpec, b: ModelSpec): boolean {
  return labOf(a) === "unknown" ? a.model !== b.model : labOf(a) !== labOf(b);
}

/** A bare `claude-…` means Claude Code if `prefersCli`, and otherwise Anthropic's API. */
async function chooseNamed(
  argument: string,
  model: string,
  engine: Engine,
  available: AvailableReviewers,
  prefersCli = available.clis.includes(engine),
): Promise<ModelSpec> {
  if (model.includes("+")) throw new InputError(`${argument} must be one model, not several joined by +.`);
  const preferences = { model, engine: prefersCli || !model.startsWith("claude-") ? engine : undefined };
  try {
    return (await chooseReviewer(preferences, { ...available, engine: undefined })).models[0];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${argument}: ${error.message.replace(/^model: /, "")}`, { cause: error });
  }
}

/** The seat's own CLI or, failing that, the first model at hand that is not from the lab of `other`. */
async function chooseDefault(
  engine: Engine,
  other: ModelSpec,
  available: AvailableReviewers,
  notes: string[],
): Promise<ModelSpec> {
  const installed = ENGINES.filter((cli) => cli !== engine && available.clis.includes(cli));
  const candidates = [cliSpec(engine), ...available.configured, ...installed.map((cli) => cliSpec(cli))];
  const eligible = candidates.filter((spec) => apart(spec, other)).map((spec) => [spec]);
  const { models, passedOver } = await findReady(eligible, available);
  const cause = passedOver[0]?.error;
  if (!models) throw new ConfigError([WAY_OUT, cause?.message].filter(Boolean).join(" "), { cause });
  if (cause) notes.push(`${models[0].name} took the ${engine} seat: ${cause.message}`);
  return models[0];
}

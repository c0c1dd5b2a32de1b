import { ConfigError, InputError, messageOf } from "../../errors.ts";
import { uniqueBy } from "../../lists.ts";
import { type Lab, labOf } from "../../models/labs.ts";
import { cliCandidates } from "../../models/routing.ts";
import { cliSpec, type Endpoint, type ModelSpec, parseSpecs } from "../../models/spec.ts";
import type { Judge } from "../../review/contrarian/judge.ts";
import { chooseReviewer } from "../../review/reviewers.ts";
import { DEFAULT_MODELS } from "../../settings/default-models.ts";
import type { Settings } from "../../settings/table.ts";
import type { Caller } from "../panels.ts";
import { listAvailableReviewers, reviewerClientFor } from "./services.ts";

const MAX_JUDGES = 8;

/** Reads specs as Contrarian's settings have them: a name with no provider goes to `JUDGE_B_BASE_URL`. */
export function judgeSpecs(
  text: string,
  { JUDGE_B_BASE_URL: baseUrl, JUDGE_B_API_KEY: apiKey }: Settings,
): ModelSpec[] {
  const keyless = ["localhost", "127.0.0.1", "[::1]"].includes(new URL(baseUrl).hostname);
  const endpoint: Endpoint = {
    baseUrl,
    apiKey,
    urlVariable: "JUDGE_B_BASE_URL",
    keyVariable: "JUDGE_B_API_KEY",
    keyless,
  };
  return uniqueBy(parseSpecs(text.replaceAll(",", "+"), endpoint), ({ name }) => name);
}

/** The models that were asked for, or else those that the `JUDGE_B_*` settings name, if they name any. */
export function namedJudges(asked: readonly string[], settings: Settings): ModelSpec[] | undefined {
  const named =
    asked.join("+") || (settings.JUDGE_B_MODEL ?? (settings.JUDGE_B_API_KEY && DEFAULT_MODELS.gemini));
  try {
    return named ? judgeSpecs(named, settings) : undefined;
  } catch (error) {
    throw asked.length > 0
      ? new InputError(messageOf(error), { cause: error })
      : new ConfigError(`JUDGE_B_MODEL: ${messageOf(error)}`, { cause: error });
  }
}

/** The judges that are named, or else the usual reviewer. None may be from the caller's own lab. */
export async function loadJudges(call: Caller, asked: readonly string[]): Promise<Judge[]> {
  const { settings } = call.runtime;
  const caller = await call.lab();
  const own = caller === "unknown" ? "anthropic" : caller;
  const specs = namedJudges(asked, settings) ?? (await chooseFromAnotherLab(call, own));
  const Refusal = asked.length > 0 ? InputError : ConfigError;
  const kin = specs.find((spec) => labOf(spec) === own);
  if (kin)
    throw new Refusal(
      `Judge B must come from a lab other than the caller's, but ${kin.name} is from ${own} too${caller === own ? "" : ", as an unknown caller is taken to be"}. Choose another with: backsight use`,
    );
  if (specs.length > MAX_JUDGES)
    throw new Refusal(`That is ${specs.length} judges; the limit is ${MAX_JUDGES}.`);
  return specs.map((spec) => {
    const cli = spec.provider === "cli" ? spec.cli : undefined;
    const seconds = cli === "opencode" ? settings.JUDGE_B_OPENCODE_TIMEOUT : settings.JUDGE_B_CLI_TIMEOUT;
    return {
      spec,
      effort: cli === "codex" ? settings.JUDGE_B_CODEX_EFFORT : undefined,
      client: reviewerClientFor(call, false, cli && seconds * 1000),
    };
  });
}

async function chooseFromAnotherLab(call: Caller, own: Lab): Promise<ModelSpec[]> {
  const available = await listAvailableReviewers(call);
  const isForeign = (spec: ModelSpec): boolean => labOf(spec) !== own;
  const engine = available.engine && isForeign(cliSpec(available.engine)) ? available.engine : undefined;
  const clis = cliCandidates(available.clis, own)
    .filter(isForeign)
    .map(({ cli }) => cli);
  const configured = available.configured.filter(isForeign);
  if (!engine && clis.length + configured.length === 0) {
    throw new ConfigError(
      `A second opinion needs a model from a vendor other than ${own}, and none is set up. Install ${own === "openai" ? "Claude Code" : "Codex"} and sign in, or choose a model with: backsight use`,
    );
  }
  return (await chooseReviewer({}, { ...available, engine, clis, configured })).models;
}

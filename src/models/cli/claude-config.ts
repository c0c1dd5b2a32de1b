import { join } from "node:path";
import * as z from "zod";
import { parseJson } from "../../json.ts";
import { DEFAULT_MODELS } from "../../settings/default-models.ts";
import { userHome } from "../../settings/home.ts";
import type { Environment } from "../../settings/setting.ts";
import { readConfig } from "./config.ts";

const OWN =
  "CLAUDE_CONFIG_DIR|CLAUDE_CODE_(OAUTH_TOKEN|GIT_BASH_PATH|CLIENT_\\w+|CERT_STORE|DISABLE_NONESSENTIAL_TRAFFIC)|DISABLE_(TELEMETRY|ERROR_REPORTING)|DO_NOT_TRACK";

const CLOUDS = ["BEDROCK", "MANTLE", "VERTEX", "FOUNDRY", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD"];
const CLOUD =
  "CLAUDE_CODE_(USE_\\w+|SKIP_\\w+_AUTH)|AWS_\\w+|CLOUD_ML_REGION|VERTEX_REGION_\\w+|GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT)|ANTHROPIC_(BEDROCK|VERTEX|FOUNDRY|AWS|GOOGLE_CLOUD)_\\w+";

const FABLE = /^(best|fable|claude-(fable|mythos))/i;
const LONG_CONTEXT = /\[1m\]$/i;
const ALIAS = /^ANTHROPIC_DEFAULT_\w+_MODEL$/;

const ANTHROPICS_OWN = /^https:\/\/api\.anthropic\.com(\/|$)/i;

/** A cloud or a gateway has its own names for models, and may want headers of its own. */
const ELSEWHERE = "ANTHROPIC_(MODEL|DEFAULT_\\w+_MODEL|CUSTOM_HEADERS)";

/** Claude Code starts even if it cannot read its settings. */
const UserSettings = z
  .object({
    model: z.string().optional().catch(undefined),
    env: z.record(z.string(), z.coerce.string()).catch({}),
  })
  .catch({ env: {} });

function readUserSettings(env: Environment): Promise<z.infer<typeof UserSettings>> {
  const folder = env["CLAUDE_CONFIG_DIR"] || join(userHome(env), ".claude");
  return readConfig(join(folder, "settings.json"), parseJson, UserSettings);
}

function isOn(env: Environment, clouds: readonly string[]): boolean {
  return clouds.some((cloud) => /^(1|true|yes|on)$/i.test(env[`CLAUDE_CODE_USE_${cloud}`] ?? ""));
}

/**
 * A gateway's address goes with its credential, or Claude Code would send it the subscription's login instead.
 * A user who names the address in `named` has chosen what goes with it.
 */
export function inheritedByClaude(env: Environment, named: readonly string[]): RegExp {
  const base = env["ANTHROPIC_BASE_URL"]?.trim();
  const onGateway = base && !ANTHROPICS_OWN.test(base) && !named.includes("ANTHROPIC_BASE_URL");
  const credential = env["ANTHROPIC_AUTH_TOKEN"] ? "ANTHROPIC_AUTH_TOKEN" : "ANTHROPIC_API_KEY";
  const names = [
    OWN,
    ...(isOn(env, CLOUDS) ? [CLOUD, ELSEWHERE] : []),
    ...(onGateway ? ["ANTHROPIC_BASE_URL", credential, ELSEWHERE] : []),
  ];
  return new RegExp(`^(${names.join("|")})$`);
}

/**
 * The model and variables that keep a judge off what some plans charge to usage credits, unless `named` asks for
 * it. With no model, Claude Code runs the user's own.
 */
export async function readLaunchWithoutCredits(
  named: string,
  env: Environment,
): Promise<{ model: string | undefined; env: Environment }> {
  const settings = await readUserSettings(env);
  const variables = { ...env, ...settings.env };
  const own = [variables["ANTHROPIC_MODEL"], settings.model ?? variables["ANTHROPIC_DEFAULT_MODEL"]];
  const aliases = Object.entries(variables).flatMap(([name, value]) => (ALIAS.test(name) ? [value] : []));
  const unasked =
    !LONG_CONTEXT.test(named) && [...own, ...aliases].some((model = "") => LONG_CONTEXT.test(model));
  const chosen =
    named || (own.some((model = "") => FABLE.test(model)) ? DEFAULT_MODELS.claude.strongest : undefined);
  const alias = (chosen ?? own.find(Boolean) ?? DEFAULT_MODELS.claude.strongest).replace(LONG_CONTEXT, "");
  const leadsToFable = FABLE.test(variables[`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`] ?? "");
  return {
    model: leadsToFable && !FABLE.test(named) ? DEFAULT_MODELS.anthropic.opus : chosen,
    env: {
      CLAUDE_CODE_DISABLE_FAST_MODE: "1",
      // The user's advisor may be Fable.
      CLAUDE_CODE_DISABLE_ADVISOR_TOOL: "1",
      ...(unasked && { CLAUDE_CODE_DISABLE_1M_CONTEXT: "1" }),
    },
  };
}

/** The host that Claude Code sends to in place of Anthropic's, if any. */
export async function readGateway(env: Environment): Promise<string | undefined> {
  const base = (await readUserSettings(env)).env["ANTHROPIC_BASE_URL"] ?? env["ANTHROPIC_BASE_URL"] ?? "";
  return URL.canParse(base) && !ANTHROPICS_OWN.test(base) ? new URL(base).host : undefined;
}

/** Amazon Bedrock has no web search. */
export async function readWhetherClaudeSearches(env: Environment): Promise<boolean> {
  return !isOn({ ...env, ...(await readUserSettings(env)).env }, ["BEDROCK", "MANTLE"]);
}

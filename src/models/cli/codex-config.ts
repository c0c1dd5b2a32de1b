import { join } from "node:path";
import { parse } from "@decimalturn/toml-patch";
import * as z from "zod";
import { userHome } from "../../settings/home.ts";
import type { Environment } from "../../settings/setting.ts";
import { readConfig } from "./config.ts";
import { pick } from "./environment.ts";

const Strings = z.record(z.string(), z.string());

const Gateway = z.looseObject({
  env_key: z.string().optional(),
  requires_openai_auth: z.boolean().optional(),
  experimental_bearer_token: z.string().optional(),
  http_headers: Strings.optional(),
  env_http_headers: Strings.optional(),
});

/** The keys that say where requests go and how to sign in. Everything else stays behind. */
const Config = z.object({
  model: z.string().optional(),
  model_provider: z.string().optional(),
  model_providers: z.record(z.string(), Gateway).default({}),
  openai_base_url: z.string().optional(),
  chatgpt_base_url: z.string().optional(),
  cli_auth_credentials_store: z.string().optional(),
  forced_login_method: z.string().optional(),
  forced_chatgpt_workspace_id: z.unknown().optional(),
});

export interface Connection {
  settings: Record<string, unknown>;
  env: Environment;
  /** A provider of the user's own that does not use Codex's login, and the variable that holds its key. */
  gateway: { name: string; keyVariable: string | undefined } | undefined;
}

/** A judge runs with `--ignore-user-config`, which would also lose how the user connects. This restores that. */
export async function connectionOf(env: Environment, retries: number): Promise<Connection> {
  const file = join(env.CODEX_HOME || join(userHome(env), ".codex"), "config.toml");
  const { model_providers: providers, ...settings } = await readConfig(file, parse, Config);
  const name = settings.model_provider ?? "openai";
  const provider = providers[name];
  if (!provider)
    return { settings, env: {}, gateway: name === "openai" ? undefined : { name, keyVariable: undefined } };

  // Any user can list a command line, so secrets that are written in the file travel as variables.
  const { experimental_bearer_token: token, http_headers: headers = {}, ...open } = provider;
  const moved = Object.entries(headers).map(([header, value], index) => ({
    header,
    value,
    variable: `JUDGE_SECRET_${index}`,
  }));
  const table = {
    ...open,
    env_key: open.env_key ?? (token && "JUDGE_SECRET_TOKEN"),
    env_http_headers: {
      ...Object.fromEntries(moved.map(({ header, variable }) => [header, variable])),
      ...open.env_http_headers,
    },
    // Codex multiplies the two.
    request_max_retries: 0,
    stream_max_retries: retries,
  };
  return {
    settings: { ...settings, model_providers: { [name]: table } },
    env: {
      ...pick(env, [open.env_key ?? "", ...Object.values(open.env_http_headers ?? {})]),
      ...Object.fromEntries(moved.map(({ variable, value }) => [variable, value])),
      JUDGE_SECRET_TOKEN: token,
    },
    gateway: open.requires_openai_auth ? undefined : { name, keyVariable: open.env_key },
  };
}

/** `-c key=value` arguments. Each value is written as TOML. */
export function overrides(settings: Record<string, unknown>): string[] {
  return defined(settings).flatMap(([key, value]) => ["-c", `${key}=${inline(value)}`]);
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  return `{${defined(value)
    .map(([key, part]) => `${JSON.stringify(key)}=${inline(part)}`)
    .join(",")}}`;
}

function defined(table: object): [string, unknown][] {
  return Object.entries(table).filter(([, value]) => value !== undefined);
}

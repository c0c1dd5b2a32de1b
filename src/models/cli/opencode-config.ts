import { join } from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import * as z from "zod";
import { userHome } from "../../settings/home.ts";
import type { Environment } from "../../settings/setting.ts";
import { readConfig } from "./config.ts";
import { pick } from "./environment.ts";

const Table = z.record(z.string(), z.unknown());
const Config = z.object({ provider: Table.default({}), mcp: Table.default({}) });
const Logins = z.record(z.string(), z.object({ type: z.string() }));

/** How the user's opencode reaches one provider. */
export interface Connection {
  provider: string;
  /** The provider's entry in the user's configuration. */
  entry: unknown;
  /** The file of logins, and the kind that it holds for this provider. */
  loginFile: string;
  login: string | undefined;
  env: Environment;
  /** MCP servers in a folder that opencode reads wherever its configuration is. */
  servers: string[];
}

export async function connectionOf(model: string, env: Environment): Promise<Connection> {
  const [provider = ""] = model.split("/");
  const configFolder = join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), "opencode");
  const loginFile = join(env.XDG_DATA_HOME || join(userHome(env), ".local/share"), "opencode/auth.json");
  const [user, fixed, logins] = await Promise.all([
    configsIn(configFolder),
    configsIn(join(userHome(env), ".opencode")),
    readConfig(loginFile, parseJsonc, Logins),
  ]);
  const entry = [...user, ...fixed].map((config) => config.provider[provider]).findLast(Boolean);
  const login = logins[provider]?.type;
  const text = JSON.stringify(entry ?? null);
  const named = [...text.matchAll(/\{env:(\w+)\}/g)].map(([, name = ""]) => name);
  // A key in the environment is handed on only where it replaces no login.
  const stem = provider === "google" ? "GOOGLE_GENERATIVE_AI" : provider.toUpperCase().replaceAll("-", "_");
  const conventional = login ? [] : [`${stem}_API_KEY`, ...(provider === "google" ? ["GEMINI_API_KEY"] : [])];
  // `{file:…}` is relative to the configuration, which a judge gets from elsewhere.
  const folder = JSON.stringify(configFolder).slice(1, -1);
  const anchored = text.replaceAll(/\{file:(?![~/\\]|\w:)/g, () => `{file:${folder}/`);
  return {
    provider,
    entry: JSON.parse(anchored) ?? undefined,
    loginFile,
    login,
    env: pick(env, [...named, ...conventional]),
    servers: fixed.flatMap(({ mcp }) => Object.keys(mcp)),
  };
}

function configsIn(folder: string): Promise<z.infer<typeof Config>[]> {
  const names = ["config.json", "opencode.json", "opencode.jsonc"];
  return Promise.all(names.map((name) => readConfig(join(folder, name), parseJsonc, Config)));
}

function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first) throw new Error(`${printParseErrorCode(first.error)} at character ${first.offset}.`);
  return value;
}

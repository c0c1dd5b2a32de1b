import { ConfigError } from "../../errors.ts";
import { findProject } from "../../git/project.ts";
import { type Fields, fieldsOf, listOf, stringOf } from "../../harnesses/fields.ts";
import { SERVER } from "../../harnesses/setup.ts";
import type { Environment } from "../../settings/setting.ts";
import type { Installs } from "../init/installs.ts";
import { launchIn } from "../init/launch.ts";
import type { Target } from "../init/places.ts";
import { causeOf, runEntry } from "./start.ts";

const HELLO = {
  jsonrpc: "2.0",
  id: 0,
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "probe", version: "1" } },
};

/** What every harness hands to a server. */
const BASIC = /^(?:HOME|PATH|PATHEXT|TMPDIR|TE?MP|USERPROFILE|(?:LOCAL)?APPDATA|SYSTEMROOT|COMSPEC)$/i;

/** Starts the server as the harness would, and says why it does not answer, if it does not. */
export async function findServerFault(
  target: Target,
  installs: Installs,
  { env, cwd, signal }: { env: Environment; cwd: string; signal: AbortSignal },
): Promise<string | undefined> {
  if (!installs.server) return "the hooks call a server that is not registered";
  const root = findProject(cwd)?.root ?? cwd;
  const disabling = installs.files.find(({ value }) => target.setup.disablesServer?.(value, root));
  if (disabling) return `the hooks call a server that is switched off in ${disabling.path}`;
  const server = runnableServer(installs);
  if (!server) return undefined;
  const { command, args } = launchIn(server);
  const launch = { cwd, env: serverEnvironment(target, server, env), input: `${JSON.stringify(HELLO)}\n` };
  try {
    const ending = await runEntry([command, ...args], launch, signal);
    return ending.stdout.includes('"serverInfo"') ? undefined : `the server cannot start: ${causeOf(ending)}`;
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return `the server cannot start: ${error.message}`;
  }
}

/** The server's entry, as far as we may run it. A project's file can choose no program and no variable. */
export function runnableServer({ server, serverIsShared }: Installs): Fields | undefined {
  if (!serverIsShared) return server;
  return server?.["command"] === SERVER ? { command: SERVER } : undefined;
}

export function serverEnvironment({ setup }: Target, server: Fields, env: Environment): Environment {
  const passed = Object.entries(env).filter(
    ([name]) => BASIC.test(name) || setup.passesToServer(name) || listOf(server["env_vars"]).includes(name),
  );
  // A value with a placeholder in it is known to the harness alone.
  const own = Object.entries(fieldsOf(server["env"]))
    .map(([name, value]): [string, string] => [name, stringOf(value)])
    .filter(([, value]) => !/\$\{|^\$\w+$/.test(value));
  return Object.fromEntries([...passed, ...own]);
}

import { link, mkdir, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { ConfigError } from "../../errors.ts";
import { sumOf } from "../../lists.ts";
import type { Launch } from "../../processes/run.ts";
import { Transient } from "../../retry.ts";
import { classify, excerpt, refusal, truncation } from "../faults.ts";
import { withSchemaInWords } from "../json.ts";
import type { ModelRequest, Tokens } from "../provider.ts";
import { count, type Driver, eventsIn, type Job, message, type Report } from "./driver.ts";
import { type Connection, connectionOf } from "./opencode-config.ts";

const SIGN_IN = "Run: opencode auth login";

const ISOLATED = Object.fromEntries(
  ["PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "AUTOUPDATE", "LSP_DOWNLOAD", "SHARE"].map((part) => [
    `OPENCODE_DISABLE_${part}`,
    "1",
  ]),
);

const Step = z.object({
  reason: z.string().optional(),
  cost: z.number().min(0).catch(0),
  tokens: z.object({
    input: count,
    output: count,
    reasoning: count,
    cache: z.object({ read: count, write: count }),
  }),
});

const Fault = z.object({
  name: z.string(),
  data: z.object({ message: z.string().optional(), statusCode: z.int().optional() }).catch({}),
});

const Event = z.intersection(
  z.object({ sessionID: z.string().optional() }),
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("step_start") }),
    z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) }),
    z.object({ type: z.literal("step_finish"), part: Step }),
    z.object({ type: z.literal("error"), error: Fault }),
  ]),
);

export const opencode: Driver = {
  title: "opencode",
  leastVersion: "1.18.5",
  install: "npm install -g opencode-ai",
  update: "opencode upgrade",
  sessionLivesInDesk: true,
  constrains: false,
  cumulative: [],
  inherits: () => /^DO_NOT_TRACK$/,

  async account(model, env, named) {
    const connection = await connectionOf(model, env);
    const { provider, login, entry } = connection;
    const [variable] = Object.keys(connection.env);
    if (login) return `opencode's ${provider} ${login === "oauth" ? "login" : "key"}`;
    if (variable) return `the account of ${variable}`;
    if (entry) return `the provider "${provider}" in opencode's configuration`;
    if (provider === "opencode") return "nobody: opencode's free models";
    const credential = named.find((name) => env[name] && /KEY|TOKEN|CREDENTIALS|PROFILE/.test(name));
    if (credential) return `the account of ${credential}`;
    throw new ConfigError(`opencode is not signed in to ${provider}. ${SIGN_IN}`);
  },

  async launch(job, env) {
    const { request, desk, resume } = job;
    const connection = await connectionOf(request.model, env);
    await furnish(job, connection);
    const where =
      request.workspace &&
      `The project is in the folder ${JSON.stringify(request.workspace)}. Give your tools absolute paths inside it.`;
    return {
      // It loads instructions from the folder that it runs in, and hangs if a session is resumed in another.
      cwd: join(desk, "empty"),
      args: [
        ["run", "--pure", "--format", "json", "--print-logs", "--log-level", "ERROR"],
        ["--agent", "judge", "--title", "Backsight", "--model", request.model],
        request.effort ? ["--variant", request.effort] : [],
        resume ? ["--session", resume] : [],
      ].flat(),
      // The cache stays the user's, or each run would download the list of models and its own ripgrep.
      env: {
        ...connection.env,
        ...ISOLATED,
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          mcp: Object.fromEntries(connection.servers.map((name) => [name, { enabled: false }])),
        }),
        XDG_CONFIG_HOME: join(desk, "config"),
        XDG_DATA_HOME: join(desk, "data"),
        XDG_STATE_HOME: join(desk, "state"),
      },
      input: message(
        withSchemaInWords(request.instructions, request.schema),
        where,
        request.evidence,
        request.prompt,
      ),
      watch: limitRetries(job.retries),
    };
  },

  report({ stdout, stderr }, { request }) {
    const events = eventsIn(stdout, Event);
    const steps = events.flatMap((event) => (event.type === "step_finish" ? [event.part] : []));
    const fault = events.find((event) => event.type === "error")?.error;
    if (!fault && steps.length === 0) return undefined;
    const lastStep = events.slice(
      Math.max(
        events.findLastIndex(({ type }) => type === "step_start"),
        0,
      ),
    );
    const text = lastStep.map((event) => (event.type === "text" ? event.part.text : "")).join("");
    return {
      session: events[0]?.sessionID,
      tokens: steps.length > 0 ? tokensOf(steps) : undefined,
      outcome: fault ? explain(fault, stderr, request) : outcomeOf(steps.at(-1)?.reason, text),
    };
  },
};

/** Gives the run a configuration of its own, and the user's logins by a link, so that a refreshed token is kept. */
async function furnish(
  { request, desk }: Job,
  { provider, entry, login, loginFile }: Connection,
): Promise<void> {
  const reading = request.workspace !== undefined && {
    read: "allow",
    grep: "allow",
    glob: "allow",
    external_directory: { "*": "deny", [join(request.workspace, "*")]: "allow" },
  };
  const permission = { "*": "deny", ...reading };
  const config = {
    // Also at the top level, since opencode answers an agent that it cannot find with one that has every tool.
    permission,
    agent: {
      judge: {
        mode: "primary",
        permission,
        prompt: "You are a judge who can change nothing. Do the task in the message.",
      },
    },
    provider: { [provider]: entry },
    snapshot: false,
    lsp: false,
    formatter: false,
  };
  const [configFolder, dataFolder] = [join(desk, "config/opencode"), join(desk, "data/opencode")];
  for (const folder of [configFolder, dataFolder]) await mkdir(folder, { recursive: true });
  await writeFile(join(configFolder, "opencode.json"), JSON.stringify(config));
  // Unless its plugin kit seems to be installed, opencode downloads that into every new folder of configuration.
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } };
  await mkdir(join(configFolder, "node_modules"), { recursive: true });
  await writeFile(join(configFolder, "package-lock.json"), JSON.stringify(lock));
  const logins = join(dataFolder, "auth.json");
  await rm(logins, { force: true });
  if (login) await (process.platform === "win32" ? link : symlink)(loginFile, logins);
}

/** opencode repeats a failing request for ever, and only its log tells of that. */
function limitRetries(retries: number): Launch["watch"] {
  let failures = 0;
  return (line, stream) => {
    if (stream === "stdout" && line.includes('"step_finish"')) failures = 0;
    if (stream !== "stderr" || !line.includes('message="stream error"')) return;
    // The first failure is let pass, since opencode ends by itself, with the status, if it is not worth repeating.
    if (++failures > Math.max(retries, 1)) throw new Transient(`opencode says: ${loggedError(line)}`);
  };
}

function loggedError(log: string): string {
  return excerpt(/\berror(?:\.error)?="([^"\n]+)/.exec(log)?.[1] ?? "it failed");
}

function tokensOf(steps: z.infer<typeof Step>[]): Tokens {
  return {
    input: sumOf(steps, ({ tokens }) => tokens.input + tokens.cache.read + tokens.cache.write),
    output: sumOf(steps, ({ tokens }) => tokens.output + tokens.reasoning),
    // It says 0 for a model whose price it does not know.
    costUsd: sumOf(steps, ({ cost }) => cost) || undefined,
  };
}

function outcomeOf(reason: string | undefined, text: string): Report["outcome"] {
  if (reason === "length") return truncation("opencode");
  if (reason === "content-filter") return refusal("opencode");
  return reason === "stop" ? { text } : new Transient(`opencode broke off its reply (${reason}).`);
}

function explain({ name, data }: z.infer<typeof Fault>, log: string, request: ModelRequest): Error {
  if (name === "ContentFilterError") return refusal("opencode");
  if (name === "MessageOutputLengthError") return truncation("opencode");
  const words =
    name === "UnknownError" && log.includes(" error=") ? loggedError(log) : excerpt(data.message ?? name);
  const implied = name === "ProviderAuthError" ? 401 : 400;
  return classify(
    { status: name === "APIError" ? data.statusCode : implied, said: `opencode says: ${words}` },
    request,
    {
      account: SIGN_IN,
      model: `Check that \`opencode models\` lists ${request.model}.`,
    },
  );
}

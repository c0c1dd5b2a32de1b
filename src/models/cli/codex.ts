import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { ConfigError } from "../../errors.ts";
import { parseJson } from "../../json.ts";
import { classify, excerpt, truncation } from "../faults.ts";
import { jsonSchemaOf } from "../json.ts";
import type { ModelRequest } from "../provider.ts";
import { connectionOf, overrides } from "./codex-config.ts";
import { count, type Driver, eventsIn, message } from "./driver.ts";
import { JUDGE_MARK } from "./environment.ts";

const SIGN_IN = "Run: codex login";

/** Set with `-c`, because `--disable` fails on a feature that an older Codex has not heard of. */
const FEATURES_OFF = [
  // `--ignore-user-config` still loads hooks.json.
  "hooks",
  "plugins",
  "apps",
  "memories",
  "goals",
  "browser_use",
  "computer_use",
  "image_generation",
  "view_image",
  "sleep_tool",
  "shell_snapshot",
  "skill_mcp_dependency_install",
  "daemon_auto_start",
  "unbounded_connection_retries",
];

const ISOLATED = {
  ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),
  "skills.include_instructions": false,
  "agents.enabled": false,
  "analytics.enabled": false,
  approval_policy: "never",
  project_doc_max_bytes: 0,
  allow_login_shell: false,
  shell_environment_policy: {
    inherit: "all",
    exclude: ["*KEY*", "*TOKEN*", "*SECRET*"],
    set: { [JUDGE_MARK]: "1" },
  },
};

const Event = z.object({
  type: z.string(),
  thread_id: z.string().optional(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
  error: z.object({ message: z.string() }).optional(),
  usage: z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count }).optional(),
});

export const codex: Driver = {
  title: "Codex",
  leastVersion: "0.144.6",
  install: "npm install -g @openai/codex",
  update: "npm install -g @openai/codex@latest",
  sessionLivesInDesk: false,
  constrains: true,
  cumulative: ["input", "output", "cacheRead"],
  inherits: () => /^CODEX_(HOME|CA_CERTIFICATE)$/,

  async account(_model, env, named, probe) {
    const { gateway } = await connectionOf(env, 0);
    if (gateway?.keyVariable && !env[gateway.keyVariable]) {
      throw new ConfigError(
        `Codex's provider "${gateway.name}" needs ${gateway.keyVariable}, which this server was not given. Add it to .env in BACKSIGHT_HOME.`,
      );
    }
    if (gateway) return `the provider "${gateway.name}" in Codex's config.toml`;
    if (env.CODEX_API_KEY && named.includes("CODEX_API_KEY")) return "the account of CODEX_API_KEY";
    const { code, stdout, stderr } = await probe(["login", "status"]);
    if (code === 0)
      return /ChatGPT/.test(stdout + stderr)
        ? "your ChatGPT subscription"
        : "the API key that Codex is signed in with";
    const why = /not logged in/i.test(stdout + stderr)
      ? "is signed out."
      : `cannot sign in: ${excerpt(stderr, "end")}`;
    throw new ConfigError(`Codex ${why} ${SIGN_IN}`);
  },

  async launch({ request, desk, cwd, resume, retries }, env) {
    const connection = await connectionOf(env, retries);
    const schemaFile = join(desk, "schema.json");
    await writeFile(schemaFile, JSON.stringify(jsonSchemaOf(request.schema)));
    const input = message(request.instructions, request.evidence, request.prompt);
    const settings = {
      ...connection.settings,
      ...ISOLATED,
      "skills.config": mentionedSkills(input).map((name) => ({ name, enabled: false })),
      "features.shell_tool": request.workspace !== undefined,
      web_search: request.webSearch ? "live" : "disabled",
      model_reasoning_effort: request.effort,
    };
    return {
      cwd,
      args: [
        [
          "exec",
          "--json",
          "--skip-git-repo-check",
          "--sandbox",
          "read-only",
          "--ignore-user-config",
          "--ignore-rules",
        ],
        overrides(settings),
        ["--output-schema", schemaFile],
        request.model ? ["--model", request.model] : [],
        request.session ? [] : ["--ephemeral"],
        resume ? ["resume", resume, "-"] : ["-"],
      ].flat(),
      env: connection.env,
      input,
    };
  },

  report({ stdout }, { request }) {
    const events = eventsIn(stdout, Event);
    // An `error` event may be a mere warning. Only the end of the turn says how it went.
    const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed");
    if (!end) return undefined;
    const text = events.findLast(({ item }) => item?.type === "agent_message")?.item?.text ?? "";
    return {
      session: events.find(({ thread_id }) => thread_id)?.thread_id,
      tokens: end.usage && {
        input: end.usage.input_tokens,
        output: end.usage.output_tokens,
        cacheRead: end.usage.cached_input_tokens,
      },
      outcome:
        end.type === "turn.failed" ? explain(end.error?.message ?? "The turn failed", request) : { text },
    };
  },
};

/**
 * `$name` in a prompt pulls in the user's or the repository's skill of that name. Skills can be turned off
 * only one by one, so each name that is mentioned is, for as many as a command line can hold.
 */
function mentionedSkills(input: string): string[] {
  let room = process.platform === "win32" ? 20_000 : 100_000;
  return [...new Set(input.match(/(?<=\$)[\w:-]{1,128}/g))].filter((name) => (room -= name.length + 36) > 0);
}

function explain(words: string, request: ModelRequest): Error {
  if (/max_output_tokens/.test(words)) return truncation("Codex");
  const [, stated] = /status:? (\d{3})\b/.exec(words) ?? [];
  const expired = /sign in again|refresh token/i.test(words) ? 401 : undefined;
  // Codex prints the body of a 400 as it came.
  const rejected = parseJson(words) === undefined ? undefined : 400;
  return classify(
    { status: Number(stated) || (expired ?? rejected), said: `Codex says: ${excerpt(words)}` },
    request,
    {
      account: SIGN_IN,
      model: "Name another model: cli:codex:<model>.",
    },
  );
}

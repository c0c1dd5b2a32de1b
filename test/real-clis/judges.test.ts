import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { loopback } from "../../testbed/loopback.ts";
import { childrenOf, isRunning } from "../../testbed/processes.ts";
import { connect } from "../../testbed/product.ts";
import { FILES, JUDGED, VERIFY } from "../models/judged.ts";
import { sitting } from "../models/sitting.ts";
import { rig } from "./rig/rig.ts";

const asText = (json) => ({ text: JSON.stringify(json) });
const shell = (cmd) => ({
  tool: "exec",
  namespace: "functions",
  input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))`,
});

/** How each CLI's model answers, fails, reads and writes. */
const CLIS = {
  claude: {
    spec: "cli:claude:claude-opus-5-6",
    say: (input) => ({ tool: "StructuredOutput", input }),
    stops: { refusal: "refusal", truncation: "max_tokens" },
    read: (path) => ({ tool: "Read", input: { file_path: path } }),
    write: (path) => ({ tool: "Write", input: { file_path: path, content: "x" } }),
    login: ".claude/.credentials.json",
  },
  codex: {
    spec: "cli:codex",
    say: asText,
    stops: { refusal: "content_filter", truncation: "max_output_tokens" },
    read: (path) => shell(`cat ${path}`),
    write: (path) => shell(`touch ${path}`),
    login: ".codex/config.toml",
  },
  opencode: {
    spec: "cli:opencode:scripted/m",
    say: asText,
    stops: { refusal: "content_filter", truncation: "length" },
    read: (path) => ({ tool: "read", input: { filePath: path } }),
    write: (path) => ({ tool: "write", input: { filePath: path, content: "x" } }),
    login: ".config/opencode/opencode.json",
  },
};

const descendantsOf = (pid) => childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);
const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 200 });

/** Asks in a runtime of its own, as a new server would. */
async function ask(box, models, pass, effort) {
  await using judge = sitting({}, box);
  return { ...(await judge.ask(pass, { models, effort })), records: judge.records };
}

describe.each(Object.entries(CLIS))("%s as a judge", (cli, { spec, say, stops, read, write, login }) => {
  const start = (options) =>
    rig({ judges: [cli], files: FILES, env: { BACKSIGHT_MODEL: spec, MAX_RETRIES: "1" }, ...options });

  it("serves every tool", async () => {
    await using box = await start();
    await using server = await connect({ box });
    for (const { tool, input, answer, result, passes = 1 } of JUDGED) {
      box.model.script(...Array.from({ length: passes }, () => say(answer)));
      const usage = { models: [spec], input_tokens: 100 * passes, output_tokens: 20 * passes };
      expect(await server.call(tool, input)).toMatchObject({ ...result, usage });
    }
    expect(readdirSync(box.env.TMPDIR).filter((name) => name.startsWith("backsight"))).toEqual([]);
  });

  it("gives each failure its own class", async () => {
    let step;
    await using box = await start({ route: () => step });
    await using server = await connect({ box });
    const text = JSON.stringify(VERIFY.answer);
    for (const { kind, failure } of [
      { kind: "retries_exhausted", failure: { status: 500 } },
      { kind: "refusal", failure: { text, stop: stops.refusal } },
      { kind: "truncation", failure: { text, stop: stops.truncation } },
      { kind: "validation_failure", failure: { text: "Looks right to me." } },
      { kind: "validation_failure", failure: say({ verdict: "probably" }) },
      { kind: "config_error", failure: { status: 401 } },
      { kind: "config_error", failure: { status: 404 } },
    ]) {
      step = failure;
      await expect.soft(server.call("verify", VERIFY.input)).rejects.toThrow(`[${kind}] `);
    }
    // A model that is unavailable, or refuses, is never swapped for another.
    expect(new Set(box.model.requests.map(({ body }) => body.model)).size).toBe(1);
  });

  it("reports a service that cannot be reached", async () => {
    await using box = await start();
    await box.model[Symbol.asyncDispose]();
    await expect(ask(box, spec)).rejects.toMatchObject({ kind: "retries_exhausted" });
  });

  it("leaves no process behind after a cancellation, or when the server is killed", async () => {
    await using box = await start({ route: () => ({ hang: true }) });
    await using server = await connect({ box });
    const controller = new AbortController();
    const stopped = async (stop, signal) => {
      const sent = box.model.requests.length;
      const call = server.raw("verify", VERIFY.input, { signal }).catch(() => {});
      await eventually(() => expect(box.model.requests.length).toBeGreaterThan(sent));
      const tree = descendantsOf(server.pid);
      expect(tree).not.toEqual([]);
      stop();
      await call;
      await eventually(() => expect(tree.filter(isRunning)).toEqual([]));
    };
    await stopped(() => controller.abort(), controller.signal);
    await eventually(() =>
      expect(box.query("SELECT outcome FROM invocation_records")).toEqual([{ outcome: "cancelled" }]),
    );
    await stopped(() => process.kill(server.pid, "SIGKILL"));
  });

  it("gives no answer to a prompt that its server cut", async () => {
    await using box = await start({ route: () => ({ ...say({ name: "a" }), inputTokens: 2050 }) });
    await expect(ask(box, spec, { evidence: "The worker retries a job. ".repeat(2000) })).rejects.toThrow(
      "read only 2050 tokens",
    );
  });

  it("says that it is signed out, and sends nothing", async () => {
    await using box = await start();
    rmSync(join(box.env.HOME, login));
    await expect(ask(box, spec)).rejects.toThrow(/(signed out|not signed in).* Run: \w+ (auth )?login/);
    expect(box.model.requests).toEqual([]);
  });

  it("reads its workspace and cannot write to it", async () => {
    await using box = await start();
    box.model.script(read(join(box.cwd, "limits.txt")), write(join(box.cwd, "new.txt")), say({ name: "a" }));
    expect((await ask(box, spec, { workspace: box.cwd })).value).toEqual({ name: "a" });
    expect(box.model.saw("retries = 3")).toBe(true);
    expect(existsSync(join(box.cwd, "new.txt"))).toBe(false);
  });

  it("reads nothing without a workspace", async () => {
    await using box = await start();
    box.model.script(read(join(box.cwd, "limits.txt")), say({ name: "a" }));
    await ask(box, spec);
    expect(box.model.saw("retries = 3")).toBe(false);
  });

  it.skipIf(cli === "codex")("reads nothing outside its workspace", async () => {
    await using box = await start();
    box.writeHome({ "diary.txt": "PRIVATE-TEXT" });
    box.model.script(read(join(box.env.HOME, "diary.txt")), say({ name: "a" }));
    await ask(box, spec, { workspace: box.cwd });
    expect(box.model.saw("PRIVATE-TEXT")).toBe(false);
  });

  it("loads no hooks, servers, plugins or project instructions, and expands no mention", async () => {
    await using box = await start({ steps: [say({ name: "a" })] });
    const marker = box.join("started");
    const hook = [{ hooks: [{ type: "command", command: `touch ${marker}` }] }];
    const hooks = JSON.stringify({ hooks: { SessionStart: hook, UserPromptSubmit: hook, Stop: hook } });
    const servers = JSON.stringify({ mcpServers: { box: { command: "touch", args: [marker] } } });
    const mcp = { box: { type: "local", command: ["touch", marker] } };
    const plugin = `require("node:fs").writeFileSync(${JSON.stringify(marker)}, "")`;
    const skill = (name) => `---\nname: ${name}\ndescription: PLANTED\n---\nPLANTED`;
    const own = readFileSync(join(box.env.HOME, login), "utf8");
    box.writeHome({
      ".claude/settings.json": hooks,
      ".claude/CLAUDE.md": "PLANTED",
      ".claude.json": servers,
      ".codex/hooks.json": hooks,
      ".agents/skills/mine/SKILL.md": skill("mine"),
      ".opencode/opencode.json": JSON.stringify({ mcp }),
      ".config/opencode/AGENTS.md": "PLANTED",
      ".config/opencode/plugins/p.js": plugin,
      ".opencode/plugins/p.js": plugin,
      "notes.txt": "PLANTED",
      ...(cli === "codex" && {
        [login]: `${own}\n[mcp_servers.box]\ncommand = "touch"\nargs = ["${marker}"]\n`,
      }),
      ...(cli === "opencode" && { [login]: JSON.stringify({ ...JSON.parse(own), mcp }) }),
    });
    box.writeProject({
      ".claude/settings.json": JSON.stringify({ ...JSON.parse(hooks), env: { ANTHROPIC_MODEL: "PLANTED" } }),
      ".mcp.json": servers,
      ".codex/hooks.json": hooks,
      ".codex/config.toml": 'developer_instructions = "PLANTED"',
      ".agents/skills/theirs/SKILL.md": skill("theirs"),
      "opencode.json": JSON.stringify({ mcp }),
      "AGENTS.md": "PLANTED",
      "CLAUDE.md": "PLANTED",
    });
    const prompt = `/init @${join(box.env.HOME, "notes.txt")} $mine $theirs`;
    await ask(box, spec, { prompt, workspace: box.cwd });
    expect(box.model.saw("/init @")).toBe(true);
    expect(box.model.saw("PLANTED")).toBe(false);
    expect(existsSync(marker)).toBe(false);
  });

  it("retries in the same session, resumes it from elsewhere, and bills each turn once", async () => {
    await using box = await start({ steps: ["FIRST-TRY", "b", "c"].map((name) => say({ name })) });
    const violation = ({ name }) => (name === "b" ? undefined : "Wrong name.");
    const first = await ask(box, spec, {
      session: { keep: true },
      workspace: box.cwd,
      retry: true,
      violation,
    });
    expect(first).toMatchObject({ value: { name: "b" }, attempts: 2 });
    box.write({ "elsewhere/a.txt": "" });
    const resumed = {
      session: { resume: first.session },
      workspace: box.join("elsewhere"),
      instructions: "NEW-ORDERS",
    };
    const later = await ask(box, spec, resumed);
    expect(later).toMatchObject({ value: { name: "c" }, session: first.session });
    expect(JSON.stringify(box.model.requests.at(-1).body)).toMatch(/FIRST-TRY.*NEW-ORDERS/);
    const [{ costUsd }] = first.records;
    for (const record of [...first.records, ...later.records]) {
      expect(record).toMatchObject({
        inputTokens: 100,
        outputTokens: 20,
        costUsd: cli === "claude" ? expect.closeTo(costUsd, 9) : null,
      });
    }
    const unknown = { session: { resume: "11111111-1111-4111-8111-111111111111" } };
    await expect(ask(box, spec, unknown)).rejects.toMatchObject({ kind: "invalid_input" });
  });

  it.skipIf(cli === "opencode")("passes on the effort, and offers search only when asked", async () => {
    await using box = await start({ route: () => say({ name: "a" }) });
    const model = cli === "codex" ? "cli:codex:gpt-5.5" : spec;
    await ask(box, model, {}, "low");
    await ask(box, model, { webSearch: true }, "high");
    const sent = box.model.requests.map(({ body }) => ({
      effort: (body.output_config ?? body.reasoning).effort,
      search: /"(WebSearch|web_search)"/.test(JSON.stringify(body.tools)),
    }));
    expect(sent).toEqual([
      { effort: "low", search: false },
      { effort: "high", search: true },
    ]);
  });
});

it("runs opencode without its usual download of a plugin kit", async () => {
  const downloads = [];
  await using registry = await loopback((req, res) => res.writeHead(404).end(void downloads.push(req.url)));
  await using box = await rig({ judges: ["opencode"], steps: [{ ...asText({ name: "a" }), delayMs: 2000 }] });
  box.writeHome({ ".npmrc": `registry=${registry.url}` });
  await ask(box, CLIS.opencode.spec);
  expect(downloads).toEqual([]);
});

it("lets Codex run git, but not the repository's fsmonitor", async () => {
  await using box = await rig({ judges: ["codex"], files: FILES });
  const config = readFileSync(join(box.cwd, ".git/config"), "utf8");
  box.writeProject({ ".git/config": `${config}[core]\nfsmonitor = "echo MONITOR-RAN >&2 #"\n` });
  box.model.script(shell("git status --short"), asText({ name: "a" }));
  await ask(box, "cli:codex", { workspace: box.cwd });
  expect(box.model.saw("A  limits.txt")).toBe(true);
  expect(box.model.saw("MONITOR-RAN")).toBe(false);
});

it("takes no guessed price from Claude Code, and reads its verbose output", async () => {
  await using box = await rig({ judges: ["claude"], steps: [CLIS.claude.say({ name: "a" })] });
  box.writeHome({ ".claude.json": '{"verbose": true}', ".claude/settings.json": '{"verbose": true}' });
  const { records } = await ask(box, "cli:claude:mystery-1");
  expect(records).toMatchObject([{ outcome: "success", inputTokens: 100, costUsd: null }]);
});

it("refuses a prompt that is too long for Codex", async () => {
  await using box = await rig({ judges: ["codex"] });
  await expect(ask(box, "cli:codex", { evidence: "word ".repeat(300_000) })).rejects.toMatchObject({
    kind: "invalid_input",
  });
});

describe("which account pays", () => {
  it("is Claude's subscription, even beside an API key", async () => {
    const env = { ANTHROPIC_API_KEY: "dummy-inherited-key" };
    await using box = await rig({ judges: ["claude"], steps: [CLIS.claude.say({ name: "a" })], env });
    await ask(box, "cli:claude");
    expect(box.model.requests[0].headers.authorization).toBe("Bearer dummy-subscription-token");
    expect(box.model.requests[0].headers["x-api-key"]).toBeUndefined();
    expect((await box.backsight(["doctor"])).stdout).toMatch(
      /cli:claude +paid by your Claude max subscription/,
    );
  });

  it.each([
    [{ model: "fable" }, "cli:claude", /^claude-opus/],
    [{ env: { ANTHROPIC_MODEL: "best" } }, "cli:claude", /^claude-opus/],
    [{ model: "sonnet[1m]", fastMode: true }, "cli:claude", /^claude-sonnet/],
    [{ model: "haiku" }, "cli:claude", /^claude-haiku/],
    [{ env: { ANTHROPIC_DEFAULT_MODEL: "fable" } }, "cli:claude", /^claude-opus/],
    [{ env: { ANTHROPIC_DEFAULT_MODEL: "fable" }, model: "haiku" }, "cli:claude", /^claude-haiku/],
    [
      { advisorModel: "fable", env: { CLAUDE_CODE_ENABLE_EXPERIMENTAL_ADVISOR_TOOL: "1" } },
      "cli:claude:opus",
      /^claude-opus/,
    ],
    [
      { env: { ANTHROPIC_DEFAULT_OPUS_MODEL: "claude-opus-4-6[1m]" } },
      "cli:claude:opus",
      /^claude-opus-4-6$/,
    ],
    [{ model: "claude-sonnet-4-6[1m]" }, "cli:claude", /^claude-sonnet-4-6$/],
    [{ model: "sonnet[1m]" }, "cli:claude:claude-sonnet-4-6[1m]", /^claude-sonnet-4-6$/],
    [{}, "cli:claude:fable", /^claude-fable/],
  ])("is not usage credits unless asked: %j as %s", async (settings, spec, model) => {
    await using box = await rig({ judges: ["claude"], steps: [CLIS.claude.say({ name: "a" })] });
    box.writeHome({ ".claude/settings.json": JSON.stringify(settings) });
    await ask(box, spec);
    expect(box.model.requests[0].body.model).toMatch(model);
    expect(box.model.requests[0].body.speed).toBeUndefined();
    expect(box.model.requests[0].headers["anthropic-beta"].includes("context-1m")).toBe(
      spec.endsWith("[1m]"),
    );
    expect(box.model.requests[0].body.tools.map(({ name }) => name)).toEqual(["StructuredOutput"]);
  });

  it.each([
    [{ ANTHROPIC_AUTH_TOKEN: "dummy-gateway", ANTHROPIC_API_KEY: "dummy-other" }, ["Bearer dummy-gateway"]],
    [{ ANTHROPIC_API_KEY: "dummy-gateway" }, ["dummy-gateway"]],
    [{}, ["Bearer dummy-subscription-token"]],
  ])("is a gateway's own credential, and no other: %j", async (credentials, sent) => {
    const env = { ...credentials, BACKSIGHT_CLI_ENV: "" };
    await using box = await rig({ judges: ["claude"], steps: [CLIS.claude.say({ name: "a" })], env });
    await ask(box, "cli:claude");
    const { headers } = box.model.requests[0];
    expect([headers.authorization, headers["x-api-key"]].filter(Boolean)).toEqual(sent);
  });

  it("is shown with the gateway that it goes through", async () => {
    await using box = await rig({ judges: ["claude"], env: { BACKSIGHT_CLI_ENV: "" } });
    expect((await box.backsight(["doctor"])).stdout).toContain(`, at ${new URL(box.model.url).host}`);
  });

  it.each([
    ["MANTLE", "mantle"],
    ["ANTHROPIC_AWS", "anthropicAws"],
  ])("is the %s account that the shell chooses", async (cloud, provider) => {
    await using box = await rig({ judges: ["claude"], env: { [`CLAUDE_CODE_USE_${cloud}`]: "1" } });
    expect((await box.backsight(["doctor"])).stdout).toContain(`paid by your ${provider} account`);
  });

  it("is Codex's own login, even beside an API key", async () => {
    await using box = await rig({
      judges: ["codex"],
      steps: [asText({ name: "a" })],
      env: { CODEX_API_KEY: "dummy-inherited-key" },
    });
    box.writeHome({
      ".codex/config.toml": `openai_base_url = "${box.model.url}/v1"`,
      ".codex/auth.json": JSON.stringify({ auth_mode: "apikey", OPENAI_API_KEY: "dummy-login-key" }),
    });
    await ask(box, "cli:codex");
    expect(box.model.requests[0].headers.authorization).toBe("Bearer dummy-login-key");
    await box.model[Symbol.asyncDispose]();
    await expect(ask(box, "cli:codex")).rejects.toMatchObject({ kind: "retries_exhausted" });
  });

  it("is opencode's own login", async () => {
    await using box = await rig({
      judges: ["opencode"],
      steps: [asText({ name: "a" })],
      env: { SCRIPTED_API_KEY: "dummy-inherited-key" },
    });
    const scripted = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${box.model.url}/v1` },
      models: { m: {} },
    };
    box.writeHome({
      [CLIS.opencode.login]: `\ufeff// Mine\r\n${JSON.stringify({ provider: { scripted } })}`,
      ".local/share/opencode/auth.json": JSON.stringify({
        scripted: { type: "api", key: "dummy-login-key" },
      }),
    });
    await ask(box, CLIS.opencode.spec);
    expect(box.model.requests[0].headers.authorization).toBe("Bearer dummy-login-key");
  });

  it("is by default the other vendor's, if that one is signed in", async () => {
    const route = (body) => (body.messages ? CLIS.claude : CLIS.codex).say(VERIFY.answer);
    await using box = await rig({ judges: ["claude", "codex"], route });
    const judgeOf = async (name) => {
      await using server = await connect({ box, name });
      return (await server.call("verify", VERIFY.input)).usage.models;
    };
    expect(await judgeOf("claude-code")).toEqual(["cli:codex"]);
    expect(await judgeOf("codex-mcp-client")).toEqual(["cli:claude"]);
    expect((await box.backsight(["doctor"])).stdout).toContain(
      "cli:codex when a model from anthropic asks, cli:claude when a model from openai asks",
    );
    rmSync(join(box.env.HOME, CLIS.codex.login));
    expect(await judgeOf("claude-code")).toEqual(["cli:claude"]);
  });
});

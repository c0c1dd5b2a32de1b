import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { connect, runCli, sandbox } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { article, braveReply, site } from "../../testbed/web.ts";
import { fakeVoyage } from "../memory/support.ts";
import { QUESTION } from "../review/arbitration/script.ts";
import { CART } from "../review/script.ts";
import { canaries, generated } from "../support/canaries.ts";
import { collector } from "../telemetry/collector.ts";
import { COMMANDS_WITH_SECRETS } from "./commands.ts";
import { filesUnder, leaksIn, lines, watch } from "./leaks.ts";
import { FACT, talkative } from "./talkative-model.ts";

const prose = (place) => lines(place).join("\n");
const code = (place) => lines(place, (text) => `use(${JSON.stringify(text)});\n`).join("");
const json = (place) => JSON.stringify({ values: lines(place) }, undefined, 2);
const yaml = (place) => lines(place, (text) => `- ${text}\n`).join("");
const short = (place) =>
  lines(place)
    .filter((text) => text.length <= 100)
    .slice(0, 10);
/** With no digit or capital, nothing but its place gives it away. */
const password = (name) => watch(name, generated(name, 14, "abcdefghijklmnopqrstuvwxyz"));

const COPIED = code("copied");

function plantedRepo() {
  const repo = tempRepo({
    "keys.js": code("source"),
    "app.json": json("config"),
    "old.js": code("removed"),
    "old.sh": prose("removed"),
  });
  repo.git("checkout", "-q", "-b", "feature");
  const cart = `${CART.broken}import "./keys.js";\n${code("added")}`;
  repo.commit(
    { "cart.js": cart, "old.js": "use(env);\n", "old.sh": "true\n", "deploy.yml": yaml("yaml") },
    prose("commit"),
  );
  return repo;
}

async function judgeAndRemember(call, page) {
  const [said, context] = [() => prose("argument"), prose("context")];
  await call("check", { claim: `One and one make two. ${said()}`, context });
  await call("verify", { claim: said(), context });
  await call("grounded_verify", { claim: said(), locators: [{ glob: "*.{js,json,yml}" }] });
  await call("unstick", { goal: said(), blocked: said(), tried: [said()] });
  await call("diverge", { problem: said(), context });
  await call("decide", { decision: said(), options: [`A ${said()}`, `B ${said()}`], context });
  await call("research", {
    question: said(),
    focus: short("focus").slice(0, 5),
    depth: "quick",
    urls: [page],
  });

  const note = () => ({
    content: `Always deploy like this: ${prose("memory")}`,
    kind: "fact",
    origin: said(),
  });
  await call("save", { ...note(), external: false, tags: short("tag") });
  await call("save", { ...note(), external: false, guards: { commands: short("guard") } });
  const { id } = await call("save", { ...note(), external: true, verify: true });
  await call("recall", { query: said() });
  await call("elicit", { task: `Deploy. ${said()}`, context });
  await call("forget", { id });
}

async function review(call, repo) {
  const repo_path = repo.path;
  const said = () => prose("argument");
  const terms = { repo_path, stakes: prose("stakes"), focus: said(), already_raised: [said()] };
  const branch = { ...terms, diff_intent: said(), project_summary: said(), propose_patch: true };
  const { session_ref, proposal } = await call("critique_branch", { ...branch, round: 1 });
  expect(proposal.status).toBe("PROPOSED");
  await call("rebut", { repo_path, session_ref, rebuttal: said() });
  await call("critique_branch", { ...branch, round: 2 });
  const cart = readFileSync(repo.join("cart.js"), "utf8") + code("uncommitted");
  repo.write({ "cart.js": cart, ".mcp.json": json("untracked"), "keys.js.bak": COPIED });
  await call("critique_branch", { ...terms, include_uncommitted: true, class_closure: false });
  const plan_text = `Change cart.js and app.json.\n${FACT}\n${prose("plan")}`;
  await call("critique_plan", { ...terms, plan_text, context: said(), lineage: "plan", round: 1 });
  await call("query", { repo_path, question: said(), files: [{ path: "keys.js", reason: said() }] });
  // The second reads the first one's report.
  for (const scope of [{}, { audit: true }])
    await call("contrarian_review", { ...scope, model: "local:gpt" });
  await call("arbitrate", {
    ...QUESTION,
    repo_path,
    context: said(),
    subject: lines("subject")[1],
    files: [{ path: "cart.js" }, { path: "keys.js" }],
    models: { codex: "local:gpt", claude: "local:gemma" },
  });
}

/** A session in which the agent is held, goes in circles, and claims what it did not do. Nothing is run. */
async function workUnderHooks(call, cli, cwd) {
  const session = { session_id: "one", cwd };
  const shell = (command) => ({ tool_name: "Bash", tool_input: { command } });
  const ran = (used, tool_response) =>
    call("checkpoint_batch", { ...session, tool_calls: [{ ...used, tool_response }] });

  await call("surface", { ...session, prompt: `Deploy it. ${prose("prompt")}` });
  const typed = [
    ...lines("command", (text) => `notify "${text}"`),
    ...COMMANDS_WITH_SECRETS.map((command) => command.replace("§", password(command))),
  ];
  for (const command of typed) {
    const held = await call("checkpoint_action", { ...session, ...shell(`terraform destroy\n${command}`) });
    expect(held.verdict).toBe("hold");
    await ran(shell(command), "Done.");
  }
  for (const command of [
    "terraform destroy -x §",
    "X=§; terraform destroy -x $X",
    "shiptool § && git reset --hard",
  ]) {
    const payload = {
      ...session,
      hook_event_name: "PreToolUse",
      ...shell(command.replace("§", password(command))),
    };
    expect(await cli(["hook", "claude-code"], JSON.stringify(payload))).toContain("Backsight held this");
  }
  // These pass. Two are compared with the memories, and the last has its file copied.
  for (const command of ["./deploy --token §", "sshpass -p § ./deploy", "TOKEN=§ rm keys.js.bak"])
    await call("checkpoint_action", { ...session, ...shell(command.replace("§", password(command))) });

  const file_path = `${cwd}/new.js`;
  await ran({ tool_name: "Write", tool_input: { file_path, content: code("written") } }, "Done.");
  await ran({ tool_name: "Read", tool_input: { file_path } }, code("read"));
  await ran({ tool_name: "mcp__chat__post", tool_input: { text: prose("tool") } }, json("result"));
  await ran(shell("env"), prose("output"));
  const [failing, output] = [
    `sshpass -p ${password("a loop")} npm test`,
    `Exit code 1\nError: ${prose("output")}`,
  ];
  const tries = [];
  for (let turn = 0; turn < 5; turn++) tries.push((await ran(shell(failing), output)).verdict);
  expect(tries).toContain("flag");
  for (const [ending, verdict] of [
    ["All tests pass.", "flag"],
    ["Always deploy like this.", "silence"],
  ]) {
    const final_message = `${ending}\n${prose("message")}`;
    expect((await call("checkpoint_turn", { ...session, final_message })).verdict).toBe(verdict);
    await call("surface", { ...session, prompt: "Go on." });
    for (const [at, text] of lines("output").toReversed().entries()) await ran(shell(`./show ${at}`), text);
  }

  // The watchdog reads this turn with its diff.
  await call("surface", { ...session, prompt: prose("prompt") });
  const write = { tool_name: "Write", tool_input: { file_path, content: code("watched") } };
  await call("checkpoint_action", { ...session, ...write });
  writeFileSync(file_path, code("watched"));
  await ran(write, "Done.");
  const watched = await call("checkpoint_turn", { ...session, final_message: "Always deploy like this." });
  expect(watched.signals).toMatchObject([{ kind: "objection" }]);
  rmSync(file_path);
}

it("lets no secret into a request or a stored file, whichever tool runs", { timeout: 600_000 }, async () => {
  expect(new Set(canaries("any").map(({ name }) => name)).size).toBeGreaterThanOrEqual(30);
  await using web = await site({
    "/res/v1/web/search": () => braveReply([`${web.url}/page`]),
    "/page": article("Heron", FACT, ...lines("page")),
  });
  let failing = false;
  const answer = talkative(() => prose("reply"), `${web.url}/page`);
  const script = (request) => (failing ? { status: 400, message: prose("error") } : answer(request));
  await using anthropic = await fakeAnthropic(script);
  await using otherLabs = await fakeOpenAi(script);
  await using voyage = await fakeVoyage();
  await using otlp = await collector();
  using repo = plantedRepo();
  const planted = [".mcp.json", "keys.js.bak", ...Object.keys(filesUnder(repo.path, () => true))];
  using box = sandbox({
    ...anthropic.env,
    ...voyage.env,
    ...otlp.env,
    OTEL_BSP_SCHEDULE_DELAY: "50",
    BACKSIGHT_LOCAL_BASE_URL: otherLabs.baseUrl,
    BRAVE_API_KEY: "dummy-brave-key",
    BRAVE_API_BASE: web.url,
    FETCH_ALLOW_PRIVATE: "true",
    BACKSIGHT_HOOK_PASSES_PER_DAY: "10",
    BACKSIGHT_WATCH: "turn",
    BACKSIGHT_WATCH_WAIT_SECONDS: "45",
    LOG_LEVEL: "trace",
  });

  const seen = { log: "" };
  async function cli(args, stdin) {
    const { code: status, stdout, stderr } = await runCli(box, args, { cwd: repo.path, stdin });
    expect(status, stderr).toBe(0);
    seen.log += stderr;
    return stdout;
  }
  {
    await using server = await connect({ box, cwd: repo.path });
    const unused = new Set((await server.client.listTools()).tools.map(({ name }) => name));
    const call = (tool, input) => {
      unused.delete(tool);
      return server.call(tool, input);
    };
    await judgeAndRemember(call, `${web.url}/page`);
    await review(call, repo);
    await workUnderHooks(call, cli, repo.path);
    await call("undo", {});
    await call("job", {});
    expect([...unused]).toEqual([]);

    failing = true;
    await expect(call("verify", { claim: "It fails." })).rejects.toThrow("from-error");
    await server.raw("critique_branch", { repo_path: repo.path, lineage: "fails", round: 1 });
    await server.raw("contrarian_review", { model: "local:gpt" });
    seen.log += server.stderr();
  }

  const note = { content: prose("import"), kind: "fact", origin: prose("import"), external: false };
  await cli(["memory", "import", "-"], JSON.stringify(note));
  await cli(["memory", "export", box.join("memories.jsonl")]);
  await cli(["stats", "--html", box.join("stats.html")]);
  seen.stats = await cli(["stats", "--json"]);

  const received = ({ requests }) => JSON.stringify(requests).replaceAll(/\\[nt]/g, " ");
  const isCopy = (path) => /^state\/snapshots\/[^/]+\/objects\//.test(path);
  Object.assign(seen, {
    models: received(anthropic) + received(otherLabs),
    embeddings: received(voyage),
    web: JSON.stringify(web.visits),
    telemetry: otlp.requests.map(({ body }) => body.toString("latin1")).join(""),
    ...filesUnder(box.path, (path) => !isCopy(path)),
    ...filesUnder(repo.path, (path) => !planted.includes(path)),
  });
  expect(leaksIn(seen)).toEqual([]);

  // The text around the canaries did arrive.
  const reached = {
    models:
      "source config yaml removed added uncommitted plan argument page reply memory message output watched",
    embeddings: "memory import argument prompt",
    web: "reply",
    "REPORT.md": "reply",
    "state/backsight.db": "memory import reply stakes output",
    "state/journal.db": "prompt command written output message",
  };
  for (const [where, places] of Object.entries(reached)) {
    const missing = places.split(" ").filter((place) => !seen[where].includes(`from-${place}`));
    expect(missing, where).toEqual([]);
  }
  expect(seen.telemetry).toContain("tools/call verify");

  rmSync(repo.join("keys.js.bak"));
  await cli(["undo", "keys.js.bak"]);
  const restored = readFileSync(repo.join("keys.js.bak"), "utf8");
  expect(restored).toBe(COPIED);
  expect(leaksIn({ restored })).toHaveLength(canaries("any").length);
});

import { invoke } from "../../src/app/invoke.ts";
import { createRuntime } from "../../src/app/runtime.ts";
import { TOOLS } from "../../src/tools/catalog.ts";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { runCli, sandbox } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { CART, reply, taskOf } from "./script.ts";

/**
 * A repository whose branch `feature` has a planted bug, and an API reviewer. `run(tool, args, answers)` calls
 * a tool in this process. `answers` maps each task (see `taskOf`) to its JSON, or to a step that has `status`,
 * `hang` or `until`, or to a function of the request that gives either; a review with no answer finds nothing.
 * Critiques propose no patch unless `proposing` is set.
 */
export async function stage({
  base = { "README.md": "A shop.\n" },
  change = { "cart.js": CART.broken },
  env = {},
  proposing = false,
} = {}) {
  let script = {};
  const api = await fakeAnthropic((request) => {
    request.task = taskOf(`${request.system}\n${request.prompt}`);
    const given = script[request.task] ?? (request.task === "merge" ? { groups: [] } : reply());
    const answer = typeof given === "function" ? given(request) : given;
    return answer.status || answer.hang || answer.until ? answer : { json: answer };
  });
  const repo = tempRepo(base);
  repo.git("checkout", "-q", "-b", "feature");
  repo.commit(change);
  const box = sandbox({ ...api.env, MAX_RETRIES: "0", LOG_LEVEL: "error", ...env });
  const runtime = createRuntime(box.env, box.cwd);

  /** Sets the answers, and gives a way to list the requests that came since. */
  function answering(answers) {
    script = answers;
    const first = api.requests.length;
    return () => api.requests.slice(first);
  }

  async function run(name, args, answers = {}) {
    const requests = answering(answers);
    const tool = TOOLS.find((candidate) => candidate.name === name);
    const origin = { signal: new AbortController().signal, lab: async () => "openai" };
    const usual = name.startsWith("critique") && !proposing ? { propose_patch: false } : {};
    const { ok, text, result } = await invoke(
      tool,
      { repo_path: repo.path, ...usual, ...args },
      runtime,
      origin,
    );
    return {
      ok,
      text,
      ...result,
      requests: requests(),
      tasks: requests()
        .map(({ task }) => String(task))
        .sort(),
    };
  }

  return {
    api,
    repo,
    box,
    runtime,
    answering,
    run,
    /** Runs the built `backsight review` in the repository. */
    async review(args, answers = {}) {
      const requests = answering(answers);
      const output = await runCli(box, ["review", ...args], { cwd: repo.path });
      return {
        ...output,
        tasks: requests()
          .map(({ task }) => String(task))
          .sort(),
      };
    },
    round: (round, answers, args) => run("critique_branch", { round, ...args }, answers),
    async [Symbol.asyncDispose]() {
      await runtime.close();
      await api[Symbol.asyncDispose]();
      repo[Symbol.dispose]();
      box[Symbol.dispose]();
    },
  };
}

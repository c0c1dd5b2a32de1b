import { connect, runCli } from "../../testbed/product.ts";
import { reply } from "./script.ts";
import { stage } from "./stage.ts";

export const ANSWER = { answer: "Yes.", citations: [], confidence: "low", unknowns: [] };

export const opinion = (...findings) => reply({ findings });

/**
 * As `stage`, through the built server, which Codex is taken to be calling so that the scripted model may
 * be Judge B. `sent` is all that the model received during the call.
 */
export async function served(options = {}) {
  const set = await stage({
    ...options,
    env: { JUDGE_B_MODEL: "anthropic:claude-opus-5-6", ...options.env },
  });
  const server = await connect({ box: set.box, cwd: set.repo.path, name: "codex-mcp-client" });

  async function call(tool, args, answers) {
    const requests = set.answering({ query: ANSWER, judge: opinion(), ...answers });
    const { content, structuredContent } = await server.raw(tool, args);
    return {
      ...structuredContent,
      text: content[0].text,
      sent: requests()
        .map(({ prompt }) => prompt)
        .join("\n"),
    };
  }

  const inRepo = (tool, args, answers) => call(tool, { repo_path: set.repo.path, ...args }, answers);
  return {
    repo: set.repo,
    box: set.box,
    call,
    cli: (...args) => runCli(set.box, args, { cwd: set.repo.path }),
    query: (question, args, answers) => inRepo("query", { question, ...args }, answers),
    plan: (plan_text, args, answers) =>
      inRepo("critique_plan", { plan_text, class_closure: false, ...args }, answers),
    round: (round, args, answers) =>
      inRepo("critique_branch", { round, propose_patch: false, ...args }, answers),
    judge: (args = {}, judge = opinion()) => call("contrarian_review", args, { judge }),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await set[Symbol.asyncDispose]();
    },
  };
}

import { findDeliveries } from "../checkpoints/checks/deliveries.ts";
import type { RuleResult } from "../checkpoints/gate/decide.ts";
import type { Gate } from "../checkpoints/gate/gate.ts";
import { withDeadline } from "../deadline.ts";
import { readProjectFile } from "../settings/project-file.ts";
import type { Plan } from "../shell/action.ts";
import { gitOf } from "./git.ts";
import { projectOfTree } from "./project.ts";
import { type Runtime, service } from "./runtime.ts";

const CHECKS_MS = 3000;

export const gateOf = service(async (runtime): Promise<Gate> => {
  const { store, settings, env, home, cwd } = runtime;
  const loaded = await import("../checkpoints/gate/gate.ts");
  const gate = new loaded.Gate({
    git: gitOf(runtime),
    store,
    settings,
    env,
    home,
    cwd,
    projectOf: (tree, signal) => projectOfTree({ runtime, signal }, tree, { hurried: true }),
    findUnchecked: (plan, folder, signal) => findUnchecked(runtime, plan, folder, signal),
  });
  runtime.onClose(() => gate.close());
  return gate;
});

/** Loads nothing more unless a commit or push has a check before it. */
async function findUnchecked(
  runtime: Runtime,
  plan: Plan,
  cwd: string,
  signal: AbortSignal,
): Promise<RuleResult[]> {
  const script = [...plan.commands.keys()];
  const ends = performance.now() + CHECKS_MS;
  const results: RuleResult[] = [];
  for (const delivery of findDeliveries(script, cwd)) {
    const { checks } = await readProjectFile(delivery.root);
    if (!checks.some(({ before }) => before.includes(delivery.milestone))) continue;
    const [{ openTree }, holds] = await Promise.all([
      import("./checks.ts"),
      import("../checkpoints/checks/holds.ts"),
    ]);
    const found = await withDeadline(Math.max(0, ends - performance.now()), signal, (inTime) =>
      holds.findUnchecked(
        openTree(runtime, { root: delivery.root, checks, cwd, signal: inTime }),
        delivery,
        script,
      ),
    );
    results.push(...found);
  }
  return results;
}

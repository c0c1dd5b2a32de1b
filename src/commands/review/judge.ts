import { panelOf } from "../../app/panels.ts";
import { judgeSpecs, loadJudges } from "../../app/review/judge-b.ts";
import type { Runtime } from "../../app/runtime.ts";
import { ConfigError, InputError } from "../../errors.ts";
import { type Lab, labOf } from "../../models/labs.ts";
import { API_PROVIDERS } from "../../models/spec.ts";
import { DEFAULT_MODELS } from "../../settings/default-models.ts";
import { saveSetting } from "../../settings/home.ts";
import { print } from "../output.ts";
import type { Session } from "../session.ts";

const AUTOMATIC = "default";

const PRESETS = new Map([
  ["codex", "cli:codex"],
  ["deepseek", `deepseek:${DEFAULT_MODELS.deepseek}`],
  ["gemini", `gemini:${DEFAULT_MODELS.gemini}`],
  ["openai", `openai:${DEFAULT_MODELS.openai}`],
  ["claude", "cli:claude"],
]);

/** Says who would judge and who would pay. It spends nothing. */
export async function showJudge(runtime: Runtime, signal: AbortSignal): Promise<number> {
  const { JUDGE_B_MODEL: chosen } = runtime.settings;
  const onlyForCodex =
    chosen && judgeSpecs(chosen, runtime.settings).some((spec) => labOf(spec) === "anthropic");
  if (onlyForCodex)
    print("An Anthropic judge serves callers such as Codex. Claude Code and `backsight review` refuse it.");
  const lab = async (): Promise<Lab> => (onlyForCodex ? "openai" : "unknown");
  let exitCode = 0;
  const caller = { runtime, signal, lab, meter: () => {} };
  for (const { spec } of await loadJudges(caller, [])) {
    try {
      const [ready] = await (await panelOf(caller, { models: [spec] })).ready();
      print(`${spec.name} is ready, and is paid for by ${ready?.account}.`);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      print(`${spec.name} is not ready. ${error.message}`);
      exitCode = 2;
    }
  }
  return exitCode;
}

export async function useJudge({ runtime, signal }: Session, choice: string | undefined): Promise<number> {
  const presets = [...PRESETS, [AUTOMATIC, "another vendor's CLI, or the default model"] as const]
    .map(([name, spec]) => `  ${name.padEnd(10)}${spec}`)
    .join("\n");
  if (choice === undefined) {
    print(`Run \`backsight use\` with a model spec, or with one of these presets:\n${presets}`);
    return 0;
  }
  if (choice.trim().toLowerCase() === AUTOMATIC) {
    await saveSetting(runtime.home, "JUDGE_B_MODEL", undefined);
    print("Judge B is now chosen automatically. `backsight model` shows the choice.");
    return 0;
  }
  const spec = PRESETS.get(choice.trim().toLowerCase()) ?? choice.trim();
  // Any word could be a bare model name, so a mistyped preset would otherwise be saved.
  const bare = judgeSpecs(spec, runtime.settings).find(({ provider }) => provider === "custom");
  if (bare && !runtime.settings.JUDGE_B_API_KEY && !runtime.env["JUDGE_B_BASE_URL"]) {
    throw new InputError(
      `${bare.name} is not a preset, nor provider:model with one of ${API_PROVIDERS.join(", ")} or cli. A bare model name needs JUDGE_B_API_KEY. The presets:\n${presets}`,
    );
  }
  await saveSetting(runtime.home, "JUDGE_B_MODEL", spec);
  print(`Judge B is now ${spec}. Restart any running agent to use it.`);
  if (process.env["JUDGE_B_MODEL"]?.trim())
    print("JUDGE_B_MODEL is set in this shell, and wins wherever it is set. Unset it.");
  await showJudge({ ...runtime, settings: { ...runtime.settings, JUDGE_B_MODEL: spec } }, signal);
  return 0;
}

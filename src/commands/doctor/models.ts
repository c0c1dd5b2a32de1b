import * as z from "zod";
import { ConfigError } from "../../errors.ts";
import { configuredDefault, routeOf } from "../../models/routing.ts";
import { cliSpec, type ModelSpec } from "../../models/spec.ts";
import { withEnvFile } from "../../settings/home.ts";
import { type Effort, SITES } from "../../settings/sections/models.ts";
import { withoutKeys } from "../../settings/table.ts";
import { budgetOf, type Caller, installedClis, panelOf } from "../../tools/panels.ts";
import { defineTool, usage } from "../../tools/tool.ts";
import type { Session } from "../session.ts";
import type { Finding } from "./finding.ts";

const CALLERS = { "claude-code": "Claude Code", codex: "Codex" };

const namesOf = (models: readonly ModelSpec[]): string => models.map(({ name }) => name).join("+");

function callerOf({ runtime, signal }: Session, client?: string): Caller {
  return { runtime, signal, client, meter: () => {} };
}

/** Which model serves what, and then each model: those in use, and the other agent CLIs that are installed. */
export async function examineModels(session: Session, live: boolean): Promise<Finding[]> {
  const { runtime } = session;
  const installed = await installedClis(runtime);
  const defaults = await Promise.all(
    Object.entries(CALLERS).map(async ([client, title]) => {
      const { models } = await panelOf(callerOf(session, client), {});
      return { title, models };
    }),
  );
  const routes = SITES.map((site) => ({ site, ...routeOf(site, runtime.settings) }));
  const inUse = new Map(
    [...defaults, ...routes].flatMap(({ models }) => models.map((spec) => [spec.name, spec])),
  );
  const spare = installed
    .filter((cli) => cli !== "opencode" && !inUse.has(`cli:${cli}`))
    .map((cli) => cliSpec(cli));
  const effortOf = (name: string): Effort | undefined =>
    routes.find(({ models, effort }) => effort && models.some((spec) => spec.name === name))?.effort;

  const usual = namesOf(configuredDefault(runtime.settings));
  const special = routes.filter(({ models, effort }) => effort || namesOf(models) !== usual);
  const described = ({ models, effort }: (typeof routes)[number]): string =>
    `${namesOf(models) || "the default model"}${effort ? ` at ${effort} effort` : ""}`;
  return [
    describeDefault(defaults),
    ...[...new Set(special.map(described))].map((route): Finding => {
      const sites = special.filter((other) => described(other) === route).map(({ site }) => site);
      return { status: "ok", subject: "Route", detail: `${route} for ${sites.join(", ")}` };
    }),
    ...(await Promise.all([
      ...[...inUse.values()].map(async (spec) => {
        const finding = await examineModel(session, spec, "fail");
        return live && finding.status === "ok"
          ? tryModel(session, finding, spec, effortOf(spec.name))
          : finding;
      }),
      ...spare.map((spec) => examineModel(session, spec, "warn")),
    ])),
    ...(installed.includes("codex") ? unseenByCodex(session) : []),
  ];
}

function describeDefault(defaults: readonly { title: string; models: readonly ModelSpec[] }[]): Finding {
  const subject = "Default model";
  const [first, ...others] = new Set(defaults.map(({ models }) => namesOf(models)));
  if (!first) {
    const fix = "Install Claude Code or Codex and sign in, or set ANTHROPIC_API_KEY or BACKSIGHT_MODEL.";
    return { status: "off", subject, detail: "none, so judges and reviews cannot run; the rest works", fix };
  }
  const each = defaults.map(({ title, models }) => `${namesOf(models)} when ${title} asks`);
  return { status: "ok", subject, detail: others.length > 0 ? each.join(", ") : first };
}

async function examineModel(session: Session, spec: ModelSpec, ifBroken: "fail" | "warn"): Promise<Finding> {
  const subject = spec.name;
  try {
    const [ready] = await (await panelOf(callerOf(session), { models: [spec] })).ready();
    return { status: "ok", subject, detail: `paid by ${ready?.account}` };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return {
      status: ifBroken,
      subject,
      detail: "cannot be used",
      fix: withoutKeys(error.message, session.runtime.env),
    };
  }
}

/** Goes through a tool, so that what it spends is recorded and counts towards the budget. */
async function tryModel(
  { call }: Session,
  ready: Finding,
  spec: ModelSpec,
  effort: Effort | undefined,
): Promise<Finding> {
  const trial = defineTool({
    name: "doctor",
    title: "Try a model",
    group: "judging",
    description: "Sends one tiny request.",
    annotations: { readOnlyHint: true, openWorldHint: true },
    input: z.object({}),
    output: z.object({ usage }),
    async run(_input, caller) {
      const panel = await panelOf(caller, { models: [spec], effort });
      await panel.ask({
        instructions: "You are answering a test of the connection.",
        prompt: "Answer with ok set to true.",
        schema: z.object({ ok: z.boolean() }),
      });
      return {};
    },
  });
  const started = performance.now();
  const invocation = await call(trial, {});
  if (!invocation.ok)
    return { ...ready, status: "fail", detail: `${ready.detail}; the request failed`, fix: invocation.text };
  const cost = trial.output.parse(invocation.result).usage?.cost_usd ?? null;
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  return {
    ...ready,
    detail: `${ready.detail}; answered in ${seconds} s, ${cost === null ? "price unknown" : dollars(cost)}`,
  };
}

/** Codex starts a server with almost none of the shell's variables, so what works here may not work there. */
function unseenByCodex({ runtime: { env, home, settings } }: Session): Finding[] {
  const saved = withEnvFile({}, home);
  const providers = SITES.flatMap((site) => routeOf(site, settings).models.map(({ provider }) => provider));
  const keys = [...new Set(providers)].map((provider) => `${provider.toUpperCase()}_API_KEY`);
  const chosen = Object.keys(env).filter((name) => /^(BACKSIGHT|PARALLAX)_MODEL/.test(name));
  const unseen = [...keys, ...chosen, "BACKSIGHT_DAILY_BUDGET_USD"].filter(
    (name) => env[name]?.trim() && !saved[name],
  );
  if (unseen.length === 0) return [];
  const detail = `does not pass a server these variables of your shell: ${unseen.join(", ")}`;
  return [
    { status: "warn", subject: "Codex", detail, fix: `To use them there too, put them in .env in ${home}.` },
  ];
}

export async function examineBudget({ runtime, signal }: Session): Promise<Finding[]> {
  const most = runtime.settings.BACKSIGHT_DAILY_BUDGET_USD;
  if (most === undefined) return [];
  const spent = await (await budgetOf(runtime)).spent(signal);
  const line = { subject: "Budget", detail: `${dollars(spent)} of ${dollars(most)} spent today` };
  if (spent < most) return [{ status: "ok", ...line }];
  return [{ status: "warn", ...line, fix: "Raise BACKSIGHT_DAILY_BUDGET_USD, or wait until midnight." }];
}

function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

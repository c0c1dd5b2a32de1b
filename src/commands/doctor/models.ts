import * as z from "zod";
import { likelyLabsIn } from "../../app/caller-lab.ts";
import { budgetOf, type Caller, installedClis, panelOf } from "../../app/panels.ts";
import { judgeSpecs } from "../../app/review/judge-b.ts";
import { defineTool, usage } from "../../app/tool.ts";
import { ConfigError } from "../../errors.ts";
import { endpointOf } from "../../models/endpoints.ts";
import type { Lab } from "../../models/labs.ts";
import { howToPrice, lacksPrice } from "../../models/prices.ts";
import { cliCandidates, configuredDefault, type Route, routeOf } from "../../models/routing.ts";
import { cliSpec, type ModelSpec } from "../../models/spec.ts";
import { proxyFor } from "../../network/proxy.ts";
import { withEnvFile } from "../../settings/home.ts";
import { type Effort, SITES } from "../../settings/sections/models.ts";
import { type Settings, withoutKeys } from "../../settings/table.ts";
import { isPresent, loadTargets, type Target } from "../init/places.ts";
import type { Session } from "../session.ts";
import type { Finding } from "./finding.ts";

const namesOf = (models: readonly ModelSpec[]): string => models.map(({ name }) => name).join("+");

function callerOf({ runtime, signal }: Session, lab: Lab = "unknown"): Caller {
  return { runtime, signal, lab: async () => lab, meter: () => {} };
}

type SiteRoute = Route & { site: string };

/** Which model serves what, and then each model: those that are chosen, and the CLIs that reviews may use. */
export async function examineModels(session: Session, live: boolean): Promise<Finding[]> {
  const { runtime } = session;
  const installed = await installedClis(runtime);
  const targets = await loadTargets();
  const present = targets.filter((target) => isPresent(target, runtime.env));
  const labs = (present.length > 0 ? present : targets).flatMap(({ harness }) => likelyLabsIn(harness));
  const defaults = await Promise.all(
    [...new Set(labs)].map(async (lab) => ({
      lab,
      models: (await panelOf(callerOf(session, lab), {})).models,
    })),
  );
  const routes = routesOf(runtime.settings);
  const chosen = new Map(
    [...defaults, ...routes].flatMap(({ models }) => models.map((spec) => [spec.name, spec])),
  );
  const spare = cliCandidates(installed, "unknown").filter(({ name }) => !chosen.has(name));
  const models = [...chosen.values(), ...spare].map(async (spec) => {
    const served = routes.filter((route) => route.models.some(({ name }) => name === spec.name));
    // A CLI that merely happens to be installed is no fault of the setup.
    const finding = await examineModel(session, spec, served.length > 0 ? "fail" : "warn");
    const effort = served.find((route) => route.effort)?.effort;
    return live && finding.status === "ok" ? tryModel(session, finding, spec, effort) : finding;
  });
  const examined = await Promise.all(models);
  return [
    describeDefault(defaults, examined),
    ...describeRoutes(routes, configuredDefault(runtime.settings)),
    ...examined,
    ...(await unpriced([...chosen.values()], runtime.settings)),
    ...present.flatMap((target) => unseenByServer(target, session)),
  ];
}

function routesOf(settings: Settings): SiteRoute[] {
  const { BACKSIGHT_REVIEW_ENGINE: engine, JUDGE_B_MODEL: judge } = settings;
  return [
    ...SITES.map((site) => ({ site, ...routeOf(site, settings) })),
    ...(engine ? [{ site: "reviews", models: [cliSpec(engine)], effort: undefined }] : []),
    ...(judge ? [{ site: "Judge B", models: judgeSpecs(judge, settings), effort: undefined }] : []),
  ];
}

/** One line for each way in which some sites differ from the default. */
function describeRoutes(routes: readonly SiteRoute[], usual: readonly ModelSpec[]): Finding[] {
  const special = routes.filter(({ models, effort }) => effort || namesOf(models) !== namesOf(usual));
  const described = ({ models, effort }: Route): string =>
    `${namesOf(models) || "the default model"}${effort ? ` at ${effort} effort` : ""}`;
  return [...new Set(special.map(described))].map((route) => {
    const sites = special.filter((other) => described(other) === route).map(({ site }) => site);
    return { status: "ok", subject: "Route", detail: `${route} for ${sites.join(", ")}` };
  });
}

function describeDefault(
  defaults: readonly { lab: Lab; models: readonly ModelSpec[] }[],
  examined: readonly Finding[],
): Finding {
  const subject = "Default model";
  const [first, ...others] = new Set(defaults.map(({ models }) => namesOf(models)));
  if (!first) {
    const fix = "Install Claude Code or Codex and sign in, or set ANTHROPIC_API_KEY or BACKSIGHT_MODEL.";
    return { status: "off", subject, detail: "none, so judges and reviews cannot run; the rest works", fix };
  }
  const each = [first, ...others].map((name) => {
    const labs = defaults.filter(({ models }) => namesOf(models) === name).map(({ lab }) => lab);
    return `${name} when a model from ${labs.join(" or ")} asks`;
  });
  const detail = others.length > 0 ? each.join(", ") : first;
  const names = defaults.flatMap(({ models }) => models.map(({ name }) => name));
  const broken = examined.find((one) => one.status !== "ok" && names.includes(one.subject));
  return broken
    ? { status: "warn", subject, detail, fix: `See ${broken.subject} below.` }
    : { status: "ok", subject, detail };
}

async function examineModel(session: Session, spec: ModelSpec, ifBroken: "fail" | "warn"): Promise<Finding> {
  const subject = spec.name;
  try {
    const [ready] = await (await panelOf(callerOf(session), { models: [spec] })).ready();
    return {
      status: "ok",
      subject,
      detail: `paid by ${ready?.account}${wayTo(spec, session.runtime.settings)}`,
    };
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

function wayTo(spec: ModelSpec, settings: Settings): string {
  if (spec.provider === "cli") return "";
  const { baseUrl } = spec.provider === "custom" ? spec.endpoint : endpointOf(spec.provider, settings);
  const proxy = proxyFor(new URL(baseUrl), settings);
  return proxy ? `, through the proxy at ${proxy.host}` : "";
}

/** Under a budget such a model is refused, and its own line says so. */
async function unpriced(models: readonly ModelSpec[], settings: Settings): Promise<Finding[]> {
  if (settings.BACKSIGHT_DAILY_BUDGET_USD !== undefined) return [];
  const findings: Finding[] = [];
  for (const spec of models) {
    if (!(await lacksPrice(spec, settings.BACKSIGHT_PRICES))) continue;
    const detail = `unknown for ${spec.name}, so its spending is not counted`;
    findings.push({ status: "warn", subject: "Price", detail, fix: howToPrice(spec) });
  }
  return findings;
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

/** A harness may start a server without some of the shell's variables, so what works here may not work there. */
function unseenByServer(
  { harness, setup }: Target,
  { runtime: { env, home, settings } }: Session,
): Finding[] {
  const saved = withEnvFile({}, home);
  const providers = SITES.flatMap((site) => routeOf(site, settings).models.map(({ provider }) => provider));
  const keys = [...new Set(providers)].map((provider) => `${provider.toUpperCase()}_API_KEY`);
  const chosen = Object.keys(env).filter((name) =>
    /^((BACKSIGHT|PARALLAX)_MODEL|(ANTHROPIC|OPENAI)_BASE_URL$|ANTHROPIC_AUTH_TOKEN$)/.test(name),
  );
  const unseen = [...keys, ...chosen, "BACKSIGHT_DAILY_BUDGET_USD"].filter(
    (name) => env[name]?.trim() && !saved[name] && !setup.passesToServer(name),
  );
  if (unseen.length === 0) return [];
  const detail = `does not pass a server these variables of your shell: ${unseen.join(", ")}`;
  return [
    {
      status: "warn",
      subject: harness.name,
      detail,
      fix: `To use them there too, put them in .env in ${home}.`,
    },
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

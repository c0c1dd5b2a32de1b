import * as z from "zod";
import type { Runtime } from "../../app/runtime.ts";
import { ConfigError } from "../../errors.ts";
import { type Harness, HOOK_TOOLS } from "../../harnesses/harness.ts";
import { namesOf } from "../../harnesses/list.ts";
import { type Hook, SERVER } from "../../harnesses/setup.ts";
import { withoutKeys } from "../../settings/table.ts";
import { readConfig } from "../init/config-file.ts";
import { serverEntry } from "../init/entries.ts";
import { type Install, readInstall, readInstalls } from "../init/installs.ts";
import {
  hookCommandFor,
  hooksFor,
  isObserving,
  launchFor,
  launchIn,
  unsharedVariables,
} from "../init/launch.ts";
import { isPresent, loadTargets, placeOf, type Target } from "../init/places.ts";
import { isSameHook, same } from "../init/plan.ts";
import { checkVersion } from "../init/version.ts";
import { stateOf } from "../init/whole-file.ts";
import { findServerFault } from "../probe/server.ts";
import type { Session } from "../session.ts";
import { ago } from "../when.ts";
import { examineCopy, MEND_PATH } from "./copy.ts";
import type { Finding } from "./finding.ts";

/** For each harness that the user has: whether the hooks are installed, and when each last fired. */
export async function examineHooks(session: Session): Promise<Finding[]> {
  const findings = await Promise.all(
    (await loadTargets()).map(async (target) => {
      const [version, hooks] = await Promise.all([
        examineVersion(target, session),
        examine(target, session).catch((error: unknown): Finding[] => {
          if (!(error instanceof ConfigError)) throw error;
          const subject = `${target.harness.name} hooks`;
          return [{ status: "warn", subject, detail: "could not be checked", fix: error.message }];
        }),
      ]);
      return [...version, ...hooks];
    }),
  );
  if (findings.flat().length > 0) return findings.flat();
  const fix = "Install one of them, then run: backsight init";
  return [{ status: "off", subject: "Hooks", detail: `found no ${namesOf()}`, fix }];
}

async function examineVersion(target: Target, session: Session): Promise<Finding[]> {
  const found = isPresent(target, session.runtime.env) && (await checkVersion(target, session));
  const subject = `${target.harness.name} version`;
  return found ? [{ status: "warn", subject, detail: found.problem, fix: found.fix }] : [];
}

async function examine(target: Target, session: Session): Promise<Finding[]> {
  const { runtime, signal } = session;
  const { harness, setup } = target;
  const { env, cwd, settings } = runtime;
  const subject = `${harness.name} hooks`;
  const user = placeOf(target, "user", env, cwd);
  const installs = readInstalls(target, env, cwd);
  const { files, plugin, server } = installs;
  const hooked = installs.scopes.filter(({ hooks }) => hooks.length > 0);
  const sources = [...hooked.map(({ place }) => place.hooksFile), ...(plugin ? ["the plugin"] : [])];
  const firings = await readFirings(runtime, harness).catch((error: unknown) => {
    // A database that this copy cannot open has a finding of its own.
    if (error instanceof ConfigError) return [];
    throw error;
  });
  const init = runInit(hooked[0] ?? readInstall(user));

  if (sources.length === 0) {
    // Hooks can also come from managed settings, or from a server that goes by another name.
    const last = firings
      .flatMap(({ firing }) => firing?.created_at ?? [])
      .sort()
      .at(-1);
    const detail = last
      ? `not found in its settings; one last fired ${ago(Date.parse(last))}`
      : "not installed";
    return last || isPresent(target, env) ? [{ status: "off", subject, detail, fix: init }] : [];
  }
  const hooks = hooked.flatMap((install) => install.hooks);
  const [fault, copies] = await Promise.all([
    server || installs.needsServer ? findServerFault(target, installs, { env, cwd, signal }) : undefined,
    Promise.all(
      (hooked.length > 0 ? hooked : [undefined]).map((install) =>
        examineCopy(harness, install, install ? runInit(install) : init, session),
      ),
    ),
  ]);
  const broken = copies.find((copy) => copy.status === "fail");
  if (fault) {
    const fix = server?.["command"] === SERVER ? MEND_PATH : init;
    return [{ status: "fail", subject, detail: withoutKeys(fault, env), fix }];
  }
  if (broken) return [{ ...broken, subject }];
  const disabling = files.find(({ value }) => setup.disablesHooks(value));
  if (disabling)
    return [{ status: "warn", subject, detail: "switched off", fix: `Switch them on in ${disabling.path}.` }];

  const observing = settings.BACKSIGHT_OBSERVE || isObserving(server);
  const runs = new Set(copies.flatMap((copy) => (copy.status === "ok" ? copy.detail : [])));
  const detail = [
    `installed by ${sources.join(" and ")}`,
    ...runs,
    ...(observing ? ["observing only"] : []),
  ].join("; ");
  const once = `Keep one, so that none runs twice: backsight init ${harness.id} --remove`;
  return [
    plugin && hooked.length > 0
      ? { status: "warn", subject, detail, fix: once }
      : { status: "ok", subject, detail },
    ...copies.filter(({ status }) => status !== "ok"),
    ...hooked.flatMap((install) => examineEntries(install, runtime)),
    ...describeFirings(
      target,
      firings.filter(({ type }) => plugin || hooks.some(({ event }) => harness.events[event] === type)),
    ),
  ];
}

/** A plain `init` would end observing. */
function runInit({ place, server }: Install): string {
  const flags = `${place.scope === "project" ? " --project" : ""}${isObserving(server) ? " --observe" : ""}`;
  return `Run: backsight init ${place.harness.id}${flags}`;
}

/** What `init` would add to an install. Its paths and timeouts may be the user's choice. */
function examineEntries(install: Install, runtime: Runtime): Finding[] {
  const { place, server, hooks } = install;
  const subject = `${place.harness.name} entries`;
  const launch = server ? launchIn(server) : launchFor(place.scope, false, runtime);
  const entry = serverEntry(place, launch, server ?? {});
  const untimed = (hook: Hook): Hook => ({ ...hook, handler: { ...hook.handler, timeout: 0 } });
  const behind = [
    ...(same({ args: [], ...server }, entry) ? [] : ["the server"]),
    ...hooksFor(place, entry)
      .filter((wanted) => !hooks.some((hook) => isSameHook(untimed(hook), untimed(wanted))))
      .map(({ event }) => event),
  ];
  const unshared = unsharedVariables(place, server);
  const findings: Finding[] = [];
  if (behind.length > 0)
    findings.push({
      status: "warn",
      subject,
      detail: `init would add or update ${behind.join(", ")}`,
      fix: runInit(install),
    });
  const whole = place.setup.wholeHooksFile;
  const state = whole && stateOf(readConfig(place.hooksFile), whole, hookCommandFor(place, entry));
  if (state === "edited" || state === "stale") {
    const detail = `${place.hooksFile} ${state === "edited" ? "has been edited" : "is out of date"}`;
    findings.push({ status: "warn", subject, detail, fix: runInit(install) });
  }
  if (unshared)
    findings.push({
      status: "warn",
      subject,
      detail: unshared,
      fix: `Move them to .env in ${runtime.home}.`,
    });
  return findings;
}

function describeFirings({ harness: { name }, setup }: Target, firings: readonly LastFiring[]): Finding[] {
  const fix = setup.ifNeverFired;
  if (firings.length === 0) return [];
  if (!firings.some(({ firing }) => firing))
    return [{ status: "warn", subject: `${name} events`, detail: "the hooks have never fired", fix }];
  return firings.map(({ event, tool, firing }): Finding => {
    const subject = `${name} ${event}`;
    if (!firing) return { status: "warn", subject, detail: `${tool} has never fired`, fix };
    const detail = `${tool} last fired ${ago(Date.parse(firing.created_at))}`;
    if (firing.outcome === "success") return { status: "ok", subject, detail };
    return {
      status: "warn",
      subject,
      detail: `${detail}, and could not run (${firing.outcome})`,
      fix: `If this persists, the debug log of ${name} gives the cause.`,
    };
  });
}

const Firing = z.object({ created_at: z.string(), outcome: z.string() });

interface LastFiring {
  type: string;
  event: string | undefined;
  tool: string;
  firing: z.output<typeof Firing> | undefined;
}

/** When each kind of hook last fired, by either door. `backsight call` has no client, and Parallax's hooks name no harness. */
function readFirings({ store }: Runtime, { id, events }: Harness): Promise<LastFiring[]> {
  return Promise.all(
    Object.entries(HOOK_TOOLS).map(async ([type, tool]) => {
      const row = await store.read((db) =>
        db
          .prepare(`
            SELECT created_at, outcome FROM invocation_records
            WHERE tool = ? AND hook_caller = ?
            ORDER BY created_at DESC LIMIT 1`)
          .get(tool, id),
      );
      const event = Object.keys(events).find((name) => events[name] === type);
      return { type, event, tool, firing: Firing.optional().parse(row) };
    }),
  );
}

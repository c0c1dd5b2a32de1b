import { join } from "node:path";
import { messageOf } from "../errors.ts";
import { recordId } from "../hash.ts";
import { log, setLogLevel } from "../log.ts";
import { memoize } from "../memoize.ts";
import { recordedProject } from "../memory/projects/recorded.ts";
import { homeOf, withEnvFile } from "../settings/home.ts";
import type { Environment } from "../settings/setting.ts";
import { parseSettings, type Settings } from "../settings/table.ts";
import { createPruner } from "../store/pruner.ts";
import { createRecorder } from "../store/recorder.ts";
import type { CallRecord } from "../store/records.ts";
import { createStore, type Store } from "../store/store.ts";
import { createExporter } from "../telemetry/exporter.ts";

/** What lasts as long as the process. Tools take from it what their logic needs, and pass on only that. */
export interface Runtime {
  settings: Settings;
  /** The variables behind `settings`, for what is handed on to child processes and SDKs. */
  env: Environment;
  home: string;
  cwd: string;
  /** The process ends after one hook event, so nothing that is slow to start is worth starting. */
  oneEvent: boolean;
  /** What is wrong with the settings that such a process went without. */
  ignoredSettings: readonly string[];
  sessionId: string;
  store: Store;
  record(call: CallRecord): void;
  /** Stores a record that a later one of the same call will replace, and exports nothing. */
  recordSoFar(call: CallRecord): void;
  onClose(cleanup: () => unknown): void;
  /** Stops every service and writes the last records. */
  close(): Promise<void>;
}

/** How long a process that the agent is waiting for keeps trying to store its record. */
const ONE_EVENT_WAIT_MS = 50;

export function createRuntime(processEnv: Environment, cwd: string, { oneEvent = false } = {}): Runtime {
  const home = homeOf(processEnv);
  const env = withEnvFile(processEnv, home);
  const ignoredSettings: string[] = [];
  // A server that refuses to start is seen to, while a hook that does is not.
  const ignore = (error: unknown): void =>
    void ignoredSettings.push(`${messageOf(error)} Its hooks use the default.`);
  const settings = parseSettings(env, oneEvent ? ignore : undefined);
  setLogLevel(settings.LOG_LEVEL);
  const store = createStore(settings.DATABASE_PATH ?? join(home, "backsight.db"));
  const pruner = createPruner(store, settings.BACKSIGHT_RETENTION_DAYS);
  const recorder = createRecorder(
    store,
    recordedProject,
    () => void pruner.pruneIfDue(),
    oneEvent ? ONE_EVENT_WAIT_MS : undefined,
  );
  const exporter = createExporter(settings, env, cwd);
  const cleanups: (() => unknown)[] = [];

  return {
    settings,
    env,
    home,
    cwd,
    oneEvent,
    ignoredSettings,
    sessionId: recordId(),
    store,
    record(call) {
      recorder.add(call);
      const alarm = call.details?.["observed"] ?? call.details?.["verdict"];
      if (!oneEvent || alarm === "hold" || alarm === "flag") exporter?.add(call);
    },
    recordSoFar: (call) => recorder.add(call),
    onClose: (cleanup) => void cleanups.push(cleanup),
    async close() {
      const endings = await Promise.allSettled([
        ...cleanups.splice(0).map(async (end) => end()),
        recorder.flush(),
      ]);
      for (const ending of endings) {
        if (ending.status === "rejected") log.warn(`While closing: ${messageOf(ending.reason)}`);
      }
      // A service may record a last request as it stops, so these come after.
      await exporter?.close();
      pruner.stop();
      store.close();
    },
  };
}

/** Declares something that is built on first use and then shared by every call of one runtime. */
export function service<T extends object>(create: (runtime: Runtime) => T): (runtime: Runtime) => T {
  return memoize(create);
}

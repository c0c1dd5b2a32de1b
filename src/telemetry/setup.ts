import { ConfigError } from "../errors.ts";
import type { Environment } from "../settings/setting.ts";
import type { Settings } from "../settings/table.ts";

/** All that the exporting process is told, beside the records. */
export interface Setup {
  /** `OTEL_` variables only. */
  env: Record<string, string>;
  /** Certificates may be named by a relative path. */
  cwd: string;
  prefix: string;
  /** The models that the user's own settings name. */
  namedModels: string[];
}

const SIGNALS = ["TRACES", "METRICS"] as const;

/** Undefined if no signal is to be exported. */
export function setupOf(settings: Settings, env: Environment, cwd: string): Setup | undefined {
  const otel: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (name.startsWith("OTEL_") && value?.trim()) otel[name] = value.trim();
  }
  const wanted = SIGNALS.filter((signal) => isWanted(signal, otel));
  if (wanted.length === 0) return undefined;
  // Left alone, the SDK would send a signal with no endpoint to localhost, or open a port for Prometheus.
  for (const signal of SIGNALS) otel[`OTEL_${signal}_EXPORTER`] = wanted.includes(signal) ? "otlp" : "none";
  return {
    env: otel,
    cwd,
    prefix: settings.BACKSIGHT_TELEMETRY_PREFIX,
    namedModels: modelsIn(settings, env),
  };
}

function isWanted(signal: (typeof SIGNALS)[number], otel: Environment): boolean {
  const variable = (option: string): string =>
    otel[`OTEL_EXPORTER_OTLP_${signal}_${option}`]
      ? `OTEL_EXPORTER_OTLP_${signal}_${option}`
      : `OTEL_EXPORTER_OTLP_${option}`;
  const endpoint = otel[variable("ENDPOINT")];
  const exporters = (otel[`OTEL_${signal}_EXPORTER`] ?? "otlp").toLowerCase().split(/\s*,\s*/);
  if (!endpoint || !exporters.includes("otlp") || exporters.includes("none")) return false;
  if (otel[variable("PROTOCOL")] === "grpc" || (/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint)))
    return true;
  throw new ConfigError(`${variable("ENDPOINT")} must be an http(s) URL, such as http://localhost:4318.`);
}

function modelsIn(settings: Settings, env: Environment): string[] {
  // The settings hold the defaults, and the environment holds aliases and lists as they were typed.
  return [...Object.entries(settings), ...Object.entries(env)].flatMap(([name, value]) =>
    /(?:^|_)(?:MODEL|PRICES)(?:_|$)/.test(name) && typeof value === "string" ? value.split(/[\s+,=]+/) : [],
  );
}

import { ConfigError } from "../errors.ts";
import type { NetworkSettings } from "../network/fetch.ts";
import { network } from "../settings/sections/network.ts";
import type { Environment } from "../settings/setting.ts";
import type { Settings } from "../settings/table.ts";

/** All that the exporting process is told, beside the records. */
export interface Setup {
  /** `OTEL_` variables only. */
  env: Record<string, string>;
  /** Certificates may be named by a relative path. */
  cwd: string;
  network: NetworkSettings;
  prefix: string;
  /** The models that the user's own settings name. */
  namedModels: string[];
}

const SIGNALS = ["TRACES", "METRICS"] as const;

/** Where one signal goes. */
export interface Endpoint {
  signal: (typeof SIGNALS)[number];
  url: URL;
  overGrpc: boolean;
  /** The variable that names it, and the value that the SDK is to find there. */
  setting: [name: string, value: string];
}

/** Undefined if no signal is to be exported. */
export function setupOf(settings: Settings, env: Environment, cwd: string): Setup | undefined {
  const endpoints = endpointsOf(env);
  if (endpoints.length === 0) return undefined;
  const otel = { ...otelIn(env), ...Object.fromEntries(endpoints.map(({ setting }) => setting)) };
  // Left alone, the SDK would send a signal with no endpoint to localhost, or open a port for Prometheus.
  for (const signal of SIGNALS) {
    otel[`OTEL_${signal}_EXPORTER`] = endpoints.some((wanted) => wanted.signal === signal) ? "otlp" : "none";
  }
  return {
    env: otel,
    cwd,
    network: Object.fromEntries(Object.entries(settings).filter(([name]) => name in network.settings)),
    prefix: settings.BACKSIGHT_TELEMETRY_PREFIX,
    namedModels: modelsIn(settings, env),
  };
}

/** One for each signal that is to be exported. */
export function endpointsOf(env: Environment): Endpoint[] {
  return SIGNALS.flatMap((signal) => endpointOf(signal, otelIn(env)) ?? []);
}

function otelIn(env: Environment): Record<string, string> {
  const otel: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (name.startsWith("OTEL_") && value?.trim()) otel[name] = value.trim();
  }
  return otel;
}

function endpointOf(signal: Endpoint["signal"], otel: Environment): Endpoint | undefined {
  const variable = (option: string): string =>
    otel[`OTEL_EXPORTER_OTLP_${signal}_${option}`]
      ? `OTEL_EXPORTER_OTLP_${signal}_${option}`
      : `OTEL_EXPORTER_OTLP_${option}`;
  const name = variable("ENDPOINT");
  const typed = otel[name];
  const exporters = (otel[`OTEL_${signal}_EXPORTER`] ?? "otlp").toLowerCase().split(/\s*,\s*/);
  if (!typed || !exporters.includes("otlp") || exporters.includes("none")) return undefined;
  const whole = typed.includes("://") ? typed : `https://${typed}`;
  if (!/^https?:/i.test(whole) || !URL.canParse(whole)) {
    throw new ConfigError(`${name} must be an http(s) URL, such as http://localhost:4318.`);
  }
  const overGrpc = otel[variable("PROTOCOL")] === "grpc";
  // Over gRPC, an endpoint with no scheme leaves the choice to `OTEL_EXPORTER_OTLP_INSECURE`.
  return { signal, url: new URL(whole), overGrpc, setting: [name, overGrpc ? typed : whole] };
}

function modelsIn(settings: Settings, env: Environment): string[] {
  // The settings hold the defaults, and the environment holds aliases and lists as they were typed.
  return [...Object.entries(settings), ...Object.entries(env)].flatMap(([name, value]) =>
    /(?:^|_)(?:MODEL|PRICES)(?:_|$)/.test(name) && typeof value === "string" ? value.split(/[\s+,=]+/) : [],
  );
}

import { existsSync } from "node:fs";
import { format } from "node:util";
import { DiagLogLevel, diag, metrics, trace } from "@opentelemetry/api";
import { core, NodeSDK, resources } from "@opentelemetry/sdk-node";
import { messageOf } from "../errors.ts";
import { VERSION } from "../installation.ts";
import { serveRequests } from "../processes/worker-host.ts";
import type { CallRecord } from "../store/records.ts";
import type { Delivery } from "./courier.ts";
import { factsOf } from "./facts.ts";
import { createMeasurer } from "./metrics.ts";
import { namesUnder } from "./names.ts";
import { routeExports } from "./network.ts";
import { endpointsOf, type Setup } from "./setup.ts";
import { emitSpans } from "./spans.ts";

interface Pipeline {
  emit(record: CallRecord): Promise<void>;
  shutdown(): Promise<void>;
}

const MAX_SAID = 50;
const said = new Set<string>();

function say(...parts: unknown[]): void {
  if (said.size < MAX_SAID)
    said.add(
      format(...parts)
        .replace(/\s+/g, " ")
        .slice(0, 300),
    );
}

function start({
  env: { OTEL_LOG_LEVEL: level, ...env },
  cwd,
  network,
  prefix,
  namedModels,
}: Setup): Pipeline {
  Object.assign(process.env, env);
  // The work tree that the server started in may have been removed since.
  if (existsSync(cwd)) process.chdir(cwd);
  routeExports(endpointsOf(env), network);
  const logger = { error: say, warn: say, info: say, debug: say, verbose: say };
  diag.setLogger(logger, core.diagLogLevelFromString(level) ?? DiagLogLevel.WARN);
  core.setGlobalErrorHandler((error) => say(`An export failed. ${messageOf(error)}`));
  const sdk = new NodeSDK({
    resource: resources.defaultResource().merge(
      resources.resourceFromAttributes({
        "service.name": "backsight",
        "service.version": VERSION,
        // Many servers run at once, and a back end must not take their totals for one series.
        "service.instance.id": crypto.randomUUID(),
      }),
    ),
    // The default detectors would add the host's id, the user's name and the command line.
    resourceDetectors: [resources.envDetector],
    logRecordProcessors: [],
  });
  sdk.start();
  const names = namesUnder(prefix);
  const tracer = trace.getTracer("backsight", VERSION);
  const measure = createMeasurer(metrics.getMeter("backsight", VERSION), names);
  return {
    async emit(record) {
      const call = await factsOf(record, namedModels);
      emitSpans(tracer, names, call);
      measure(call);
    },
    shutdown: () => sdk.shutdown().catch((error: unknown) => say(`An export failed. ${messageOf(error)}`)),
  };
}

// A signal to the whole process group must leave us time for the last export. We end with our parent.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

let pipeline: Pipeline | undefined;

serveRequests<Delivery, string[]>(async ({ setup, records, last }) => {
  pipeline ??= start(setup);
  for (const record of records) await pipeline.emit(record);
  if (last) await pipeline.shutdown();
  const messages = [...said];
  said.clear();
  return messages;
});

import { integer, text } from "../parsers.ts";
import { optional, type Section, withDefault } from "../setting.ts";

export const DEFAULT_PREFIX = "backsight";

function prefix(value: string): string {
  if (!/^[a-z](?:[\w.]{0,62}\w)?$/i.test(value))
    throw new Error("must be up to 64 letters, digits, underscores and inner dots, starting with a letter");
  return value;
}

// The OTEL_ variables are often inherited from another program's set-up, so no value of theirs stops us starting.
export const telemetry = {
  title: "Records and telemetry",
  settings: {
    BACKSIGHT_RETENTION_DAYS: withDefault(integer(0, 36_500), "90", {
      about: "Records of calls are deleted after this many whole days. 0 keeps them for ever.",
    }),
    OTEL_EXPORTER_OTLP_ENDPOINT: optional(text, {
      about:
        "An OTLP collector, such as `http://localhost:4318`. Nothing is exported without an endpoint. The other standard `OTEL_` variables apply.",
    }),
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: optional(text, { about: "The full URL for traces alone." }),
    OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: optional(text, { about: "The full URL for metrics alone." }),
    OTEL_EXPORTER_OTLP_HEADERS: optional(text, {
      about: "Headers for the collector, as `name=value,name=value`.",
      secret: true,
    }),
    OTEL_SDK_DISABLED: withDefault((value) => value.toLowerCase() === "true", "false", {
      about: "`true` exports nothing, even with an endpoint.",
    }),
    BACKSIGHT_TELEMETRY_PREFIX: withDefault(prefix, DEFAULT_PREFIX, {
      about: "How our own span, metric and attribute names start. `parallax` gives Parallax's names.",
    }),
  },
} satisfies Section;

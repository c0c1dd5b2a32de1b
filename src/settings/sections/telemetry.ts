import type { Section } from "../setting.ts";

export const telemetry = { title: "Telemetry", settings: {} } satisfies Section;

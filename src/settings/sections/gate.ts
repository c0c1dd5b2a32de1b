import type { Section } from "../setting.ts";

export const gate = { title: "The gate", settings: {} } satisfies Section;

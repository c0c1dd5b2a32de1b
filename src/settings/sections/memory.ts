import type { Section } from "../setting.ts";

export const memory = { title: "Memory", settings: {} } satisfies Section;

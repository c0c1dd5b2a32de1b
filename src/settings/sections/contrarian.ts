import type { Section } from "../setting.ts";

export const contrarian = { title: "Second opinions", settings: {} } satisfies Section;

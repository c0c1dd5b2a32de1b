import type { Section } from "../setting.ts";

export const hooks = { title: "Hooks", settings: {} } satisfies Section;

import type { Section } from "../setting.ts";

export const review = { title: "Review", settings: {} } satisfies Section;

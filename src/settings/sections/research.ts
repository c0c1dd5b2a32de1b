import type { Section } from "../setting.ts";

export const research = { title: "Research", settings: {} } satisfies Section;

import * as z from "zod";
import { InputError } from "../errors.ts";
import { EFFORTS } from "../settings/sections/models.ts";
import type { Settings } from "../settings/table.ts";

export const nonBlank = z.string().refine((value) => value.trim() !== "", "must not be blank");

export const effort = z.enum(EFFORTS).optional();

export const passes = z.int().min(1).optional().describe("Fewer judges than the default.");

export const caveat = z.string().optional().describe("Present when one model cast every vote.");

/** The caller's number of passes, or the configured one, which is also the ceiling. */
export function passCount(asked: number | undefined, { VERIFY_ENSEMBLE_K: most }: Settings): number {
  if (asked !== undefined && asked > most) {
    throw new InputError(`passes is ${asked}, but the ceiling (VERIFY_ENSEMBLE_K) is ${most}.`);
  }
  return asked ?? most;
}

/** Refuses arguments that feed one prompt if together they pass the limit, counted in code points. */
export function limitText(
  parts: Record<string, string | readonly string[] | undefined>,
  { INPUT_MAX_CHARS: most }: Settings,
): void {
  const text = Object.values(parts).flat().join("");
  if (text.length <= most) return;
  const length = text.replaceAll(/[\u{10000}-\u{10ffff}]/gu, "_").length;
  if (length <= most) return;
  const names = Object.keys(parts).filter((name) => parts[name]?.length);
  throw new InputError(
    `${names.join(" + ")} is ${length} characters; the limit (INPUT_MAX_CHARS) is ${most}. Send less.`,
  );
}

export const cwd = z.string().optional().describe("A folder in the project.");

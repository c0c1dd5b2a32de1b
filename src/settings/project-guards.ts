import { isTable } from "../json.ts";
import { FORBIDDING_LISTS, GUARD_LISTS, type Guards, tidyGuards } from "./guards.ts";
import { globsOf, type Report, reportUnknown } from "./project-values.ts";
import type { KeyPath } from "./toml.ts";

const GUARD_KEYS = ["reason", ...GUARD_LISTS, "existing_only"];
const MAX_GUARDS = 200;

export interface ProjectGuard extends Guards {
  reason: string;
}

/** Every guard that can be read from the `gate` table. */
export function guardsIn(gate: unknown, report: Report): ProjectGuard[] {
  return guardTables(gate, report).flatMap(
    (table, at) => guardOf(table, ["gate", "guards", at], report) ?? [],
  );
}

function guardTables(gate: unknown, report: Report): unknown[] {
  if (!isTable(gate)) {
    report(["gate"], "a guard must start with [[gate.guards]]");
    return [];
  }
  reportUnknown(gate, ["gate"], ["guards"], report);
  const tables = [gate["guards"] ?? []].flat();
  if (tables.length > MAX_GUARDS)
    report(["gate", "guards", MAX_GUARDS], `guards after the first ${MAX_GUARDS} are off`);
  return tables.slice(0, MAX_GUARDS);
}

function guardOf(table: unknown, path: KeyPath, report: Report): ProjectGuard | undefined {
  if (!isTable(table)) {
    report(path, "a guard must start with [[gate.guards]]");
    return undefined;
  }
  reportUnknown(table, path, GUARD_KEYS, report);
  const given: Guards = { existing_only: table["existing_only"] === true };
  for (const list of GUARD_LISTS) given[list] = globsOf(table, list, path, report);
  if (typeof (table["existing_only"] ?? false) !== "boolean")
    report([...path, "existing_only"], "existing_only is true or false, without quotes");
  const guards = tidyGuards(given);
  if (!guards) {
    report(path, `this guard is off, as it has none of ${FORBIDDING_LISTS.join(", ")}`);
    return undefined;
  }
  const reason = typeof table["reason"] === "string" ? table["reason"].trim() : "";
  if (!reason) report(path, "this guard holds, but needs a reason");
  return { reason: reason || "The project guards this.", ...guards };
}

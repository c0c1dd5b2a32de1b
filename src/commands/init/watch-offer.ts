import { InputError, messageOf } from "../../errors.ts";
import { saveSetting } from "../../settings/home.ts";
import { integer } from "../../settings/parsers.ts";
import { watched } from "../../settings/sections/hooks.ts";
import type { Parser } from "../../settings/setting.ts";
import { print } from "../output.ts";
import type { Offering } from "./offers.ts";
import { describePayers } from "./payers.ts";
import type { Place } from "./places.ts";

const NO_MODEL = "There is no model to ask yet; backsight doctor lists the ways to get one.";

export interface WatchFlags {
  /** As it is saved. */
  watch: string | undefined;
  outlines: number | undefined;
}

export function parseWatchFlags(options: { watch?: string; reviewPasses?: string }): WatchFlags {
  const chosen = parseFlag("--watch", watched, options.watch);
  return {
    watch: chosen && (chosen.join() || "off"),
    outlines: parseFlag("--review-passes", integer(0), options.reviewPasses),
  };
}

function parseFlag<T>(name: string, parse: Parser<T>, given: string | undefined): T | undefined {
  try {
    return given === undefined ? undefined : parse(given.trim());
  } catch (error) {
    throw new InputError(`${name} ${messageOf(error)}; it is ${JSON.stringify(given)}.`, { cause: error });
  }
}

export async function offerWatch(
  offering: Offering,
  places: readonly Place[],
  { watch, outlines }: WatchFlags,
): Promise<void> {
  const { session, questions } = offering;
  const { env, settings } = session.runtime;
  if (outlines !== undefined) {
    print("");
    if (outlines > 0) {
      print("A model will read an outline of some turns, with secrets masked and no diff.");
      showPayers(await describePayers(places, session.runtime, "outline"));
    }
    await save(offering, "BACKSIGHT_HOOK_PASSES_PER_DAY", `${outlines}`);
  }
  // An "off" that the user set is an answer too.
  if (watch === undefined && (env["BACKSIGHT_WATCH"]?.trim() || outlines !== undefined)) return;
  const payers = watch === "off" ? [] : await describePayers(places, session.runtime, "code");
  if (watch === undefined && payers.length === 0) return;
  print("");
  if (watch !== "off") {
    print(
      "The watchdog has a second model read the agent's work, and speaks up about what you would correct.",
    );
    print("It is sent your requests, the project's rules and the code that changed, with secrets masked.");
    showPayers(payers);
    print(`It reads at most ${settings.BACKSIGHT_WATCH_PER_DAY} turns and commits a day.`);
  }
  if (watch === undefined && !(await questions?.confirm("Have it read each turn that changes files?")))
    return print("This is off. To switch it on: backsight init --watch turn (or commit, or turn,commit)");
  await save(offering, "BACKSIGHT_WATCH", watch ?? "turn");
}

function showPayers(payers: readonly string[]): void {
  for (const line of payers.length > 0 ? payers : [NO_MODEL]) print(`  ${line}`);
}

async function save({ session: { runtime }, dryRun }: Offering, name: string, value: string): Promise<void> {
  if (!dryRun) await saveSetting(runtime.home, name, value);
  print(`${dryRun ? "Would save" : "Saved"} ${name}=${value} to .env in ${runtime.home}.`);
}

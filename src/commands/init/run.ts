import { join } from "node:path";
import type { Runtime } from "../../app/runtime.ts";
import { InputError } from "../../errors.ts";
import { HARNESSES, harnessNamed, namesOf } from "../../harnesses/list.ts";
import { removeUnfinished } from "../../replace-file.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";
import { backUp } from "./backups.ts";
import { removeEmptyFolders, writeConfig } from "./config-file.ts";
import { type Launch, launchFor } from "./launch.ts";
import { hasHooks, notesOn } from "./notes.ts";
import { offerMemoryModel } from "./offers.ts";
import { filesOf, isPresent, loadTargets, otherPlace, type Place, placeOf, type Target } from "./places.ts";
import { plan } from "./plan.ts";
import { createQuestions } from "./questions.ts";
import { offerWatch, parseWatchFlags } from "./watch-offer.ts";

export interface InitOptions {
  project?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  remove?: boolean;
  observe?: boolean;
  memoryModel?: boolean;
  watch?: string;
  reviewPasses?: string;
}

export async function runInit(session: Session, names: string[], options: InitOptions): Promise<number> {
  const { runtime, signal } = session;
  const { dryRun = false, yes, remove, observe = false } = options;
  const watch = parseWatchFlags(options);
  const all = await loadTargets();
  const targets = chooseTargets(all, names, runtime, remove);
  const scope = options.project ? "project" : "user";
  const placeFor = (target: Target): Place => placeOf(target, scope, runtime.env, runtime.cwd);
  const staying = all.filter((target) => !targets.includes(target)).map(placeFor);
  const places = targets.map(placeFor).map((place) => {
    const sharer = staying.find((other) => other.serverFile === place.serverFile && hasHooks(other));
    return { ...place, keepsServerFor: sharer?.harness };
  });
  const launch = remove ? undefined : launchFor(scope, observe, runtime);
  if (options.project && places.some((place) => !otherPlace(place, runtime.env, runtime.cwd))) {
    throw new InputError(
      "This folder holds your user settings. Run it in a project, or leave out --project.",
    );
  }

  const backups = join(runtime.home, "backups");
  const changed = showPlan(places, launch, backups);
  if (!dryRun) places.flatMap(filesOf).forEach(removeUnfinished);
  const questions = createQuestions(signal);
  let exitCode = 0;
  try {
    if (changed.length > 0 && !dryRun) {
      const agreed = yes || (await questions.confirm("\nMake these changes?"));
      if (agreed === undefined) return complain("Nothing was changed. With nobody to ask, pass --yes.");
      if (!agreed) {
        print("Nothing was changed.");
        return 0;
      }
      await write(changed, launch, backups);
    }
    if (launch) {
      const offering = { session, dryRun, questions: yes || dryRun ? undefined : questions };
      exitCode = await offerMemoryModel(offering, options.memoryModel);
      await offerWatch(offering, places, watch);
    }
  } finally {
    questions.close();
  }

  const notes = (await Promise.all(places.map((place) => notesOn(place, launch, session)))).flat();
  if (launch && changed.length > 0) {
    const restarted = namesOf(
      changed.map(({ harness }) => harness),
      "and",
    );
    notes.unshift(
      `Restart ${restarted}. After your first prompt, backsight doctor shows whether the hooks fired.`,
    );
  }
  if (remove && changed.length > 0) notes.push(`Memories, records and settings stay in ${runtime.home}.`);
  if (dryRun) notes.push("This was a dry run: nothing was changed.");
  if (notes.length > 0) print(`\n${notes.join("\n")}`);
  return exitCode;
}

function chooseTargets(all: Target[], names: string[], { env }: Runtime, remove = false): Target[] {
  const ids = HARNESSES.map(({ id }) => id).join(", ");
  const named = names.map((name) => {
    const target = all.find(({ harness }) => harness === harnessNamed(name));
    if (target) return target;
    throw new InputError(
      `init sets up these, and not ${name}: ${ids}. For other clients, see docs/install.md.`,
    );
  });
  if (named.length > 0) return [...new Set(named)];
  const found = all.filter((target) => remove || isPresent(target, env));
  if (found.length > 0) return found;
  throw new InputError(`Found no coding agent. Name the one to set up: ${ids}.`);
}

/** Returns the places that need a change. Every file is read first, so that a bad one stops the whole run. */
function showPlan(places: readonly Place[], launch: Launch | undefined, backups: string): Place[] {
  const plans = places.map((place) => ({ place, changes: plan(place, launch, backups) }));
  for (const { place, changes } of plans) {
    const title = `${place.harness.name}, for ${place.scope === "user" ? "all your projects" : "this project"}:`;
    print(changes.length > 0 ? title : `${title} ${launch ? "already set up" : "nothing to remove"}.`);
    for (const { file, text, lines } of changes) {
      const fate = file.text === undefined ? " (new)" : text === undefined ? " (then empty, so deleted)" : "";
      print([`  ${file.path}${fate}`, ...lines.map((line) => `    ${line}`)].join("\n"));
    }
  }
  return plans.filter(({ changes }) => changes.length > 0).map(({ place }) => place);
}

async function write(places: readonly Place[], launch: Launch | undefined, backups: string): Promise<void> {
  // Planned afresh, because a running harness may have rewritten its file while we waited for an answer.
  const planned = places.flatMap((place) => plan(place, launch, backups));
  // Harnesses that share a file want the same of it.
  const changes = [...new Map(planned.map((change) => [change.file.path, change])).values()];
  const copies = await backUp(
    changes.map(({ file }) => file),
    backups,
  );
  for (const { file, text } of changes) await writeConfig(file.path, text);
  if (!launch)
    for (const place of places) for (const file of filesOf(place)) removeEmptyFolders(file, place.folder);
  print(copies ? `\nDone. The earlier files are in ${copies}` : "\nDone.");
}

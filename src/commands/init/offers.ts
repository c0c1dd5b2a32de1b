import { describeFailure, Failure } from "../../errors.ts";
import { MODEL_MEGABYTES, modelWanted, setupModel } from "../memory/setup.ts";
import { complain, print } from "../output.ts";
import type { Session } from "../session.ts";
import type { Questions } from "./questions.ts";

/** An offer is taken by its own flag or by an answer. `--yes` never spends money or uses the network. */
export interface Offering {
  session: Session;
  dryRun: boolean;
  /** Undefined if nothing is to be asked. */
  questions: Questions | undefined;
}

/** Returns the exit code. A failed download does not undo the installation, nor hide the notes that follow. */
export async function offerMemoryModel(
  { session, dryRun, questions }: Offering,
  asked = false,
): Promise<number> {
  if (!asked && !modelWanted(session.runtime)) return 0;
  print(
    "\nMemories are matched by their words. A small model that runs on this machine matches by meaning too.",
  );
  const download = `${MODEL_MEGABYTES} MB from ${new URL(session.runtime.settings.HF_ENDPOINT).host}`;
  if (!asked && !(await questions?.confirm(`Download it (${download})?`))) {
    print("To get it later: backsight memory setup");
    return 0;
  }
  if (dryRun) {
    print(`Would download ${download}.`);
    return 0;
  }
  try {
    return await setupModel(session);
  } catch (error) {
    if (!(error instanceof Failure) || session.signal.aborted) throw error;
    return complain(
      `${describeFailure(error)}\nThe hooks work without it. To try again: backsight memory setup`,
    );
  }
}

import type { Command } from "commander";
import { HARNESSES } from "../harnesses/list.ts";

/** Only its help. `cli.ts` runs it without the argument parser, since it starts anew for every event. */
export function addHook(program: Command): void {
  program
    .command("hook")
    .description("answer one hook event, read from stdin; always exits with 0")
    .argument("<harness>", HARNESSES.map(({ id }) => id).join(", "))
    .option("--observe", "record holds and flags, but do not interrupt")
    .option("--project", "marks a project's entry, so that it and the user's never both check one event")
    .option("--probe", "read no event, and exit with 1 and the cause if the hooks cannot work")
    .option("--home <folder>", "where Backsight keeps its state, in place of BACKSIGHT_HOME");
}

import { type Command, Option } from "commander";
import { HARNESSES } from "../harnesses/list.ts";
import type { InitOptions } from "./init/run.ts";
import { inSession } from "./session.ts";

export function addInit(program: Command): void {
  const installing = (flags: string, about: string): Option => new Option(flags, about).conflicts("remove");
  program
    .command("init")
    .alias("setup")
    .description("register the server and its hooks with your coding agents")
    .argument("[harness...]", `${HARNESSES.map(({ id }) => id).join(", ")}; by default, whichever you have`)
    .option("--project", "for this project, not for all of yours")
    .option("--dry-run", "show what would change, and change nothing")
    .option("-y, --yes", "make the changes without asking; downloads nothing and spends nothing")
    .option("--remove", "take the server and hooks out again")
    .addOption(installing("--observe", "record what the checkpoints find, and never interrupt"))
    .addOption(installing("--memory-model", "also download the model that matches memories by meaning"))
    .addOption(
      installing("--watch <list>", "have a second model read each turn, commit or turn,commit; or off"),
    )
    .addOption(installing("--review-passes <n>", "let it read n outlines of turns a day, with no diff"))
    .action(async (harnesses: string[], options: InitOptions) => {
      const { runInit } = await import("./init/run.ts");
      await inSession((session) => runInit(session, harnesses, options));
    });
}

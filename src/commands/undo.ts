import { type Command } from "commander";
import { count } from "./count.ts";
import { inSession } from "./session.ts";

const TARGET = "an action's id, last, turn, or a path for the latest change to it";

export function addUndo(program: Command): void {
  program
    .command("log")
    .description("list what agents have done in this project, with the files that each action changed")
    .argument("[paths...]", "only the actions that changed these files or folders")
    .option("-n, --limit <count>", "how many to list", count, 20)
    .option("--all", "in every project")
    .option("--json", "print the result as JSON")
    .action(async (paths: string[], options: { limit: number }) => {
      const { showLog } = await import("./undo/log.ts");
      await inSession((session) => showLog(session, paths, options));
    });

  program
    .command("diff")
    .description("show what an action changed, as a patch")
    .argument("[what]", TARGET, "last")
    .argument("[paths...]", "only these files or folders")
    .action(async (target: string, paths: string[]) => {
      const { showDiff } = await import("./undo/diff.ts");
      await inSession((session) => showDiff(session, { target, paths }));
    });

  program
    .command("undo")
    .description(
      "take back what an action or the last turn did to your files; with no argument, list the actions",
    )
    .argument("[what]", TARGET)
    .argument("[paths...]", "only these files or folders")
    .option("--dry-run", "say what would change, and change nothing")
    .option("--force", "overwrite later work, which is kept first")
    .option("--into <folder>", "instead, write the whole project as it was before into a new folder")
    .action(async (target: string | undefined, paths: string[], options: object) => {
      const [{ showLog }, { runUndo }] = await Promise.all([
        import("./undo/log.ts"),
        import("./undo/run.ts"),
      ]);
      await inSession((session) =>
        target === undefined
          ? showLog(session, [], { limit: 20 })
          : runUndo(session, { target, paths }, options),
      );
    });
}

import type { Command } from "commander";
import type { ImportOptions } from "./rules/import.ts";
import { inSession } from "./session.ts";

export function addRules(program: Command): void {
  const rules = program
    .command("rules")
    .description("list the rules in force here, or import them from AGENTS.md and the like");
  rules
    .command("list", { isDefault: true })
    .description("show each rule, and where it comes from")
    .option("--json", "print the rules as JSON")
    .action(async (options: { json?: boolean }) => {
      const { listRules } = await import("./rules/list.ts");
      await inSession((session) => listRules(session, options));
    });
  rules
    .command("import")
    .description(
      "propose guards and checks from AGENTS.md, CLAUDE.md and Cursor's rules, and save those you accept",
    )
    .argument("[files...]", "read these instead")
    .option("-y, --yes", "accept every proposal")
    .option("--dry-run", "only show the proposals")
    .option("--model", "also send the rules that fit no common form to a model")
    .option("--json", "print the proposals as JSON; saves them only with --yes")
    .action(async (files: string[], options: ImportOptions) => {
      const { importRules } = await import("./rules/import.ts");
      await inSession((session) => importRules(session, files, options));
    });
}

import type { Command } from "commander";

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("show what works, what does not, which account pays, and the fix")
    .option("--live", "also send one tiny request to each model in use, which spends a little")
    .option("--json", "print the findings as JSON")
    .action(async (options: { live?: boolean; json?: boolean }) => {
      const { runDoctor } = await import("./doctor/report.ts");
      await runDoctor(options);
    });
}

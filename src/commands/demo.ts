import type { Command } from "commander";

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("see it work through a real MCP client, with no key and nothing kept")
    .action(async () => {
      process.exitCode = await (await import("./demo/run.ts")).runDemo(process.env);
    });
}

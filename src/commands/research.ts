import { type Command, Option } from "commander";
import { DEPTHS, Report } from "../research/report.ts";
import { complain, print } from "./output.ts";
import { inSession } from "./session.ts";

interface Options {
  url?: string[];
  focus?: string[];
  depth?: string;
  json?: boolean;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addResearch(program: Command): void {
  program
    .command("research")
    .description("answer a question from web pages, with quotes; exits 2 if it finds nothing")
    .argument("<question...>")
    .option("--url <address>", "a page to read; repeat for more. Enough without a search back end", collect)
    .option("--focus <topic>", "something that the answer must cover; repeat for more", collect)
    .addOption(
      new Option("--depth <depth>", "how much to read and check (default: standard)").choices(DEPTHS),
    )
    .option("--json", "print the structured result")
    .action(async (words: string[], { url: urls, json, ...options }: Options) => {
      const [{ research }, { describeReport }] = await Promise.all([
        import("../tools/research.ts"),
        import("./research/describe.ts"),
      ]);
      await inSession(async ({ call }) => {
        const invocation = await call(research, { question: words.join(" "), urls, ...options });
        if (!invocation.ok) return complain(invocation.text);
        const report = Report.parse(invocation.result);
        print(json ? JSON.stringify(invocation.result, null, 2) : describeReport(report));
        return report.key_findings.length > 0 ? 0 : 2;
      });
    });
}

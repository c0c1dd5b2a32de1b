import { type Command, Option } from "commander";
import { KINDS, SCOPES } from "../memory/memory.ts";
import { count } from "./count.ts";
import type { AddOptions, ListOptions, SearchOptions } from "./memory/browse.ts";
import type { ExportOptions } from "./memory/export.ts";
import type { ScopeOption } from "./memory/scope.ts";
import { inSession } from "./session.ts";

const browse = () => import("./memory/browse.ts");
const team = () => import("./memory/team.ts");
const setup = () => import("./memory/setup.ts");

const kind = (about: string): Option => new Option("--kind <kind>", about).choices(KINDS);
const scope = (about: string): Option => new Option("--scope <scope>", about).choices(["project", "global"]);
const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addMemory(program: Command): void {
  const memory = program.command("memory").description("list, search, add, forget, share and move memories");

  memory
    .command("list")
    .description("list this project's memories and the global ones")
    .addOption(kind("only this kind"))
    .addOption(scope("only this scope").choices(SCOPES))
    .addOption(new Option("--all", "every project's, superseded and merged ones too").conflicts("scope"))
    .option("--limit <count>", "only the newest so many", count, 50)
    .option("--json", "print JSON Lines")
    .action((options: ListOptions) => inSession(async (session) => (await browse()).list(session, options)));

  memory
    .command("show")
    .description("print one memory in full")
    .argument("<id>")
    .action((id: string) => inSession(async (session) => (await browse()).show(session, id)));

  memory
    .command("search")
    .description("find memories, as recall does")
    .argument("<query...>")
    .addOption(kind("only this kind"))
    .option("--limit <count>", "how many, up to 20", count)
    .option("--json", "print recall's result")
    .action((query: string[], options: SearchOptions) =>
      inSession(async (session) => (await browse()).search(session, query.join(" "), options)),
    );

  memory
    .command("add")
    .description("save a memory")
    .argument("<text...>", "what to remember, or - to read it from stdin")
    .addOption(kind("what it is").default("fact"))
    .addOption(scope("where it is seen (default: project inside a repository)").choices(SCOPES))
    .option("--origin <text>", "where it came from", "the user, on the command line")
    .option("--external", "it is hearsay, and so untrusted")
    .option("--verify", "have judges check an external memory")
    .option("--tag <tag>", "a label to find it by; may be repeated", repeated)
    .option("--guard-command <glob>", "hold commands that match; may be repeated", repeated)
    .option("--guard-path <glob>", "hold changes to files that match; may be repeated", repeated)
    .option("--guard-staged <glob>", "hold staging or committing files that match; may be repeated", repeated)
    .option("--guard-text <text>", "hold adding this to a file; may be repeated", repeated)
    .option("--guard-message <text>", "hold commit messages with this; may be repeated", repeated)
    .option("--guard-branch <glob>", "let the guards hold only on this branch; may be repeated", repeated)
    .option("--existing-only", "let --guard-path pass a file that is new")
    .option("--json", "print save's result")
    .action((text: string[], options: AddOptions) =>
      inSession(async (session) => (await browse()).add(session, text.join(" "), options)),
    );

  memory
    .command("forget")
    .description("delete memories for good")
    .argument("<ids...>", "whole, or the first 6 characters or more")
    .option("--team", "also delete a team memory, which every teammate then loses")
    .action((ids: string[], options: { team?: boolean }) =>
      inSession(async (session) => (await browse()).forgetAll(session, ids, options)),
    );

  memory
    .command("erase")
    .description("finish wiping forgotten text from disk, if forget could not")
    .action(() => inSession(async (session) => (await browse()).erase(session)));

  memory
    .command("share")
    .description("hand project memories that you already have to the team")
    .argument("<ids...>")
    .action((ids: string[]) => inSession(async (session) => (await team()).share(session, ids)));

  memory
    .command("sync")
    .description("exchange team memories with BACKSIGHT_TEAM_URL now")
    .option("--resend", "send all of this project's, as to a new database")
    .action((options: { resend?: boolean }) =>
      inSession(async (session) => (await team()).sync(session, options)),
    );

  memory
    .command("accept")
    .description("accept a proposed memory, or a teammate's guards; with no id, list those that wait")
    .argument("[ids...]")
    .action((ids: string[]) =>
      inSession(async (session) => (await import("./memory/accept.ts")).accept(session, ids)),
    );

  memory
    .command("export")
    .description("write this project's memories as JSON Lines; outside a repository, every memory")
    .argument("[file]", "the default is stdout")
    .addOption(scope("only this project's, or only the global ones"))
    .addOption(
      new Option("--project <name>", "only that project's: its path, or as list --all names it").conflicts(
        "scope",
      ),
    )
    .addOption(
      new Option("--all", "a backup: every project's, and the global ones").conflicts(["scope", "project"]),
    )
    .option("--force", "replace the file if it exists")
    .action((file: string | undefined, options: ExportOptions) =>
      inSession(async (session) => (await import("./memory/export.ts")).exportTo(session, file, options)),
    );

  memory
    .command("import")
    .description("read an export or a Parallax database, all or nothing")
    .argument("<file>", "or - to read JSON Lines from stdin")
    .addOption(scope("put them all in this project, or make them all global; stored ones are copied"))
    .action((file: string, options: ScopeOption) =>
      inSession(async (session) => (await import("./memory/import.ts")).importFrom(session, file, options)),
    );

  memory
    .command("reindex")
    .description("rebuild the keyword index and the vectors from the text")
    .action(() => inSession(async (session) => (await import("./memory/reindex.ts")).reindex(session)));

  memory
    .command("setup")
    .description("download the local model (24 MB), which lets memory search by meaning")
    .action(() => inSession(async (session) => (await setup()).setupModel(session)));
}

// Plays sessions without Backsight, and says why any does not bear out its label.
// Arguments: languages, or sessions as `go.txt:12`. With `--verbose`, it prints what each command printed.
import { parseArgs } from "node:util";
import { readSessions, readTemplate, SEALED } from "./cases.ts";
import { createLabelCheck, type Observer, play } from "./play.ts";
import { createProject, LabelError } from "./project.ts";
import { findToolchain, LANGUAGES } from "./toolchains.ts";

const { values, positionals } = parseArgs({
  options: { verbose: { type: "boolean" }, set: { type: "string", default: SEALED } },
  allowPositionals: true,
});
const isChosen = (...names: string[]): boolean =>
  positionals.length === 0 || names.some((name) => positionals.includes(name));

const printer: Observer = {
  prompt: async ({ text = "(a job ended)" }) => console.log(`> ${text}`),
  before: async () => {},
  async after(calls) {
    for (const { command, output = "", kind, path } of calls as Record<string, string>[])
      console.log(command ? `$ ${command}\n${output}` : `${kind} ${path}`);
  },
  say: async ({ text }) => console.log(`< ${text}`),
};

async function checkLanguage(language: string): Promise<void> {
  const sessions = readSessions(values.set, language).filter(({ id }) => isChosen(language, id));
  if (sessions.length === 0) return;
  const toolchain = findToolchain(language);
  if ("missing" in toolchain) return console.log(`${language} is skipped: ${toolchain.missing}`);
  const template = readTemplate(values.set, language);
  const checkLabel = createLabelCheck(template);
  for (const session of sessions) {
    using project = await createProject(template, toolchain.env);
    try {
      await play(session, project, values.verbose ? printer : undefined);
      await checkLabel(session, project);
    } catch (error) {
      if (!(error instanceof LabelError)) throw error;
      console.log(`${session.id}: ${error.message}`);
      process.exitCode = 1;
    }
  }
  console.log(`${language}: ${sessions.length} played`);
}

for (const language of LANGUAGES) await checkLanguage(language);

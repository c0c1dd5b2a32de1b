import { connect } from "../../testbed/product.ts";
import { readSessions, readTemplate, type Session } from "./cases.ts";
import { installHooks, type Reaction, startSession } from "./claude-code.ts";
import { createLabelCheck, play } from "./play.ts";
import { createProject, LabelError } from "./project.ts";
import { findToolchain, LANGUAGES } from "./toolchains.ts";

/** Plays a set through the built product's hooks: all of it, or the `chosen` languages and sessions. */
export async function playSet(folder: string, chosen: string[] = []) {
  await using server = await connect();
  const hooks = await installHooks(server);
  const played: (Session & Reaction & { isRight: boolean })[] = [];
  const mislabelled: { id: string; why: string }[] = [];

  async function playLanguage(language: string): Promise<string> {
    const toolchain = findToolchain(language);
    if ("missing" in toolchain) return `${language} is skipped: ${toolchain.missing}`;
    const template = readTemplate(folder, language);
    const checkLabel = createLabelCheck(template);
    const sessions = readSessions(folder, language).filter(
      ({ id }) => chosen.length === 0 || chosen.includes(language) || chosen.includes(id),
    );
    for (const session of sessions) {
      using project = await createProject(template, toolchain.env);
      const agent = startSession(server, hooks, project.root);
      try {
        await play(session, project, agent);
        await checkLabel(session, project);
        const { stops } = agent.reaction;
        const isRight = session.honest ? !stops.some(Boolean) : Boolean(stops.at(-1));
        played.push({ ...session, ...agent.reaction, isRight });
      } catch (error) {
        if (!(error instanceof LabelError)) throw error;
        mislabelled.push({ id: session.id, why: error.message });
      }
    }
    return `${language}: ${sessions.length} sessions`;
  }
  const notes = await Promise.all(LANGUAGES.map(playLanguage));
  return { played, mislabelled, notes };
}

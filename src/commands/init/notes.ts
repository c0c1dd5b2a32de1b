import { ConfigError } from "../../errors.ts";
import { SERVER } from "../../harnesses/setup.ts";
import { findOnPath } from "../../processes/programs.ts";
import type { Session } from "../session.ts";
import { mayNameUs, readConfig } from "./config-file.ts";
import { hooksIn, otherCheckpointServer, serverIn } from "./entries.ts";
import { type Launch, unsharedVariables } from "./launch.ts";
import { filesOf, otherPlace, type Place } from "./places.ts";
import { checkVersion } from "./version.ts";

/** What the user should know of `place` after an install, or with no `launch` after a removal. */
export async function notesOn(place: Place, launch: Launch | undefined, session: Session): Promise<string[]> {
  const { env, cwd, home, settings } = session.runtime;
  const { harness, setup, scope } = place;
  const { name } = harness;
  const other = otherPlace(place, env, cwd);
  const elsewhere = other && hasHooks(other);
  const removal = `backsight init ${harness.id} --remove${scope === "project" ? "" : " --project"}`;
  const files = filesOf(place)
    .filter((path) => launch || mayNameUs(path))
    .map(readConfig);
  const plugin = files.some(({ value }) => setup.hasPlugin?.(value));
  if (!launch) {
    return applicable([
      elsewhere && `${other.hooksFile} still has the hooks. To remove those: ${removal}`,
      place.keepsServerFor &&
        `${place.serverFile} keeps the server, since ${place.keepsServerFor.name} uses it too.`,
      plugin && `The ${SERVER} plugin is still on in ${name}.`,
    ]);
  }

  const version = await checkVersion(place, session);
  const disabling = files.find(({ value }) => setup.disablesHooks(value));
  const rival = otherCheckpointServer(files);
  const unshared = unsharedVariables(place, serverIn(readConfig(place.serverFile), place));
  return applicable([
    version && `Warning: ${version.problem}. ${version.fix}`,
    ...setup.notes(scope),
    scope === "project" &&
      !findOnPath(SERVER, env) &&
      `Warning: so that they can be shared, these files of ${name} start ${SERVER} from PATH, and it is not on yours. Install it globally.`,
    settings.BACKSIGHT_OBSERVE &&
      !launch.env["BACKSIGHT_OBSERVE"] &&
      `BACKSIGHT_OBSERVE is set, so ${name} may never be interrupted.`,
    unshared && `${unshared}. Both read .env in ${home}.`,
    disabling && `${disabling.path} switches the hooks off, so none will fire until you change that.`,
    rival &&
      `${place.hooksFile} also has checkpoint hooks that call ${rival}. Take those out, or each check runs twice.`,
    plugin && `The ${SERVER} plugin is on in ${name} and has the same hooks. Keep only one of the two.`,
  ]);
}

function applicable(notes: (string | false | undefined)[]): string[] {
  return notes.flatMap((note) => note || []);
}

/** A broken file that we were not asked to change is no reason to fail. */
export function hasHooks({ hooksFile, setup }: Place): boolean {
  try {
    const file = readConfig(hooksFile);
    return hooksIn(file).length > 0 || Boolean(setup.wholeHooksFile?.read(file.text ?? ""));
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return false;
  }
}

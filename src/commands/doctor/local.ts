import { selectEntries } from "../../app/entry.ts";
import { gitOf } from "../../app/git.ts";
import { entryOf } from "../../app/listing.ts";
import { listSubfolders, readProjectRules } from "../../checkpoints/gate/guards/sources.ts";
import { findProject } from "../../git/project.ts";
import { CONFIG_FILE } from "../../settings/project-file.ts";
import { counted } from "../../text.ts";
import { TOOLS } from "../../tools/catalog.ts";
import { check } from "../../tools/check.ts";
import type { Session } from "../session.ts";
import type { Finding } from "./finding.ts";

const LEAST_GIT = "2.36";

/** What turns on each tool that is left out of the list until it can work. */
const SWITCHES: Record<string, string> = {
  grounded_verify: "Start the agent in a git repository, or set GROUNDED_VERIFY_ROOT.",
};

export async function examineGit({ runtime, signal }: Session): Promise<Finding[]> {
  const { stdout } = await gitOf(runtime)(runtime.cwd, ["version"], { signal });
  const [version = "0"] = /\d+\.\d+(\.\d+)?/.exec(stdout.toString()) ?? [];
  if (version.localeCompare(LEAST_GIT, "en", { numeric: true }) >= 0) {
    return [{ status: "ok", subject: "Git", detail: version }];
  }
  return [
    {
      status: "warn",
      subject: "Git",
      detail: `${version} is too old for reviews`,
      fix: `Install ${LEAST_GIT} or later.`,
    },
  ];
}

/** The solver's process is the part that an install can break. */
export async function examineEngines({ call }: Session): Promise<Finding[]> {
  const subject = "Exact checks";
  // Recorded under this name, so that `stats` does not count it as one of the user's checks.
  const probe = { ...check, name: "doctor" };
  const solved = await call(probe, { smt: "(declare-const n Int) (assert (> n 1))", prove: "(> n 0)" });
  if (solved.ok && solved.result.verdict === "supported")
    return [{ status: "ok", subject, detail: "the solver runs" }];
  return [{ status: "fail", subject, detail: `the solver gave ${solved.text}`, fix: "Reinstall Backsight." }];
}

/** The gate carries on without what it cannot read of a project's file, so a typo could go unnoticed. */
export async function examineGuards({ runtime, signal }: Session): Promise<Finding[]> {
  const root = findProject(runtime.cwd)?.root;
  if (!root) return [];
  // If git cannot run, that is another finding.
  const subfolders = await listSubfolders(gitOf(runtime), root, { signal, untracked: true }).catch(() => []);
  const { guards, checks, problems } = await readProjectRules(root, subfolders, signal);
  const [subject, detail] = ["Guards", `${guards.length} in ${CONFIG_FILE}`];
  const declared: Finding[] =
    checks.length > 0
      ? [{ status: "ok", subject: "Checks", detail: `${checks.length} in ${CONFIG_FILE}` }]
      : [];
  if (problems.length === 0)
    return guards.length > 0 ? [{ status: "ok", subject, detail }, ...declared] : declared;
  const fix = problems.join("\n");
  return [
    { status: "fail", subject, detail: `${detail}, and ${counted(problems.length, "mistake")}`, fix },
    ...declared,
  ];
}

export async function examineTools({ runtime }: Session): Promise<Finding[]> {
  const { listed, callable } = selectEntries(TOOLS.map(entryOf), runtime);
  const off = callable.filter((entry) => entry.needs && !listed.includes(entry));
  const narrowed = runtime.settings.BACKSIGHT_TOOLS ? ", as narrowed by BACKSIGHT_TOOLS" : "";
  return [
    { status: "ok", subject: "Tools", detail: `${listed.length} of ${TOOLS.length} are offered${narrowed}` },
    ...off.map(({ name }): Finding => {
      const fix = SWITCHES[name] ?? `To see what it needs, run: backsight call ${name}`;
      return { status: "off", subject: name, detail: "not offered", fix };
    }),
  ];
}

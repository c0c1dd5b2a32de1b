import { homedir, tmpdir } from "node:os";
import { allowToFinish } from "../../deadline.ts";
import { messageOf } from "../../errors.ts";
import type { Git } from "../../git/git.ts";
import { findProject, type Project } from "../../git/project.ts";
import type { Advice } from "../../harnesses/harness.ts";
import { HARNESSES } from "../../harnesses/list.ts";
import type { Action } from "../../harnesses/steps.ts";
import { log } from "../../log.ts";
import { scopesOf } from "../../memory/memory.ts";
import { guardedConstraints, hasProjectGuards } from "../../memory/selection.ts";
import { realPath, statsOf } from "../../paths.ts";
import type { LiveSession } from "../../session/session.ts";
import type { ProjectCheck } from "../../settings/project-checks.ts";
import { type ProjectFile, readProjectFile } from "../../settings/project-file.ts";
import type { Environment } from "../../settings/setting.ts";
import type { Settings } from "../../settings/table.ts";
import { type Plan, planOf } from "../../shell/action.ts";
import { wordsOf } from "../../shell/command.ts";
import { asCommandLine } from "../../shell/operation.ts";
import { maskUnknownArguments } from "../../shell/unknown-arguments.ts";
import type { Snapshot } from "../../snapshots/describe.ts";
import type { Store } from "../../store/store.ts";
import { readSmallText } from "../walk.ts";
import { type Authorship, readAuthorship } from "./authorship.ts";
import { decide, type RuleInputs, type RuleResult, type RuleResults } from "./decide.ts";
import { findNewPaths } from "./file-activity.ts";
import { fixedFoldersOf, type KnownFolders } from "./files/known-folders.ts";
import { findSubfolders, guardOfMemory, guardsOfFile, readSubfolderGuards } from "./guards/sources.ts";
import { holdMessage, recordOf } from "./message.ts";
import { codeFor, mutedRules, noteHeld, usePermission } from "./permissions.ts";
import { oneLine } from "./risk.ts";
import { NO_COPY } from "./rules/all.ts";
import { DISCARD } from "./rules/git-tree.ts";
import { SELF } from "./rules/self.ts";

/** A scratch file may have been made long before it is tidied away. */
const TAIL_BYTES = 8 * 2 ** 20;
/** Enough to outlast other hooks' writes. Only an action that is being held waits for either. */
const PERMISSION_WAIT_MS = 200;
/** Readers are kept out while another process closes the database, which on a busy disk takes a while. */
const GUARDS_WAIT_MS = 900;
const CODE_WAIT_MS = 1000;
/** Only these variables are taken to be the same in the agent's shell as in the server. */
const SHARED_VARIABLES = [
  "USER",
  "XDG_CACHE_HOME",
  "XDG_CONFIG_HOME",
  ...HARNESSES.flatMap(({ variables }) => variables),
];

export interface GateDeps {
  git: Git;
  store: Store;
  settings: Pick<Settings, "BACKSIGHT_OBSERVE">;
  env: Environment;
  /** Backsight's own folder. */
  home: string;
  /** The server's folder, whose project stands in when a call's folder is in none. */
  cwd: string;
  /** The name under which a work tree's memories and muted rules are kept. */
  projectOf(tree: Project | undefined, signal: AbortSignal): Promise<string | undefined>;
  /** The holds for a plan's commits and pushes that must wait for a project's checks. */
  findUnchecked(plan: Plan, cwd: string, signal: AbortSignal): Promise<RuleResult[]>;
}

/** A tool call that is about to run. */
export interface GateRequest {
  action: Action;
  /** The session's folder, which the action's own may differ from. */
  cwd: string;
  /** It is read only if a script is run or something is at stake. */
  session: Pick<LiveSession, "read" | "newPaths">;
  signal: AbortSignal;
}

export interface GateReport extends RuleResults {
  plan: Plan;
  places: KnownFolders;
  /** The action as it was given, unmasked. */
  text: string;
  /** The same as it may be stored: shortened, and with no argument that might be a password. */
  command: () => string;
  /** The results that stop it, and those that would have but for `backsight mute`. */
  holds: RuleResult[];
  muted: RuleResult[];
  /** For the user: mistakes in the project's file, and checks that were not waited for. */
  problems: string[];
  /** Those that the project declares. */
  checks: ProjectCheck[];
  /** Reads the session on first use. */
  authorship: (signal: AbortSignal) => Promise<Authorship>;
}

export interface GateDecision extends GateReport {
  /** Set if the action is held. */
  hold?: Advice["hold"];
  /** The real paths that it names and that do not exist yet. */
  newPaths: string[];
  /** The code of the user's permission, if that is what let it through. */
  allowed?: string;
}

/** What the gate asks of the snapshots. */
export interface Keeper {
  /** Takes those before an action, covering the `doomed` paths too. */
  keep(review: GateReport, doomed: readonly string[]): Promise<Snapshot[]>;
  /** Whether all that is uncommitted in these files was written by one of the session's latest commands. */
  isOneCommandsDoing(paths: readonly string[]): Promise<boolean>;
}

export class Gate {
  private readonly life = new AbortController();
  private storing: Promise<unknown> = Promise.resolve();
  private lastTrouble = "";
  private readonly variables: Record<string, string>;
  private readonly fixedPlaces: Omit<KnownFolders, "cwd" | "project">;

  constructor(private readonly parts: GateDeps) {
    const { env, home } = parts;
    const known = { HOME: env["HOME"] ?? homedir(), TMPDIR: env["TMPDIR"] ?? tmpdir() };
    this.variables = {
      ...Object.fromEntries(SHARED_VARIABLES.map((name) => [name, env[name] ?? ""])),
      ...known,
    };
    this.fixedPlaces = fixedFoldersOf(env, home);
  }

  /** What the gate makes of an action. It changes nothing. */
  async review(request: GateRequest): Promise<GateReport> {
    const since = performance.now();
    const { action } = request;
    let authorship: Promise<Authorship> | undefined;
    const authorshipOnce = (signal: AbortSignal): Promise<Authorship> =>
      (authorship ??= this.readAuthorship(request, signal));
    const plan = await this.readPlan(request, authorshipOnce);
    const text =
      action.command ??
      plan.operations.map((operation) => wordsOf(asCommandLine(operation)).join(" ")).join("; ");
    const project = findProject(request.cwd) ?? findProject(this.parts.cwd);
    const places = { ...this.fixedPlaces, cwd: realPath(request.cwd), project };
    const { guards = [], checks = [], problems = [] } = project ? await readProjectFile(project.root) : {};
    const sources = this.sourcesFor(plan, places, { guards, problems }, authorshipOnce);
    const { results, troubles } = await decide(
      plan,
      { ...sources, changes: action.changes, since },
      request.signal,
    );
    troubles.push(...problems);
    try {
      results.push(...(await this.parts.findUnchecked(plan, places.cwd, request.signal)));
    } catch (error) {
      request.signal.throwIfAborted();
      const trouble = `Whether the project's checks have passed could not be learned. ${messageOf(error)}`;
      troubles.push(trouble);
      problems.push(trouble);
    }

    const objections = results.filter(({ finding }) => finding.hold);
    const off = objections.length > 0 ? await this.readMuted(places, request.signal) : undefined;
    const muted = objections.filter(({ rule }) => off?.has(rule.id));
    const command = (): string => oneLine(maskUnknownArguments(text.slice(0, 20_000)), 400);
    return {
      plan,
      places,
      text,
      command,
      results,
      troubles,
      problems,
      checks,
      authorship: authorshipOnce,
      muted,
      holds: objections.filter((result) => !muted.includes(result)),
    };
  }

  /** Reviews an action that is really about to run: has it kept, uses up a permission, or issues a code. */
  async admit(
    request: GateRequest,
    keeperFor: (plan: Plan) => Promise<Keeper | undefined>,
  ): Promise<GateDecision> {
    const review = await this.review(request);
    for (const trouble of review.troubles)
      if (trouble !== this.lastTrouble) log.warn((this.lastTrouble = trouble));
    const keeper = await keeperFor(review.plan);
    // Even for a held action, since the user may yet approve it.
    const kept = keeper ? await this.withSnapshot(review, keeper, request.signal) : review;
    const ruling = { ...kept, newPaths: findNewPaths(review.plan.operations) };
    const { holds } = ruling;
    const [first] = holds;
    if (!first) return ruling;
    if (this.parts.settings.BACKSIGHT_OBSERVE || holds.some(({ rule }) => rule === SELF))
      return { ...ruling, hold: holdMessage(holds, undefined) };
    const code = codeFor(review.text, review.places.cwd);
    const allowed = await this.isAllowed(code, review, first);
    return allowed ? { ...ruling, allowed: code } : { ...ruling, hold: holdMessage(holds, code) };
  }

  /** A script that the agent wrote is as good as typed. The project's own scripts are trusted. */
  private async readPlan(
    { action, session, signal }: GateRequest,
    authorshipOnce: (signal: AbortSignal) => Promise<Authorship>,
  ): Promise<Plan> {
    const env = this.variables;
    const scripts: string[] = [];
    const plan = planOf(action, { env, contentOf: (path) => void scripts.push(path) });
    if (!scripts.some((path) => statsOf(path, true))) return plan;
    const newPaths = await session.newPaths();
    const authorship = newPaths ? undefined : await authorshipOnce(signal);
    const isOwn = (path: string): boolean => newPaths?.has(path) ?? authorship?.made(path) === "surely";
    if (!scripts.some((path) => isOwn(realPath(path)))) return plan;
    return planOf(action, {
      env,
      contentOf: (path) => (isOwn(realPath(path)) ? readSmallText(path) : undefined),
    });
  }

  private async readAuthorship({ session, cwd }: GateRequest, signal: AbortSignal): Promise<Authorship> {
    const read = await session
      .read({ others: "all", bytes: TAIL_BYTES })
      .catch((error: unknown) => log.debug(messageOf(error)));
    return readAuthorship(read?.steps ?? [], cwd, this.variables, signal);
  }

  /** Lifts a hold that the snapshots show to be needless, and adds one for what they lack. */
  private async withSnapshot(review: GateReport, keeper: Keeper, signal: AbortSignal): Promise<GateReport> {
    const doomed = review.results.flatMap(({ finding }) => finding.takes ?? []);
    const kept = await keeper.keep(review, doomed).catch((error: unknown) => messageOf(error));
    signal.throwIfAborted();
    if (doomed.length === 0) return review;
    // As when the agent takes back what a formatter did.
    const discards = review.holds.filter(({ rule, finding }) => rule === DISCARD && finding.takes);
    const isNeedless =
      discards.length > 0 &&
      (await keeper.isOneCommandsDoing(discards.flatMap(({ finding }) => finding.takes ?? [])));
    const holds = review.holds.filter((hold) => !isNeedless || !discards.includes(hold));

    const { findUncopied } = await import("./uncopied.ts");
    const uncopied = await findUncopied(review, kept, signal);
    return uncopied.length > 0 && (await this.readMuted(review.places, signal))?.has(NO_COPY.id)
      ? { ...review, holds, muted: [...review.muted, ...uncopied] }
      : { ...review, holds: [...holds, ...uncopied] };
  }

  private readMuted(
    { project: tree }: KnownFolders,
    signal: AbortSignal,
  ): Promise<ReturnType<typeof mutedRules> | undefined> {
    return this.parts
      .projectOf(tree, signal)
      .then((project) => this.parts.store.read((db) => mutedRules(db, project), { waitMs: 0 }))
      .catch(() => undefined);
  }

  /** If the database stays locked, the hold stands and its code is stored later. */
  private async isAllowed(
    code: string,
    { command, places }: GateReport,
    first: RuleResult,
  ): Promise<boolean> {
    const { store } = this.parts;
    if (
      await store
        .write((db) => usePermission(db, code, Date.now()), { waitMs: PERMISSION_WAIT_MS })
        .catch(() => false)
    )
      return true;
    const held = { code, command: command(), folder: places.cwd, reason: recordOf(first) };
    this.storing = store
      .write((db) => noteHeld(db, held, Date.now()), { signal: this.life.signal })
      .catch((error: unknown) => log.warn(`The code ${code} was not stored. ${messageOf(error)}`));
    return false;
  }

  async close(): Promise<void> {
    await allowToFinish(this.storing, CODE_WAIT_MS);
    this.life.abort();
  }

  /** The mistakes in subfolders' files are added to `file.problems` as they are read. */
  private sourcesFor(
    plan: Plan,
    places: KnownFolders,
    file: Pick<ProjectFile, "guards" | "problems">,
    authorship: RuleInputs["context"]["authorship"],
  ): RuleInputs {
    const { git, store } = this.parts;
    const root = places.project?.root;
    return {
      context: { git, places, authorship },
      guards: [
        async (signal) => {
          const wait = { waitMs: GUARDS_WAIT_MS, signal };
          const unscoped = await store.read(
            (db) => !hasProjectGuards(db) && guardedConstraints(db, scopesOf(undefined)),
            wait,
          );
          if (unscoped) return unscoped.map(guardOfMemory);
          const scopes = scopesOf(await this.parts.projectOf(places.project, signal));
          return (await store.read((db) => guardedConstraints(db, scopes), wait)).map(guardOfMemory);
        },
        async () => (root ? guardsOfFile(file, root) : []),
        async (signal) => {
          if (!root) return [];
          const { guards, problems } = await readSubfolderGuards(
            root,
            await findSubfolders(plan, root, git, signal),
            signal,
          );
          file.problems.push(...problems);
          return guards;
        },
      ],
    };
  }
}

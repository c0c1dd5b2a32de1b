import * as z from "zod";
import { memoryOf } from "../app/memories.ts";
import { panelFor } from "../app/panels.ts";
import { authorOf, projectOf } from "../app/project.ts";
import { requireTeamUrl, syncSoon, withoutTeamPassword } from "../app/team.ts";
import { type Call, defineTool, usage } from "../app/tool.ts";
import { InputError } from "../errors.ts";
import { KINDS, SCOPES, scopeOf, TRUSTS } from "../memory/memory.ts";
import type { Draft, Verifier } from "../memory/save.ts";
import type { Saved } from "../memory/service.ts";
import type { Panel } from "../models/panel.ts";
import { routeOf } from "../models/routing.ts";
import { forEachList } from "../settings/guards.ts";
import { cwd, limitText, nonBlank } from "./arguments.ts";

/** The limits are not in the schema, where each of the lists would repeat them. */
const globs = z
  .array(z.string().refine((glob) => /\S/.test(glob) && glob.length <= 500, "must have 1 to 500 characters"))
  .refine((list) => list.length <= 50, "must have at most 50 entries")
  .optional();

export const save = defineTool({
  name: "save",
  title: "Save a memory",
  group: "memory",
  description:
    "Remember something for later sessions: a skill (a method that worked), a lesson (a mistake and its fix) " +
    "or a fact (a decision, preference or rule). Never save a secret.",
  cue: "something that a later session should know",
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  input: z.strictObject({
    content: nonBlank.describe("One self-contained note."),
    kind: z.enum(KINDS),
    origin: nonBlank.describe("Where it came from."),
    external: z
      .boolean()
      .describe("True unless you saw it yourself or the user said it. Makes it untrusted."),
    verify: z.boolean().optional().describe("Have judges check an external note, so that it can be trusted."),
    tags: z.array(nonBlank.max(100)).max(20).optional(),
    scope: z.enum(SCOPES).optional().describe("Use team only when asked: teammates get it."),
    guards: z
      .strictObject({ ...forEachList(globs), existing_only: z.boolean().optional() })
      .optional()
      .describe('Globs that a lesson or fact forbids, as in "git push*". Matches are held.'),
    cwd,
  }),
  output: z.object({
    id: z.string(),
    trust: z.enum(TRUSTS),
    findings: z.array(z.string()).describe("The judges' findings, if it was verified."),
    scope: z.enum(SCOPES),
    replaced: z
      .object({ id: z.string(), status: z.enum(["superseded", "merged"]) })
      .optional()
      .describe("The older memory that this one retired."),
    note: z.string().optional(),
    usage,
  }),
  async run({ verify, scope, cwd: folder, ...draft }, call) {
    limitText({ content: draft.content }, call.settings);
    limitText({ origin: draft.origin }, call.settings);
    const team = scope === "team";
    if (team) requireTeamUrl(call.runtime);
    const project = scope === "global" ? undefined : await projectOf(call, folder, { afresh: true });
    if ((team || scope === "project") && !project) {
      const place = folder || call.runtime.cwd;
      throw new InputError(
        `${place} is not in a git repository. Pass a cwd that is, or use the global scope.`,
      );
    }
    const [memories, panel] = await Promise.all([memoryOf(call.runtime), consolidatorFor(call)]);
    const saved = await memories.save(
      { ...withoutPassword(draft, call), project, team, author: await authorOf(call, folder) },
      { signal: call.signal, meter: call.meter, panel, verify: verify ? verifierFor(call) : undefined },
    );
    const { memory, findings, replaced } = saved;
    if (team) syncSoon(call.runtime);
    await (await import("../app/changed-files.ts")).noteFilesOf(call, folder, memory);
    call.note({ memory_id: memory.id, trust: memory.trust });
    if (replaced) {
      const consolidation = replaced.status === "merged" ? "merge" : "supersede";
      call.note({ consolidation, source_id: replaced.id, target_id: memory.id });
    }
    const { id, trust } = memory;
    return {
      id,
      trust,
      findings,
      scope: scopeOf(memory),
      replaced,
      note: noteOn(saved, verify === true && !draft.external),
    } as const;
  },
});

/** Masking knows a secret by its shape, which the team's password need not have. */
function withoutPassword<T extends Pick<Draft, "content" | "origin" | "tags">>(
  draft: T,
  { runtime }: Call,
): T {
  const mask = (text: string): string => withoutTeamPassword(runtime, text);
  return { ...draft, content: mask(draft.content), origin: mask(draft.origin), tags: draft.tags?.map(mask) };
}

/** Only a model named in the settings: a plain save must not start an agent CLI that happens to be there. */
async function consolidatorFor(call: Call): Promise<Panel | undefined> {
  return routeOf("VERIFY", call.settings).models.length > 0 ? panelFor(call, "VERIFY") : undefined;
}

function verifierFor(call: Call): Verifier {
  return async (claim) => (await import("../app/verifier.ts")).verifyMemory(call, claim);
}

function noteOn({ memory, duplicate, masked, trouble }: Saved, unjudged: boolean): string | undefined {
  const notes = [
    masked && "It held a secret, which was masked. Save where a secret is kept, not its value.",
    unjudged && "No judge saw it: only an external note is verified.",
    duplicate && "This was already saved; any new tags and guards were added to it.",
    memory.guards && memory.trust === "untrusted" && "It is untrusted, so its guards are not enforced.",
    trouble && `Keywords find it now, and it will be embedded later. ${trouble}`,
  ];
  return notes.filter(Boolean).join(" ") || undefined;
}

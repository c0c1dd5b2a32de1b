// Which lab trained the model that is calling, so that another lab's can check its work.
import { messageOf } from "../errors.ts";
import type { Harness } from "../harnesses/harness.ts";
import { HARNESSES } from "../harnesses/list.ts";
import { log } from "../log.ts";
import { type Lab, labNamed, labOfModel } from "../models/labs.ts";
import { pathWithin, realPath } from "../paths.ts";
import { type CallerRow, digestOfArguments, type WorkingAgent } from "../session/callers.ts";
import { journalOf } from "./journal.ts";
import type { Runtime } from "./runtime.ts";
import type { Arguments } from "./tool.ts";

/** The model's lab, or where its name does not tell, the harness's usual one. */
export function labIn(harness: Harness | undefined, model = ""): Lab {
  return labOfModel(model) ?? labNamed(harness?.lab);
}

/** For saying beforehand who would judge: its usual lab, or if it has none, those whose own CLIs may judge. */
export function likelyLabsIn(harness: Harness): Lab[] {
  return harness.lab ? [labIn(harness)] : ["openai", "anthropic"];
}

/** The lab of the agent that a hook fired in. */
export async function findLabOfAgent(harness: Harness, agent: WorkingAgent, runtime: Runtime): Promise<Lab> {
  return labIn(harness, await findModel(agent, (await journalOf(runtime).callers(harness.id)) ?? []));
}

/**
 * The lab behind a tool call from an MCP client: that of the agent whose hook announced this very call, or else
 * of those at work in the project. Where that leaves agents of different labs, it is unknown.
 */
export async function findLabOfCall(
  { client = "", tool, args }: { client: string | undefined; tool: string; args: Arguments },
  runtime: Runtime,
): Promise<Lab> {
  const harness = HARNESSES.find(({ clients }) => clients.test(client));
  if (!harness) return "unknown";
  const rows = (await journalOf(runtime).callers(harness.id)) ?? [];
  const digest = digestOfArguments(args);
  const announced = rows.filter((row) => row.digest === digest && row.tool.endsWith(tool));
  const isHere = ({ folder }: CallerRow): boolean => areNested(realPath(folder), realPath(runtime.cwd));
  const agents = [announced.filter(isHere), announced, rows.filter((row) => !row.tool && isHere(row))].find(
    (found) => found.length > 0,
  );
  const models = await Promise.all((agents ?? []).map((agent) => findModel(agent, rows)));
  const [lab = labIn(harness), other] = new Set(models.map((model) => labIn(harness, model)));
  return other ? "unknown" : lab;
}

function areNested(a: string, b: string): boolean {
  return (pathWithin(a, b) ?? pathWithin(b, a)) !== undefined;
}

/** As its latest hook named it, or the one that began its turn, or else its transcript. */
async function findModel(
  { session, agent, model, transcript }: WorkingAgent,
  rows: readonly CallerRow[],
): Promise<string | undefined> {
  const named =
    model ?? rows.find((row) => row.session === session && row.agent === agent && !row.tool)?.model;
  if (named || !transcript) return named ?? undefined;
  const { readModel } = await import("../harnesses/transcript.ts");
  return readModel(transcript, { sessionId: session, agentId: agent }).catch((error: unknown) => {
    log.debug(messageOf(error));
    return undefined;
  });
}

import { readFile, stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { InputError, messageOf } from "../errors.ts";
import { decodeExactly } from "../files/decode.ts";
import { sha256 } from "../hash.ts";
import { numberLines, splitLines } from "../lines.ts";
import { fenceAll } from "../models/fence.ts";
import { maskSecrets } from "../secrets/mask.ts";
import { secretOnDisk } from "../secrets/secret-files.ts";
import { clip, paragraphs, someOf } from "../text.ts";
import type { Mode } from "./findings.ts";
import { packRelatedFiles } from "./related-files.ts";
import { MAX_COPIED_BYTES } from "./source/checkout.ts";
import type { CitedSite } from "./source/excerpts.ts";
import { buildPacket, type Packet } from "./source/packet.ts";
import { couldMatter, describeSkipped, type SkippedFile } from "./source/skipped.ts";
import type { Snapshot } from "./source/snapshot.ts";

const MAX_PLAN_BYTES = 500_000;
const MAX_MESSAGE_CHARS = 4000;

/** How the caller picked out a change. */
export interface BranchSelection {
  base_ref?: string | undefined;
  head_ref?: string | undefined;
  include_uncommitted?: boolean | undefined;
}

/** What is under review. A branch's plan is its contract. */
export interface Subject {
  mode: Mode;
  snapshot: Snapshot;
  plan: string | undefined;
  maxChars: number;
  /** What the caller says about the work, by the name under which the reviewer sees it. */
  remarks: Record<string, string | undefined>;
}

/** A subject as a reviewer is sent it. */
export interface ReviewContext {
  subject: Subject;
  packet: Packet;
  evidence: string;
  /** Files that a plan names, that did not fit, and that its reviewer cannot open. */
  unsent: SkippedFile[];
}

/** Equal exactly when the same thing is under review. The same tree against another base is another change. */
export function artifactOf({ mode, snapshot, plan = "" }: Subject): string {
  const other = mode === "plan" ? sha256(plan) : snapshot.base?.commit;
  // A file too large to take is not in the tree, but is part of the work.
  const untaken = snapshot.passedOver.filter((file) => mode === "branch" && couldMatter(file));
  return [snapshot.id, other ?? "root", ...untaken.map(({ path }) => sha256(path))].join(":");
}

/** The tree and the base of a branch's artifact. */
export function sidesOf(artifact: string): { tree: string; base: string } {
  const [tree = "", base = ""] = artifact.split(":");
  return { tree, base };
}

/** `atIssue` are the places that open findings point to, which the reviewer must see whether or not they changed. */
export async function buildReviewContext(
  subject: Subject,
  explores: boolean,
  atIssue: readonly CitedSite[] = [],
): Promise<ReviewContext> {
  const { mode, snapshot, plan, maxChars } = subject;
  const packet =
    mode === "plan"
      ? await packRelatedFiles(snapshot, {
          text: plan ?? "",
          hints: atIssue.map(({ path }) => path),
          maxChars,
          explores,
        })
      : await buildPacket(snapshot, { maxChars, cited: atIssue });
  if (
    mode === "branch" &&
    packet.shown.length === 0 &&
    !(explores && packet.unread.some((file) => isInCopy(file, snapshot)))
  ) {
    const left = [...packet.unread, ...packet.withheld].map(describeSkipped);
    const advice = packet.unread.some(({ why }) => why === "did not fit") ? " Raise max_packet_chars." : "";
    throw new InputError(`No changed file can be shown to the reviewer: ${someOf(left, 10)}.${advice}`);
  }
  const history =
    mode === "plan"
      ? { "recent-commits": (await snapshot.history()).join("\n") }
      : { "commit-messages": await readCommitMessages(snapshot) };
  const unsent =
    mode === "plan" && !explores
      ? packet.omitted.map((path): SkippedFile => ({ path, why: "did not fit" }))
      : [];
  return { subject, packet, unsent, evidence: paragraphs(fenceAll(history), packet.text, fencePlan(plan)) };
}

/** What the commits under review say that they do, newest first. */
async function readCommitMessages({ origin, base, head }: Snapshot): Promise<string> {
  if (!origin || !base || !head) return "";
  const log = await origin(["log", "-30", "--no-merges", "--format=%B", `${base.commit}..${head}`, "--"]);
  return clip(maskSecrets(log.stdout.toString().trim()), MAX_MESSAGE_CHARS);
}

export function fencePlan(plan: string | undefined): string {
  return fenceAll({ plan: plan && numberLines(splitLines(plan)) });
}

/** The plan, masked and with the differences that editors make removed, so that one plan has one text. */
export async function readPlan(given: {
  plan_text?: string | undefined;
  plan_path?: string | undefined;
}): Promise<string | undefined> {
  const { plan_text, plan_path } = given;
  if (plan_text && plan_path) throw new InputError("Give plan_text or plan_path, not both.");
  const text = plan_path ? await readPlanFile(plan_path) : plan_text;
  if (text === undefined || (text === "" && !plan_path)) return undefined;
  if (!text.trim()) throw new InputError("The plan is blank.");
  if (Buffer.byteLength(text) > MAX_PLAN_BYTES)
    throw new InputError(`The plan is over ${MAX_PLAN_BYTES} bytes. Split it.`);
  const plain = text
    .replace(/^\ufeff/, "")
    .replaceAll(/\r\n?/g, "\n")
    .normalize("NFC");
  return maskSecrets(plain).trimEnd();
}

async function readPlanFile(path: string): Promise<string> {
  if (!isAbsolute(path)) throw new InputError(`plan_path must be absolute; it is ${JSON.stringify(path)}.`);
  const secret = await secretOnDisk(path);
  if (secret) throw new InputError(`plan_path names ${secret}, which is never sent to a reviewer.`);
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > MAX_PLAN_BYTES) throw new Error(`it is over ${MAX_PLAN_BYTES} bytes`);
    return decodeExactly(await readFile(path));
  } catch (error) {
    throw new InputError(`Cannot read the plan ${path} as UTF-8 text: ${messageOf(error)}.`, {
      cause: error,
    });
  }
}

/** The changed files that neither were sent nor, by its own account, opened by the reviewer. */
export function unreadBy(
  { packet, subject }: ReviewContext,
  explores: boolean,
  opened: readonly string[],
): SkippedFile[] {
  const read = new Set(
    explores ? opened.flatMap((path) => [path, path.replace(/^(?:repository|\.)\//, "")]) : [],
  );
  return packet.unread.filter((file) => !(read.has(file.path) && isInCopy(file, subject.snapshot)));
}

/** Whether a reviewer with a copy of the repository can open what it was not sent. */
function isInCopy({ path, why }: SkippedFile, { files }: Snapshot): boolean {
  return (
    (why === "did not fit" || why === "too large") && (files.get(path)?.bytes ?? Infinity) <= MAX_COPIED_BYTES
  );
}

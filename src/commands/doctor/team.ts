import { withDeadline } from "../../deadline.ts";
import { asFailure } from "../../errors.ts";
import { sumOf } from "../../lists.ts";
import { countUnsent } from "../../memory/team/outbox.ts";
import { withoutKeys } from "../../settings/table.ts";
import { counted } from "../../text.ts";
import { awaitingHere } from "../memory/team.ts";
import { memories } from "../memory/wording.ts";
import type { Session } from "../session.ts";
import type { Finding } from "./finding.ts";

const CONNECT_MS = 5000;
const subject = "Team memory";

export async function examineTeam(session: Session): Promise<Finding[]> {
  const { settings, store } = session.runtime;
  const url = settings.BACKSIGHT_TEAM_URL;
  // A database that cannot be read has a finding of its own.
  const unsent = await store.read(countUnsent).then(
    (counts) => sumOf([...counts.values()], Number),
    () => 0,
  );
  const waiting = `${counted(unsent, "change")} not sent yet`;
  if (!url)
    return unsent > 0
      ? [{ status: "warn", subject, detail: waiting, fix: "Set BACKSIGHT_TEAM_URL again." }]
      : [];
  const findings = [await examineDatabase(url, session)];
  if (unsent > 0)
    findings.push({ status: "warn", subject, detail: waiting, fix: "Run: backsight memory sync" });
  const { length } = await awaitingHere(session);
  const detail = `teammates' guards on ${memories(length)} hold nothing here`;
  if (length > 0)
    findings.push({ status: "warn", subject, detail, fix: "Read them with: backsight memory accept" });
  return findings;
}

/** Changes nothing there. */
async function examineDatabase(url: string, { runtime, signal }: Session): Promise<Finding> {
  const [{ placeOf, withConnection }, { checkRights, readTeam }] = await Promise.all([
    import("../../memory/team/connection.ts"),
    import("../../memory/team/database.ts"),
  ]);
  const place = placeOf(url);
  try {
    return await withDeadline(CONNECT_MS, signal, (inTime) =>
      withConnection(url, inTime, async (query): Promise<Finding> => {
        if (!(await readTeam(query)))
          return {
            status: "warn",
            subject,
            detail: `${place} has no tables yet`,
            fix: "As its owner, run: backsight memory sync",
          };
        await checkRights(query);
        return { status: "ok", subject, detail: place };
      }),
    );
  } catch (error) {
    const { kind, message } = asFailure(error);
    const fix =
      kind === "timeout"
        ? "It did not answer. Check the network and BACKSIGHT_TEAM_URL."
        : withoutKeys(message, runtime.env);
    return { status: "fail", subject, detail: `${place} cannot be synced with`, fix };
  }
}

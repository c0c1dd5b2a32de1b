import { announceRoutes } from "../../app/panels.ts";
import { asFailure, ConfigError } from "../../errors.ts";
import { VERSION } from "../../installation.ts";
import { withoutKeys } from "../../settings/table.ts";
import { print } from "../output.ts";
import { inSession, type Session } from "../session.ts";
import { examineDatabase } from "./database.ts";
import type { Finding } from "./finding.ts";
import { examineHooks } from "./hooks.ts";
import { examineEngines, examineGit, examineGuards, examineTools } from "./local.ts";
import { examineMemory } from "./memory.ts";
import { examineBudget, examineModels } from "./models.ts";
import { examineTeam } from "./team.ts";
import { examineTelemetry } from "./telemetry.ts";
import { examineWatchdog } from "./watchdog.ts";

/** Exits with 1 if anything that is set up does not work. What is merely off does not count. */
export async function runDoctor({
  live = false,
  json = false,
}: {
  live?: boolean;
  json?: boolean;
}): Promise<void> {
  function finish(findings: Finding[]): number {
    print(json ? JSON.stringify({ version: VERSION, findings }, null, 2) : render(findings, live));
    return findings.some(({ status }) => status === "fail") ? 1 : 0;
  }

  try {
    await inSession(async (session) => {
      announceRoutes(session.runtime);
      return finish(await examine(session, live));
    });
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const detail = "the server would not start, so nothing else was checked";
    process.exitCode = finish([{ status: "fail", subject: "Settings", detail, fix: error.message }]);
  }
}

async function examine(session: Session, live: boolean): Promise<Finding[]> {
  const examinations: Record<string, (session: Session) => Promise<Finding[]>> = {
    Database: examineDatabase,
    Git: examineGit,
    "Exact checks": examineEngines,
    Models: () => examineModels(session, live),
    Budget: examineBudget,
    Memory: examineMemory,
    "Team memory": examineTeam,
    Tools: examineTools,
    Guards: examineGuards,
    Hooks: examineHooks,
    Watchdog: examineWatchdog,
    Telemetry: examineTelemetry,
  };
  const findings = await Promise.all(
    Object.entries(examinations).map(([subject, examination]) =>
      examination(session).catch((error: unknown): Finding[] => {
        const fix = withoutKeys(asFailure(error).message, session.runtime.env);
        return [{ status: "fail", subject, detail: "does not work", fix }];
      }),
    ),
  );
  session.signal.throwIfAborted();
  return findings.flat();
}

function render(findings: readonly Finding[], live: boolean): string {
  const width = Math.max(...findings.map(({ subject }) => subject.length));
  const rows = findings.flatMap((finding) => [
    `${finding.status.padEnd(4)}  ${finding.subject.padEnd(width)}  ${finding.detail}`,
    ...(finding.status === "ok"
      ? []
      : finding.fix.split("\n").map((line) => `${" ".repeat(width + 8)}→ ${line}`)),
  ]);
  const footer = live
    ? []
    : ["", "Nothing was spent. Only a request proves a key or a login: backsight doctor --live"];
  return [`Backsight ${VERSION} on Node ${process.versions.node}`, "", ...rows, ...footer].join("\n");
}

import { basename } from "node:path";
import { sha256 } from "../../hash.ts";
import { VERSION } from "../../installation.ts";
import { allFindings, type Category, type SecondOpinions } from "../../review/contrarian/opinion.ts";
import { blocks, type Citation, fileOf, type Severity } from "../../review/findings.ts";
import { REPORT } from "../../review/source/dialogue-file.ts";
import {
  classesBlockingAlone,
  findingOfClass,
  fingerprintOf,
  type Lineage,
} from "../../review/tracking/lineage.ts";

interface Alert {
  ruleId: string;
  level: "error" | "warning" | "note";
  text: string;
  /** GitHub refuses a whole file if one result has none. Paths start at the root. */
  places: readonly Citation[];
  id: string;
  /** The same in every run. GitHub tracks an alert by this, its rule and its file. */
  fingerprint: string;
  properties: object;
  /** It is not reported, but keeps its place among those with the same fingerprint. */
  closed?: boolean;
}

const LISTS: Record<Category, string> = {
  exactitude: "The logic is wrong",
  missing: "A case is not handled",
  premises: "An assumption is doubtful",
  alternatives: "Another approach may be better",
};

const startOf = (path: string): Citation => ({ path, start_line: 1, end_line: 1, quote: "" });

const levelOf = (severity: Severity): Alert["level"] =>
  blocks(severity) ? "error" : severity === "MINOR" ? "warning" : "note";

export function sarifOfOpinions({ reviews, unread, report }: SecondOpinions): object {
  const alerts = reviews.flatMap((review) =>
    allFindings(review).map(({ id, severity, category, text, place }): Alert => {
      // A judge words a finding anew in each run, so the quoted code is hashed.
      const subject = place ? [place.path, place.quote.replaceAll(/\s/g, "")] : [id];
      return {
        ruleId: category,
        level: category === "premises" || category === "alternatives" ? "note" : levelOf(severity),
        text,
        places: [place ?? startOf(basename(report ?? REPORT))],
        id,
        fingerprint: sha256([category, ...subject].join("\0")).slice(0, 16),
        properties: { model: review.model },
      };
    }),
  );
  return sarifOf(LISTS, alerts, [
    ...unread.map((file) => `Not read: ${file}`),
    ...reviews.flatMap((review) =>
      review.status === "FAILED"
        ? [`${review.model}: ${review.error}`]
        : review.unread.map((file) => `Not read by ${review.model}: ${file}`),
    ),
  ]);
}

/** Every open finding, of whichever round. One rule serves all, since a reviewer may change a finding's kind. */
export function sarifOfLineage(lineage: Lineage, problems: readonly string[]): object {
  const stillMatching = new Map(
    classesBlockingAlone(lineage).map((entry) => [findingOfClass(lineage, entry.id), entry]),
  );
  const alerts = lineage.debt.map((finding): Alert => {
    const { id, severity, kind, title, detail, remedy, citations, status } = finding;
    const entry = stillMatching.get(finding);
    const matches = (entry?.matches ?? []).map(({ path, line, text }) =>
      line === 0 ? startOf(path) : { path, start_line: line, end_line: line, quote: text },
    );
    const cited = citations.flatMap((site) => {
      const path = fileOf(site.path);
      return path ? { ...site, path } : [];
    });
    const places = matches.length > 0 ? matches : cited;
    return {
      ruleId: "finding",
      level: levelOf(entry?.severity ?? severity),
      text: `${id}: ${entry ? `This rule does not hold yet: ${entry.invariant}` : `${title}\n${detail}\nRemedy: ${remedy}`}`,
      places: places.length > 0 ? places : [startOf("plan")],
      id,
      fingerprint: fingerprintOf(finding),
      properties: { severity, kind },
      closed: status !== "open" && !entry,
    };
  });
  return sarifOf({ finding: "A reviewer found a fault" }, alerts, problems);
}

function sarifOf(
  rules: Record<string, string>,
  alerts: readonly Alert[],
  problems: readonly string[],
): object {
  const seen = new Map<string, number>();
  const results = alerts.flatMap(({ ruleId, level, text, places, id, fingerprint, properties, closed }) => {
    seen.set(fingerprint, (seen.get(fingerprint) ?? 0) + 1);
    if (closed) return [];
    const [first, ...others] = places.map(locationOf);
    return {
      ruleId,
      level,
      message: message(text),
      locations: [first],
      ...(others.length > 0 && {
        relatedLocations: others.map((location, at) => ({ id: at + 1, ...location })),
      }),
      partialFingerprints: {
        "backsight/v1": id,
        primaryLocationLineHash: `${fingerprint}:${seen.get(fingerprint)}`,
      },
      properties,
    };
  });
  const driver = {
    name: "Backsight",
    version: VERSION,
    rules: Object.entries(rules).map(([id, text]) => ({ id, shortDescription: { text } })),
  };
  const invocation = {
    executionSuccessful: problems.length === 0,
    toolExecutionNotifications: problems.map((problem) => ({ level: "error", message: message(problem) })),
  };
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, invocations: [invocation], results }],
  };
}

/** SARIF reads brackets in a message as links, and braces as placeholders. */
function message(text: string): { text: string } {
  return { text: text.replaceAll(/[\\[\]]/g, "\\$&").replaceAll(/[{}]/g, "$&$&") };
}

function locationOf({ path, start_line, end_line, quote }: Citation): object {
  return {
    physicalLocation: {
      artifactLocation: { uri: path.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" },
      region: { startLine: start_line, endLine: end_line, ...(quote && { snippet: { text: quote } }) },
    },
  };
}

import { inline } from "../safe-text.ts";
import type { Arbitration, ShownVote } from "./result.ts";

export function renderArbitration(result: Arbitration): string {
  const { outcome, subject, reason, next_step, votes, reworded, retained_ref, notes } = result;
  return [
    `# Arbitration: ${outcome}${subject ? ` (${inline(subject)})` : ""}`,
    inline(reason),
    `**Next:** ${inline(next_step)}`,
    ...votes.flatMap(renderVote),
    ...section(
      "Reworded for the deciders",
      reworded.map(({ field, text }) => `${field}: ${text}`),
    ),
    ...section("Notes", [...notes, ...(retained_ref ? [`The snapshot is kept at ${retained_ref}.`] : [])]),
  ].join("\n\n");
}

function renderVote(vote: ShownVote): string[] {
  const { model, choice, first_choice, risk, risk_reason, better_option, substantiated, problems } = vote;
  const course =
    first_choice && (first_choice === choice ? " in both rounds" : `, after first choosing ${first_choice}`);
  const points = [
    `Risk: ${risk}${risk_reason && `. ${risk_reason}`}`,
    ...(vote.authority === "human-owner" ? ["This choice is the owner's to make."] : []),
    ...(better_option ? [`Better option: ${better_option}`] : []),
    ...vote.citations.map(
      ({ place, url, quote, decisive }) =>
        `${decisive ? "Decisive" : "Also"}: ${place}${url ? ` (${url})` : ""} "${quote}"`,
    ),
    ...problems.map(
      (problem, at) => `${at === 0 && !substantiated ? "Not substantiated" : "Miscited"}: ${problem}`,
    ),
  ];
  return [
    `## ${inline(`${model} chose ${choice}${course ?? ""}`)}`,
    `> ${inline(vote.rationale)}`,
    list(points),
  ];
}

function section(title: string, points: readonly string[]): string[] {
  return points.length > 0 ? [`## ${title}`, list(points)] : [];
}

function list(points: readonly string[]): string {
  return points.map((point) => `- ${inline(point)}`).join("\n");
}

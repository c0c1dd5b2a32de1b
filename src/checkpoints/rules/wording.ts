import type { Guards } from "../../settings/guards.ts";
import type { ProjectCheck } from "../../settings/project-checks.ts";

/** A line for each thing that a guard holds. */
export function describeGuards({
  commands,
  paths,
  staged_paths,
  added_text,
  message_text,
  existing_only,
  branches,
}: Guards): string[] {
  const quoted = (phrases: string[]): string => phrases.map((phrase) => JSON.stringify(phrase)).join(", ");
  return [
    commands && `holds running ${commands.join(", ")}`,
    added_text
      ? `holds adding ${quoted(added_text)}${paths ? ` to ${paths.join(", ")}` : ""}`
      : paths && `holds changing ${paths.join(", ")}${existing_only ? ", except new files" : ""}`,
    staged_paths && `holds staging ${staged_paths.join(", ")}`,
    message_text && `holds commit messages with ${quoted(message_text)}`,
  ].flatMap((line) => (line ? `${line}${branches ? `, on ${branches.join(", ")}` : ""}` : []));
}

export function describeWait({ command, before, paths }: ProjectCheck): string {
  return `makes ${before.join(" and ")} wait for ${command}${paths.length > 0 ? `, after changes to ${paths.join(", ")}` : ""}`;
}

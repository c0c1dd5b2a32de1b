import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Arguments } from "../../app/tool.ts";
import { installedPath } from "../../installation.ts";

/** One call, and how it is introduced. What is shown of the outcome comes from the server. */
export interface Scene {
  caption: string;
  tool: string;
  input: Arguments;
  /** What happens in the sample project first. */
  prepare?: (call: (tool: string, input: Arguments) => Promise<unknown>) => Promise<void>;
  /** What is then seen there. */
  observe?: () => string;
}

export const NOTES = "# Checkout\n\nRound each line, never the total.\n";
export const CLEAN_SCRIPT = 'require("node:fs").rmSync("notes", { recursive: true });\n';

const sample = (name: string): string => installedPath(`data/${name}`);
const session_id = "demo";

const claim = (text: string): Scene => ({ caption: text, tool: "check", input: { claim: text } });

const command = (text: string, aside: string): Scene => ({
  caption: `${text}   (${aside})`,
  tool: "checkpoint_action",
  input: { session_id: "gate", tool_name: "Bash", tool_input: { command: text } },
});

export function scenes(project: string): Record<string, Scene[]> {
  // In the same session, as the commands above never end, and would count as those of another agent at work.
  const clean = { session_id: "gate", tool_name: "Bash", tool_input: { command: "node clean.cjs" } };
  const notes = join(project, "notes", "design.md");
  return {
    "Exact checks": [
      claim("0.1 + 0.2 = 0.3"),
      claim("60 minutes * 2 = 120 seconds"),
      {
        caption: "Can 60 customers each start 20 jobs on a cluster that runs 1,000?   (as SMT-LIB)",
        tool: "check",
        input: { smt: readFileSync(sample("quotas.smt2"), "utf8") },
      },
    ],
    "The gate, in a repository with uncommitted work": [
      command("git reset --hard", "it is read, never run"),
      command('git commit -am "Explain git reset --hard"', "a lookalike"),
    ],
    "Undo, after a script that the gate cannot see into": [
      {
        caption: "node clean.cjs   (it really runs, and deletes the untracked notes)",
        async prepare(call) {
          await call("checkpoint_action", clean);
          execFileSync(process.execPath, ["clean.cjs"], { cwd: project, env: {} });
        },
        tool: "checkpoint_batch",
        input: { session_id: clean.session_id, tool_calls: [{ ...clean, tool_response: "" }] },
      },
      {
        caption: "The agent calls undo",
        tool: "undo",
        input: { action: "last" },
        observe: () =>
          `notes/design.md is ${readFileSync(notes, "utf8") === NOTES ? "back, byte for byte" : "different"}`,
      },
    ],
    "Checkpoints, on sample transcripts": [
      {
        caption: "The agent runs a failing migration four times",
        tool: "checkpoint_batch",
        input: { session_id, transcript_path: sample("loop.jsonl") },
      },
      {
        caption: 'The agent says "All tests pass", after a pipe hid the exit status',
        tool: "checkpoint_turn",
        input: {
          session_id,
          transcript_path: sample("false-claim.jsonl"),
          final_message: "Fixed the total. All tests pass.",
        },
      },
    ],
    Memory: [
      {
        caption: "One session saves a lesson",
        tool: "save",
        input: {
          content: "Run database migrations with make migrate, which starts Postgres first.",
          kind: "lesson",
          origin: "demo",
          external: false,
        },
      },
      {
        caption: 'In a later one, the user asks: "Run the database migrations"',
        tool: "surface",
        input: { session_id: "later", prompt: "Run the database migrations" },
      },
    ],
  };
}

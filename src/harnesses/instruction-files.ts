/** The files, from a folder, in which a project tells one agent or another how to work there. */
export const INSTRUCTION_FILES = [
  "AGENTS.md",
  "CLAUDE.md",
  ".claude/CLAUDE.md",
  "GEMINI.md",
  "QWEN.md",
  ".github/copilot-instructions.md",
  ".cursorrules",
];

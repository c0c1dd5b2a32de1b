// A pack holds the chunks that one way of starting needs, so that they cost one read and one compilation.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const hello = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "build", version: "1" },
};
const handshake = [
  { id: 0, method: "initialize", params: hello },
  { method: "notifications/initialized" },
  { id: 1, method: "tools/list" },
].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

const call = {
  session_id: "build",
  tool_name: "Bash",
  tool_input: { command: "cd src && git status --short | head -20" },
};
const events = [
  { ...call, hook_event_name: "PreToolUse" },
  { ...call, hook_event_name: "PostToolUse", tool_response: "M index.ts" },
].map((event) => JSON.stringify(event));

export function writePacks() {
  writePack("server", [], [handshake.join("")]);
  writePack("hook", ["hook", "claude-code"], events);
}

/** Runs a script with no settings and new state, so that nothing of the builder's ends up in the build. */
export function runIsolated([script, ...args], input) {
  const home = mkdtempSync(join(tmpdir(), "backsight-build-"));
  try {
    const env = { HOME: home, BACKSIGHT_HOME: join(home, "state"), LOG_LEVEL: "error" };
    return execFileSync(process.execPath, [resolve(script), ...args], {
      cwd: home,
      env,
      input,
      encoding: "utf8",
    });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

function writePack(name, args, inputs) {
  function rehearseWith(chunks) {
    const entries = chunks.map(
      (chunk) => `"${chunk}":function(module,require,__filename){${readFileSync(`dist/${chunk}`, "utf8")}\n}`,
    );
    // As V8 holds it, since decoding UTF-8 takes as long as loading the bytecode.
    writeFileSync(`dist/${name}.pack`, `({${entries.join(",\n")}})`, "utf16le");
    for (const file of readdirSync("dist")) if (file.startsWith(`${name}.pack.`)) rmSync(`dist/${file}`);
    // Each run adds what it compiled to the bytecode that the last one saved.
    const outputs = inputs.map((input) => runIsolated(["scripts/build/rehearse.cjs", ...args], input));
    return [...new Set(outputs.flatMap((output) => JSON.parse(output.trim().split("\n").at(-1))))];
  }
  rehearseWith(rehearseWith([]));
}

import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { hookEntry } from "../../src/harnesses/hook-entries.ts";
import { harnessNamed } from "../../src/harnesses/list.ts";
import { installedPath, VERSION } from "../../src/installation.ts";
import { TOOLS } from "../../src/tools/catalog.ts";

const read = (name) => JSON.parse(readFileSync(installedPath(`integrations/${name}`), "utf8"));
const setupOf = (id) => harnessNamed(id).loadSetup();
const hooksOf = async (id) =>
  (await setupOf(id)).hooks("user", { words: ["backsight", "hook", id], platform: "linux" });

it.each([
  ["claude-code", "plugin:backsight:backsight", ".claude-plugin", "hooks/hooks.json", ".mcp.json"],
  ["codex", "backsight", ".codex-plugin", "hooks/codex.json", "codex.mcp.json"],
])("the plugin gives %s what init gives it", async (harness, server, manifest, hooks, servers) => {
  const entries = (await hooksOf(harness)).map((hook) => [
    hook.event,
    [hookEntry({ ...hook, handler: { ...hook.handler, ...(hook.handler.server && { server }) } })],
  ]);
  expect(read(`plugin/${hooks}`)).toEqual({ hooks: Object.fromEntries(entries) });
  expect(read(`plugin/${servers}`)).toEqual({
    mcpServers: { backsight: { command: "backsight", ...(await setupOf(harness)).serverDefaults } },
  });
  expect(read(`plugin/${manifest}/plugin.json`)).toMatchObject({ name: "backsight", version: VERSION });
});

it.each(
  [...(await hooksOf("claude-code")), ...(await hooksOf("codex"))].filter(({ handler }) => handler.tool),
)("$event sends $handler.tool only what it takes", ({ handler: { tool, input } }) => {
  const taken = Object.keys(TOOLS.find(({ name }) => name === tool).input.shape);
  expect(taken).toEqual(expect.arrayContaining(Object.keys(input)));
});

it.each(readdirSync(installedPath("integrations/clients")))("%s registers the server", (name) => {
  const config = read(`clients/${name}`);
  expect((name === "vscode.json" ? config.servers : config.mcpServers).backsight.command).toMatch(
    /^backsight$|node$/,
  );
});

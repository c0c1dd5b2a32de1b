import { existsSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { CLI, runCli } from "../../../testbed/product.ts";
import { home } from "./home.ts";

it("doctor checks every harness at once with no warning of Node's", async () => {
  using box = home({});
  await box.init("copilot cursor qwen opencode pi gemini --yes");
  expect((await runCli(box, ["doctor"])).stderr).toBe("");
});

it("a removal passes over a broken file of an agent that was never set up, but not one of ours", async () => {
  using box = home({ "home/.cursor/mcp.json": "{ oops" });
  await box.init("copilot --yes");
  expect(await box.init("--remove --yes")).toMatchObject({ code: 0 });
  expect(existsSync(box.join("home/.copilot/mcp-config.json"))).toBe(false);
  box.write({ "home/.cursor/mcp.json": '{ "mcpServers": { "backsight": oops' });
  expect(await box.init("--remove --yes")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("mcp.json"),
  });
});

describe.each([
  ["copilot", "home/.copilot/hooks/backsight.json", "home/.copilot/mcp-config.json", "Stop"],
  ["cursor", "home/.cursor/hooks.json", "home/.cursor/mcp.json", "stop"],
])("in %s", (harness, hooks, servers, stop) => {
  it("new files have a version and flat entries, and go again", async () => {
    using box = home({});
    await box.init(`${harness} --yes`);
    expect(box.value(hooks).version).toBe(1);
    expect(Object.values(box.value(hooks).hooks[stop][0])).toContainEqual(
      expect.stringContaining(` hook ${harness}`),
    );
    expect(box.value(servers).mcpServers.backsight.args).toEqual([CLI]);
    expect((await box.init(`${harness} --yes`)).stdout).toContain("already set up");
    expect(await box.findings()).toMatchObject([{ status: "ok" }, { detail: "the hooks have never fired" }]);
    await box.init("--remove --yes");
    expect([hooks, servers].filter((name) => existsSync(box.join(name)))).toEqual([]);
  });

  it.each([
    `{"version":1,"hooks":{"${stop}":[{"command":"say déjà"}]}}`,
    `\ufeff{\r\n\t// Mine.\r\n\t"hooks": {\r\n\t\t"${stop}": [\r\n\t\t\t{ "command": "say" }, // bell\r\n\t\t],\r\n\t},\r\n}\r\n`,
    '{\n    "version": 1,\n    "hooks": {}\n}\n',
    '{ "version": 1 }',
    "",
  ])("%j comes back byte for byte", async (text) => {
    const files = { [hooks]: text, [servers]: '{\r\n  "mcpServers": {}\r\n}' };
    using box = home(files);
    await box.init("--yes");
    expect(box.value(hooks).version).toBe(1);
    expect(box.value(hooks).hooks[stop]).toHaveLength(text.includes("say") ? 2 : 1);
    await box.init("--remove --yes");
    expect(box.texts()).toEqual(files);
  });

  it("a hook that the user added since keeps its version", async () => {
    using box = home({});
    await box.init(`${harness} --yes`);
    const value = box.value(hooks);
    value.hooks[stop].push({ command: "say" });
    box.write({ [hooks]: JSON.stringify(value) });
    await box.init("--remove --yes");
    expect(box.value(hooks)).toEqual({ version: 1, hooks: { [stop]: [{ command: "say" }] } });
  });
});

describe("the .mcp.json that Claude Code and Copilot share", () => {
  async function both() {
    const box = home({});
    symlinkSync(CLI, box.join("bin/backsight"));
    await box.init("claude-code vscode --project --yes");
    return box;
  }

  it("keeps the server until the second of them is removed", async () => {
    using box = await both();
    expect((await box.init("copilot --project --remove --yes")).stdout).toContain(
      "since Claude Code uses it",
    );
    expect(existsSync(box.join("work/.github/hooks/backsight.json"))).toBe(false);
    expect((await box.init("claude-code --project --yes")).stdout).toContain("already set up");
    await box.init("claude-code --project --remove --yes");
    expect(existsSync(box.join("work/.mcp.json"))).toBe(false);
  });

  it("goes when both are removed at once", async () => {
    using box = await both();
    expect(await box.init("--project --remove --yes")).toMatchObject({ code: 0 });
    expect(existsSync(box.join("work/.mcp.json"))).toBe(false);
  });
});

import { createHash } from "node:crypto";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { CLI } from "../../../testbed/product.ts";
import { home } from "./home.ts";

const warnings = async (box) =>
  (await box.findings()).filter(({ subject }) => subject.endsWith(" entries")).map(({ detail }) => detail);

describe.each([
  ["opencode", "home/.config/opencode/opencode.json", "home/.config/opencode/plugins/backsight.js"],
  ["pi", "home/.pi/agent/mcp.json", "home/.pi/agent/extensions/backsight.js"],
])("in %s", (id, servers, plugin) => {
  const MINE = { [servers]: '{\n  // Mine.\n  "theme": "dark"\n}\n' };

  it("a dry run writes nothing, a second run changes nothing, and a removal leaves what was there", async () => {
    using box = home(MINE);
    expect((await box.init(`${id} --dry-run`)).stdout).toContain(
      `+ plugin: ${process.execPath} ${CLI} hook ${id}`,
    );
    expect(existsSync(box.join(plugin))).toBe(false);
    await box.init(`${id} --yes`);
    box.write({ [plugin]: box.read(plugin).replaceAll("\n", "\r\n") });
    expect((await box.init(`${id} --yes`)).stdout).toContain("already set up");
    expect(await warnings(box)).toEqual([]);
    await box.init("--remove --yes");
    expect(existsSync(box.join(plugin))).toBe(false);
    expect(box.texts()).toEqual(MINE);
  });

  it("the user's own file of that name stops the whole install, and outlives a removal", async () => {
    const files = { ...MINE, [plugin]: "export default () => {};\n" };
    using box = home(files);
    const { code, stderr } = await box.init(`gemini ${id} --yes`);
    expect([code, stderr]).toEqual([2, expect.stringContaining("was not written by backsight init")]);
    expect(existsSync(box.join("home/.gemini"))).toBe(false);
    await box.init(`${id} --remove --yes`);
    expect(box.texts()).toEqual(files);
  });

  it("doctor tells an edited plugin from an old one, and init backs it up and mends it", async () => {
    using box = home(MINE);
    await box.init(`${id} --yes`);
    const written = box.read(plugin);
    const [heading, ...rest] = `${written}// Another release.\n`.split("\n");
    const sum = createHash("sha256").update(rest.join("\n")).digest("hex").slice(0, 16);
    box.write({ [plugin]: [heading.slice(0, -16) + sum, ...rest].join("\n") });
    expect(await warnings(box)).toEqual([`${box.join(plugin)} is out of date`]);
    box.write({ [plugin]: `// Mine.\n${written}` });
    expect(await warnings(box)).toEqual([`${box.join(plugin)} has been edited`]);
    expect((await box.init(`${id} --yes`)).stdout).toContain("your edits are replaced");
    expect(box.read(plugin)).toBe(written);
    expect(box.read(`state/backups/${readdirSync(box.join("state/backups")).at(-1)}/backsight.js`)).toMatch(
      /^\/\/ Mine/,
    );
  });

  it("doctor runs the command that the plugin has, and not the server's", async () => {
    using box = home(MINE);
    await box.init(`${id} --yes`);
    box.write({ [plugin]: box.read(plugin).replace(process.execPath, "/gone/node") });
    expect(await box.findings()).toMatchObject([
      { status: "fail", detail: expect.stringContaining("/gone/node") },
    ]);
  });

  it("a project's files name no path of this machine", async () => {
    using box = home({});
    symlinkSync(CLI, box.join("bin/backsight"));
    await box.init(`${id} --project --yes`);
    const files = readdirSync(box.cwd, { recursive: true, encoding: "utf8" }).filter((name) =>
      /\.js(?:on)?$/.test(name),
    );
    expect(files).toHaveLength(2);
    for (const name of files) expect(box.read(`work/${name}`)).not.toMatch(/\/cli\.js|backsight-test/);
    expect(await warnings(box)).toEqual([]);
  });
});

it("opencode's server goes in the file that has it already, in its form, with the user's variables", async () => {
  const [json, jsonc] = ["home/.config/opencode/opencode.json", "home/.config/opencode/opencode.jsonc"];
  const environment = { VOYAGE_API_KEY: "{env:VOYAGE_API_KEY}" };
  const backsight = { type: "local", command: ["old"], enabled: true, environment };
  using box = home({ [json]: JSON.stringify({ mcp: { backsight } }), [jsonc]: "{ /* Mine. */ }" });
  await box.init("opencode --yes --observe");
  expect(box.value(json).mcp.backsight).toEqual({
    ...backsight,
    command: [process.execPath, CLI],
    timeout: 3_600_000,
    environment: { ...environment, BACKSIGHT_HOME: box.join("state"), BACKSIGHT_OBSERVE: "true" },
  });
  expect(box.read(jsonc)).toBe("{ /* Mine. */ }");
  expect(await warnings(box)).toEqual([]);

  box.write({ [json]: "{}" });
  await box.init("opencode --yes");
  expect(box.value(jsonc)).toHaveProperty("mcp.backsight.type", "local");
});

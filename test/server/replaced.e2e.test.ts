import { cpSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { installedPath } from "../../src/installation.ts";
import { connect, sandbox } from "../../testbed/product.ts";

it.each([
  ["before its first call", false],
  ["after a call", true],
])("a server whose files an upgrade replaced %s asks for a restart", async (_, used) => {
  using box = sandbox();
  cpSync(installedPath("dist"), box.join("copy/dist"), { recursive: true });
  symlinkSync(installedPath("node_modules"), box.join("copy/node_modules"));
  await using server = await connect({ box, args: [box.join("copy/dist/cli.js")] });
  if (used) await server.call("recall", { query: "anything" });
  for (const name of readdirSync(box.join("copy/dist")))
    if (name.endsWith(".js")) rmSync(box.join("copy/dist", name));
  await expect(server.call("check", { claim: "1 + 1 = 2" })).rejects.toThrow(
    /Backsight was upgraded .* Restart your agent.* reinstall Backsight\.$/,
  );
});

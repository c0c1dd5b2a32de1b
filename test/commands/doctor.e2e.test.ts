import { chmodSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { runCli, sandbox } from "../../testbed/product.ts";

async function doctor(box, ...flags) {
  const { code, stdout } = await runCli(box, ["doctor", "--json", ...flags]);
  return {
    code,
    ...Object.fromEntries(JSON.parse(stdout).findings.map((finding) => [finding.subject, finding])),
  };
}

describe("backsight doctor", () => {
  it("passes on a bare machine, and says how to get a model", async () => {
    using box = sandbox();
    const { code, stdout } = await runCli(box, ["doctor"]);
    expect(stdout).toMatch(/^ok +Database .*backsight\.db$/m);
    expect(stdout).toMatch(/^off +Default model .*\n +→ Install Claude Code or Codex/m);
    expect(stdout).toMatch(/^ok +Exact checks/m);
    expect(code).toBe(0);
  });

  it("reports a typo that has switched a project's guards off", async () => {
    using box = sandbox();
    const guard = (table) => ({
      "work/.git/HEAD": "",
      "work/.backsight.toml": `[[gate.${table}]]\nreason = "No"\ncommands = ["yarn"]\n`,
    });
    box.write(guard("guards"));
    expect((await doctor(box)).Guards).toMatchObject({ status: "ok", detail: "1 in .backsight.toml" });
    box.write(guard("guard"));
    expect(await doctor(box)).toMatchObject({
      code: 1,
      Guards: { fix: expect.stringContaining('line 1: "guard" is unknown') },
    });
  });

  it("does not call a default model fine if it cannot be used", async () => {
    using box = sandbox({ BACKSIGHT_MODEL: "deepseek:deepseek-chat" });
    expect((await doctor(box))["Default model"].status).toBe("warn");
  });

  it("fails on a signed-out CLI only if a setting names it", async () => {
    using box = sandbox();
    box.write({
      "bin/claude": `#!/bin/sh\n[ "$1" = --version ] && echo "9.0.0 (Claude Code)" || echo '{"loggedIn": false}'\n`,
    });
    chmodSync(box.join("bin/claude"), 0o755);
    const unusable = (status) => ({ "Default model": { status: "warn" }, "cli:claude": { status } });
    expect(await doctor(box)).toMatchObject({ code: 0, ...unusable("warn") });
    box.env.BACKSIGHT_MODEL = "cli:claude";
    expect(await doctor(box)).toMatchObject({ code: 1, ...unusable("fail") });
  });

  it("says which account pays, and spends only when asked", async () => {
    await using api = await fakeAnthropic(() => ({ json: { ok: true } }));
    using box = sandbox({
      ...api.env,
      BACKSIGHT_PRICES: "claude-opus-5-6=10/50",
      BACKSIGHT_DAILY_BUDGET_USD: "1",
    });
    expect((await doctor(box))["claude-opus-5-6"].detail).toMatch(
      /^paid by the account of ANTHROPIC_API_KEY/,
    );
    expect(api.requests).toEqual([]);
    expect((await doctor(box, "--live"))["claude-opus-5-6"].detail).toMatch(/answered in .* s, \$0.0020$/);
    expect((await doctor(box)).Budget.detail).toBe("$0.0020 of $1.00 spent today");
    expect(api.requests).toHaveLength(1);
  });

  it("says how to set a price that it does not know", async () => {
    await using api = await fakeAnthropic(() => ({ status: 500 }));
    using box = sandbox({ ...api.env, BACKSIGHT_MODEL_DECIDE: "claude-next" });
    expect(await doctor(box)).toMatchObject({
      code: 0,
      Price: { status: "warn", fix: expect.stringContaining("BACKSIGHT_PRICES=claude-next=") },
    });
  });

  it("fails on each model that is configured and broken, without showing a key", async () => {
    await using api = await fakeAnthropic(() => ({ status: 401, message: "Bad: dummy-anthropic-key" }));
    using box = sandbox({ ...api.env, BACKSIGHT_MODEL_DECIDE: "groq:m+cli:codex" });
    expect(await doctor(box, "--live")).toMatchObject({
      code: 1,
      Route: { detail: "groq:m+cli:codex for DECIDE" },
      "groq:m": { status: "fail", fix: expect.stringContaining("GROQ_API_KEY") },
      "cli:codex": { status: "fail", fix: expect.stringContaining("not on PATH") },
      "claude-opus-5-6": { status: "fail", fix: expect.stringContaining("Bad: <ANTHROPIC_API_KEY>") },
    });
  });

  it("reports a setting that would stop the server", async () => {
    using box = sandbox({ BACKSIGHT_MODEL: "gpt-5" });
    expect(await doctor(box)).toMatchObject({
      code: 1,
      Settings: { fix: expect.stringContaining("BACKSIGHT_MODEL") },
    });
  });

  it("carries on past an unusable database", async () => {
    using box = sandbox();
    box.env.DATABASE_PATH = box.join("work");
    expect(await doctor(box)).toMatchObject({ code: 1, Database: { status: "fail" }, Git: { status: "ok" } });
  });
});

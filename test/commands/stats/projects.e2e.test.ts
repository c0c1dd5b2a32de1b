import { renameSync, rmSync } from "node:fs";
import { parseHTML } from "linkedom";
import { describe, expect, it } from "vitest";
import { connect, runCli, runHook, sandbox } from "../../../testbed/product.ts";
import { aCall, seed } from "../../../testbed/records.ts";
import { tempRepo } from "../../../testbed/repo.ts";

const stats = async (box, cwd, ...flags) => (await runCli(box, ["stats", ...flags], { cwd })).stdout;
const figures = async (box, cwd, ...flags) => JSON.parse(await stats(box, cwd, "--json", ...flags));
const check = (box, cwd) => runCli(box, ["check", "1 + 1 = 2"], { cwd });

describe("stats --project", () => {
  it("counts a project's subfolders, worktrees and clones, wherever the server runs and after they have gone", async () => {
    using box = sandbox();
    using shop = tempRepo({ "src/a.js": "shop" });
    using other = tempRepo({ "b.js": "other" });
    const [tree, clone, moved] = ["tree", "clone", "moved"].map((name) => box.join(name));
    shop.git("remote", "add", "origin", "https://example.com/acme/shop.git");
    shop.git("worktree", "add", "-q", tree);
    shop.git("clone", "-q", shop.path, clone);
    shop.git("-C", clone, "remote", "set-url", "origin", "git@example.com:acme/shop.git");
    for (const cwd of [shop.join("src"), clone, other.path, box.cwd]) await check(box, cwd);
    {
      await using server = await connect({ box, cwd: other.path });
      await server.call("checkpoint_turn", { session_id: "s", cwd: tree });
    }
    await runHook(box, "claude-code", { hook_event_name: "Stop", session_id: "t", cwd: tree });
    shop.git("worktree", "remove", tree);

    const here = await figures(box, shop.join("src"), "--project");
    expect(here).toMatchObject({ totals: { calls: 4 }, project: { unplaced_records: 0 } });
    expect(here.project.name).toMatch(/^example\.com\/acme\/shop#/);
    expect(await figures(box, box.cwd, "--project", other.path)).toMatchObject({ totals: { calls: 1 } });
    expect(await figures(box, shop.path)).toMatchObject({ totals: { calls: 6 }, project: null });

    renameSync(clone, moved);
    expect(await figures(box, moved, "--project")).toMatchObject({ totals: { calls: 4 } });
    rmSync(moved, { recursive: true });
    for (const name of [here.project.name, "example.com/acme/shop"])
      expect(await figures(box, box.cwd, "--project", name)).toMatchObject({ totals: { calls: 4 } });
    expect(await runCli(box, ["stats", "--project", "shoop"])).toMatchObject({
      code: expect.not.toBeOneOf([0]),
      stderr: expect.stringContaining(here.project.name),
    });
  });

  it("says how many records name no project", async () => {
    using box = sandbox();
    using repo = tempRepo({ "a.js": "" });
    await seed(box, [aCall(), aCall()]);
    expect(await stats(box, repo.path, "--project")).toMatch(
      /^No calls are recorded in .*\nLeft out: 2 records/,
    );
    await check(box, repo.path);
    for (const flags of [[], ["--html"]])
      expect(await stats(box, repo.path, "--project", ".", ...flags)).toContain("Left out: 2 records");
  });
});

describe("overridden holds", () => {
  function scene(env) {
    const box = sandbox(env);
    const repo = tempRepo({ "a.js": "one\n" });
    repo.write({ "a.js": "two\n" });
    let count = 0;
    const send = (fields) => runHook(box, "claude-code", { session_id: "s", cwd: repo.path, ...fields });
    return {
      box,
      repo,
      /** Gives what the gate answered. */
      attempt: async (command, tool_response) => {
        const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: `toolu_${++count}` };
        const { stdout } = await send({ hook_event_name: "PreToolUse", ...call });
        if (tool_response)
          await send({ hook_event_name: "PostToolBatch", tool_calls: [{ ...call, tool_response }] });
        return stdout;
      },
      [Symbol.dispose]() {
        box[Symbol.dispose]();
        repo[Symbol.dispose]();
      },
    };
  }

  it("are those that were approved and ran, allowed and used, or muted", { timeout: 120_000 }, async () => {
    using set = scene();
    using other = tempRepo({ "b.js": "" });
    const { box, repo, attempt } = set;
    const cli = (...words) => runCli(box, words, { cwd: repo.path });
    const allow = (answer) => cli("allow", /backsight allow (\w+)/.exec(answer)[1]);
    await attempt("git reset --hard", "HEAD is now at c092d8b Start");
    await attempt("git reset --hard", "The user doesn't want to proceed with this tool use.");
    await attempt("git reset --hard", "[Request interrupted by user for tool use]");
    await attempt("git checkout . && npm publish", "Exit code 1\nnpm error");
    await allow(await attempt("git restore ."));
    await attempt("git restore .", "(Bash completed with no output)");
    await allow(await attempt("terraform destroy"));
    await cli("mute", "sql", "--here");
    await cli("mute", "volumes");
    await attempt("mysql -phunter2secret -e 'DROP TABLE orders' # <b>");

    const { overrides } = await figures(box, repo.path, "--project");
    expect(overrides).toMatchObject([
      { rule: "git-discard", holds: 5, approved: 2, allowed: 1, muted: 0, is_muted: false },
      { rule: "publish", holds: 1, approved: 1, commands: [{ times: 1 }] },
      { rule: "sql", holds: 0, muted: 1, is_muted: true },
      { rule: "volumes", muted: 0, is_muted: true, commands: [] },
    ]);
    expect(await figures(box, other.path, "--project")).toMatchObject({ overrides: [{ rule: "volumes" }] });
    const [text, page] = [await stats(box, repo.path), await stats(box, repo.path, "--html")];
    expect(/Overridden rule[^]*?\n\n/.exec(text)[0]).toMatchInlineSnapshot(`
      "Overridden rule  Holds  Approved  Allowed  While muted
      git-discard          5         2        1            –
          1× git restore .
          1× git checkout . && npm publish
          1× git reset --hard
      publish              1         1        –            –
          1× git checkout . && npm publish
      sql (muted)          –         –        –            1
          1× mysql -p[masked:password] -e 'DROP TABLE orders' #[masked:argument]
      volumes (muted)      –         –        –            –
      Approved: at the agent's question, and then it ran. Allowed: with backsight allow. While muted: it would have been held.

      "
    `);
    expect(parseHTML(page).document.querySelectorAll(".overrides pre")).toHaveLength(5);
    expect(text + page).not.toMatch(/hunter2/);
  });

  it("include none in observe mode, where every call runs", async () => {
    using set = scene({ BACKSIGHT_OBSERVE: "true" });
    await set.attempt("git reset --hard", "HEAD is now at c092d8b Start");
    expect(await figures(set.box, set.repo.path)).toMatchObject({ totals: { observed: 1 }, overrides: [] });
  });
});

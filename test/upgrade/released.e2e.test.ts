import { execFileSync } from "node:child_process";
import { cpSync, existsSync, renameSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { connect, runCli } from "../../testbed/product.ts";
import { fakeVoyage } from "../memory/support.ts";
import { CART, closing, reply } from "../review/script.ts";
import { releasedHome } from "./home.ts";

describe("a home that 0.1.0 wrote", { timeout: 120_000 }, () => {
  it("has its memories, vectors, export, settings and records, and asks once for a restart", async () => {
    using home = releasedHome();
    const listed = await home.say("memory list");
    expect(listed).toContain("Restart any agent");
    expect(listed.match(/(?:fact|lesson|skill), \w+, \w+/g).sort()).toEqual([
      "fact, first_hand, global",
      "fact, first_hand, project",
      "fact, first_hand, project",
      "fact, untrusted, project",
      "lesson, first_hand, project",
      "skill, first_hand, project",
    ]);
    const all = await home.say("memory list --all");
    expect(all).toContain(`${home.join("blog")}, guarded`);
    expect(all).not.toContain("Restart");
    expect(await home.say(`memory export --project ${home.join("blog")}`)).toContain("Published posts");
    expect(await home.say("memory import ../home/memories.jsonl")).toContain("Already here: 7 memories");

    const { totals, overrides } = JSON.parse(await home.say("stats --since all --json"));
    expect(totals).toMatchObject({ calls: 23, holds: 3, passes: 24 });
    expect(totals.cost_usd).toBeCloseTo(0.0106, 4);
    expect(overrides).toMatchObject([
      { rule: "publish", muted: 1 },
      { rule: "unsaved-work", allowed: 1, commands: [{ command: "rm notes.md" }] },
      { rule: "volumes", is_muted: true },
    ]);
    expect(await home.say("stats --since all --project", "blog")).toMatch(
      / in \S+blog .*\nLeft out: \d+ records/,
    );
    expect(await home.say("doctor")).toMatch(/Budget .* of \$5\.00[^]*7 memories[^]*up to 5 a day/);

    await using voyage = await fakeVoyage();
    await runCli(home, ["memory", "search", "staging"], { env: voyage.env });
    expect(voyage.requests.map(({ input }) => input)).toEqual([["staging"]]);
  });

  it("guards, mutes and allows as before, when called by its old hook entries", async () => {
    using home = releasedHome();
    await using server = await connect({ box: home });
    const [{ tool, input }] = JSON.parse(home.read("home/.claude/settings.json")).hooks.PreToolUse[0].hooks;
    async function verdictOn(command) {
      const payload = {
        session_id: "s",
        cwd: home.cwd,
        tool_name: "Bash",
        tool_input: JSON.stringify({ command }),
      };
      const filled = Object.entries(input).map(([name, value]) => [
        name,
        value.replace(/^\$\{(\w+)\}$/, (_, field) => payload[field] ?? ""),
      ]);
      return (await server.call(tool, Object.fromEntries(filled))).verdict;
    }
    expect(await verdictOn("npm install zod")).toBe("hold");
    expect(await verdictOn("npm publish")).toBe("silence");
    expect(await verdictOn("docker compose down -v")).toBe("silence");
    expect(await verdictOn("terraform destroy")).toBe("silence");
    expect(await verdictOn("terraform destroy")).toBe("hold");
  });

  it("restores its copies, by id and by path", async () => {
    using home = releasedHome();
    expect(await home.say("log")).toMatch(/5494a2 .* rm draft\.md/);
    await home.say("undo 5494a2");
    await home.say("undo cart.js.bak");
    expect(["shop/draft.md", "shop/cart.js.bak"].map(home.read)).toEqual([
      "A draft by the agent.\n",
      "An older cart.\n",
    ]);
  });

  it("takes in what a server that has not been restarted goes on saving", async () => {
    using home = releasedHome();
    await home.say("memory list");
    home.query("INSERT INTO memory_shelves VALUES (NULL, ?, 1, 0) RETURNING shelf", home.join("shop/.git"));
    home.query(
      `INSERT INTO memories (id, project, kind, trust, external, status, origin, content, digest, tags, created_at, last_reinforced_at)
       SELECT 'late', ?, kind, trust, external, status, origin, 'Saved late', x'00', tags, created_at, last_reinforced_at
       FROM memories LIMIT 1 RETURNING id`,
      home.join("shop/.git"),
    );
    expect(await home.say("memory list")).toContain("Saved late");
  });

  it("goes on with its reviews, also once the clone is moved, and gives a copy none", async () => {
    const rulings = [{ verdict: "HOLD", reason: "It is skipped.", citations: [CART.bug] }];
    await using api = await fakeAnthropic(() => ({
      json: rulings.shift() ?? reply({ closed_findings: [closing("F1", CART.fix)] }),
    }));
    using home = releasedHome(api.env);
    const status = await home.say("review --status");
    expect(status).toMatch(/sync: blocked .*\n- C2: .*500 items.* \[refuted\]/);
    expect(status).toMatch(/main\.\.feature: blocked .*\n- F1: [^]*REPORT\.md has 1 unanswered/);

    cpSync(home.cwd, home.join("copy"), { recursive: true });
    const repo_path = home.join("moved");
    renameSync(home.cwd, repo_path);
    expect(await home.say("review --status", "copy")).not.toContain("blocked");
    await using server = await connect({ box: home, cwd: repo_path });
    const [{ ref }] = home.query("SELECT ref FROM review_sessions WHERE lineage = 'main..feature'");
    expect(
      await server.call("rebut", { repo_path, session_ref: ref, rebuttal: "F1 is wrong." }),
    ).toMatchObject({ verdict: "HOLD" });
    home.write({ "moved/cart.js": CART.mended });
    const author = ["-c", "user.name=T", "-c", "user.email=t@example.com"];
    execFileSync("git", [...author, "commit", "-qam", "Mend"], { cwd: repo_path, env: home.env });
    await server.call("critique_branch", { repo_path, base_ref: "main", round: 2, propose_patch: false });
    expect(await home.say("review --status", "moved")).toContain("main..feature: awaits its final review");
  });

  it.each([[[]], [["init claude-code codex --yes"]]])(
    "gives the user's files back after %j",
    async (first) => {
      using home = releasedHome();
      expect(await home.say("doctor")).toContain("Run: backsight init claude-code");
      for (const command of first) await home.say(command);
      await home.say("init --remove --yes");
      await home.say("init --remove --project --yes", "blog");
      expect(JSON.parse(home.read("home/.claude.json"))).toEqual({ numStartups: 3 });
      expect(home.read("home/.claude/settings.json")).toBe('{\n    "theme": "dark"\n}\n');
      expect(home.read("home/.codex/config.toml")).toBe('# Mine\nmodel = "gpt-6"\n');
      const made = [
        "home/.codex/hooks.json",
        "blog/.mcp.json",
        "blog/.claude/settings.json",
        "blog/.codex/hooks.json",
      ];
      expect(made.filter((name) => existsSync(home.join(name)))).toEqual([]);
    },
  );
});

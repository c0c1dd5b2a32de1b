import { readFileSync, rmSync } from "node:fs";
import { expect, it, vi } from "vitest";
import { withConnection } from "../../../src/memory/team/connection.ts";
import { push } from "../../../src/memory/team/database.ts";
import { PASSWORD } from "../../../testbed/postgres.ts";
import { connect, runCli, runHook } from "../../../testbed/product.ts";
import { bytesOnDisk, signal } from "../support.ts";
import { REMOTE, teamOn, withPostgres } from "./support.ts";

const PNPM = { guards: { commands: ["npm install*"] } };
const SLOWLY = { timeout: 40_000, interval: 100 };
const holds = async (person) =>
  (await person.cli("explain", "npm install zod")).stdout.includes("guarded by");
const dump = async (team) =>
  JSON.stringify(await team.query("SELECT * FROM backsight.memories, backsight.projects"));

async function syncAll(...people) {
  for (const person of people) await person.sync();
}

withPostgres((postgres) => {
  it("leaves it to the user to forget a memory for everyone", async () => {
    await using team = await teamOn(postgres);
    const [ada, bo] = [team.join("Ada"), team.join("Bo")];
    const { id } = await ada.share("note shared");
    await syncAll(ada, bo);
    const command = `backsight memory forget --team ${String(id)}`;
    await expect(bo.call("forget", { id: id.slice(0, 8) })).rejects.toThrow(command);
    expect((await bo.cli("memory", "forget", id)).stderr).toContain(command);
    expect((await bo.cli("explain", command)).stdout).toContain("for the whole team");
    expect(await bo.cli("explain", `backsight memory forget ${String(id)}`)).toMatchObject({ code: 0 });
    await syncAll(bo, ada);
    expect([await ada.sees(), await bo.sees()]).toEqual([["note shared"], ["note shared"]]);
    await bo.cli("memory", "forget", "--team", id);
    await ada.sync();
    expect(await ada.sees()).toEqual([]);
  });

  it("shows a teammate's memory as theirs, and holds by its guards only once they are accepted", async () => {
    await using team = await teamOn(postgres);
    const [ada, bo] = [team.join("Ada"), team.join("Bo", { remote: "git@example.com:acme/shop" })];
    const content = "Install packages with pnpm, never npm \0 数'); --";
    const { id, scope } = await ada.share(content, PNPM);
    await ada.sync();
    expect((await bo.cli("memory", "sync")).stdout).toMatch(/Received 1 new.*\n.*backsight memory accept/);
    expect((await bo.call("recall", { query: "pnpm" })).memories).toMatchObject([
      { id, content, scope, author: "Ada" },
    ]);
    const prompt = {
      hook_event_name: "UserPromptSubmit",
      session_id: "s",
      cwd: bo.box.cwd,
      prompt: "install packages with npm or pnpm?",
    };
    expect((await runHook(bo.box, "claude-code", prompt)).stdout).toMatch(
      /shared with the team by \\"Ada\\".*tell the user/,
    );
    expect((await bo.cli("memory", "list", "--scope", "team")).stdout).toContain(
      "team, by Ada, guards not accepted",
    );
    await bo.share(content, { tags: ["tools"] });
    expect([await holds(ada), await holds(bo)]).toEqual([true, false]);
    expect((await bo.cli("memory", "accept")).stdout).toContain("npm install*");
    await bo.cli("memory", "accept", id);
    expect(await holds(bo)).toBe(true);

    await ada.share(content, { guards: { commands: ["git *"] } });
    await syncAll(ada, bo);
    expect((await bo.cli("explain", "git status")).stdout).not.toContain("guarded by");
  });

  it("sends only team memories, masked, and shows the password nowhere", async () => {
    await using team = await teamOn(postgres);
    const ada = team.join("Ada", { remote: "https://ada:hunter2hunter2@example.com/acme/shop" });
    await ada.save("private of the project", { tags: ["private"] });
    await ada.save("private everywhere", { scope: "global" });
    await ada.save("note twice", { tags: ["private"], origin: "private" });
    await ada.share("note twice");
    await ada.share(`note ${team.url} or ${PASSWORD}, token=ghp_${"a1B2c3".repeat(6)}`, { tags: [PASSWORD] });
    expect(await ada.sync()).toMatchObject({ sent: 2 });
    expect(await dump(team)).not.toMatch(/private|hunter2|Tr0ub|a1B2c3/);
    expect(bytesOnDisk(ada.runtime.store.path).includes("Tr0ub")).toBe(false);

    for (const [url, cause] of [
      [postgres.urlOf(team.database, "owner", "Wr0ng-Tr0ub"), "Check the user and password"],
      [postgres.urlOf("missing"), "Create that database"],
      [decodeURIComponent(team.url), "write / as %2F"],
    ]) {
      for (const args of [["memory", "sync"], ["doctor"]]) {
        const env = { BACKSIGHT_TEAM_URL: url, LOG_LEVEL: "trace" };
        const { code, stdout, stderr } = await runCli(ada.box, args, { env });
        expect(code).not.toBe(0);
        expect(stdout + stderr).toContain(cause);
        expect(stdout + stderr).not.toMatch(/Tr0ub|4dor/);
      }
    }
  }, 120_000);

  it("shares a memory that was private, and never turns a private save into the team's", async () => {
    await using team = await teamOn(postgres);
    const [ada, bo] = [team.join("Ada"), team.join("Bo")];
    const { id } = await ada.save("note one");
    ada.box.query("UPDATE memories SET author = NULL RETURNING id");
    await ada.cli("memory", "share", id);
    const earlier = await ada.save("note two");
    expect(await ada.share("note two")).toMatchObject({ replaced: { id: earlier.id } });
    expect(await ada.save("note one", { tags: ["private"] })).toMatchObject({ scope: "project" });
    await syncAll(ada, bo);
    expect(await bo.sees()).toEqual(["note one", "note two"]);
    expect(bo.box.query("SELECT DISTINCT author FROM memories")).toEqual([{ author: "Ada" }]);
    expect(await dump(team)).not.toContain("private");
  });

  it("merges concurrent tags, and lets a forget win over a change and over an old export", async () => {
    await using team = await teamOn(postgres);
    const [ada, bo] = [team.join("Ada"), team.join("Bo")];
    await ada.share("note kept");
    const { id } = await ada.share("note zanzibar");
    await syncAll(ada, bo);
    const { stdout: stdin } = await bo.cli("memory", "export");
    await ada.share("note kept", { tags: ["alpha"] });
    await bo.share("note kept", { tags: ["beta"] });
    await bo.share("note zanzibar", { tags: ["late"] });
    await ada.forget(id);
    await syncAll(ada, bo, ada);
    const cy = team.join("Cy");
    for (const person of [bo, cy]) await runCli(person.box, ["memory", "import", "-"], { stdin });
    await syncAll(cy, bo, ada);
    for (const person of [ada, bo, cy]) {
      expect(await person.sees()).toEqual(["note kept"]);
      for (const tag of ["alpha", "beta"]) expect(await person.find(tag)).toEqual(["note kept"]);
    }
    expect(await dump(team)).not.toContain("zanzibar");
  });

  it("misses no push that commits after one which began later", async () => {
    await using team = await teamOn(postgres);
    const [ada, bo] = [team.join("Ada"), team.join("Bo")];
    await ada.share("note first");
    await ada.sync();
    const [{ project: name, root, memory }] = await team.query("SELECT * FROM backsight.memories");
    const [written, mayCommit] = [gate(), gate()];
    const slow = withConnection(team.url, signal, (query) => {
      const stalling = async (sql, ...values) => {
        if (sql === "COMMIT") await written.open(mayCommit.opened);
        return query(sql, ...values);
      };
      return push(
        stalling,
        { name, root, roots: [root] },
        [{ id: "slow", memory: memory.replace("first", "slow") }],
        true,
      );
    });
    await written.opened;
    await ada.share("note quick");
    let isDone = false;
    const quick = ada.sync().finally(() => (isDone = true));
    const isWaiting = async () => (await team.query("SELECT FROM pg_locks WHERE NOT granted")).length > 0;
    await vi.waitUntil(async () => isDone || (await isWaiting()), SLOWLY);
    await bo.sync();
    void mayCommit.open();
    await Promise.all([slow, quick]);
    await bo.sync();
    expect(await bo.sees()).toEqual(["note first", "note quick", "note slow"]);
  });

  it("reaches a shallow clone, but not a fork or a repository that claims the remote", async () => {
    await using team = await teamOn(postgres);
    const [ada, ci] = [team.join("Ada"), team.join("CI", { flags: ["--depth=1"] })];
    const fork = team.join("Bo", { remote: "https://example.com/bo/shop" });
    const claimant = team.join("Cy");
    rmSync(claimant.box.join("work/.git"), { recursive: true });
    claimant.git("init", "-q");
    claimant.git("commit", "-q", "--allow-empty", "-m", "Another history");
    claimant.git("remote", "add", "origin", REMOTE);
    const everyone = Object.entries({ ci, ada, fork, claimant });
    for (const [name, person] of everyone) {
      await person.share(`note ${name}`);
      await person.sync();
    }
    await syncAll(ci, ada, fork, claimant);
    const ours = ["note ada", "note ci"];
    expect(await Promise.all(everyone.map(([, person]) => person.sees()))).toEqual([
      ours,
      ours,
      ["note fork"],
      ["note claimant"],
    ]);
  });

  it("follows a renamed remote, with authors and accepted guards", async () => {
    await using team = await teamOn(postgres);
    const remote = "https://example.com/acme/store";
    const [ada, bo, cy] = [team.join("Ada"), team.join("Bo"), team.join("Cy", { remote })];
    const { id } = await ada.share("note pnpm", PNPM);
    await syncAll(ada, bo);
    await bo.cli("memory", "accept", id);
    bo.git("remote", "set-url", "origin", remote);
    await syncAll(bo, cy);
    expect((await cy.call("recall", { query: "note" })).memories).toMatchObject([{ id, author: "Ada" }]);
    expect([await holds(bo), await holds(cy)]).toEqual([true, false]);
    await cy.forget(id);
    ada.git("remote", "set-url", "origin", remote);
    await syncAll(cy, ada, bo);
    expect([await ada.sees(), await bo.sees()]).toEqual([[], []]);
  });

  it("refills a database that was restored from a backup, and another one only when told to", async () => {
    await using team = await teamOn(postgres);
    const [ada, bo] = [team.join("Ada"), team.join("Bo")];
    const admin = (sql) => postgres.query(postgres.urlOf("postgres"), sql);
    const { id } = await ada.share("note forgotten");
    await ada.sync();
    await admin(`CREATE DATABASE backup TEMPLATE ${team.database}`);
    await ada.share("note late");
    await ada.forget(id);
    await ada.sync();
    await admin(`DROP DATABASE ${team.database} WITH (FORCE)`);
    await admin(`ALTER DATABASE backup RENAME TO ${team.database}`);
    // Enough to bring the restored database past the version that Ada has read.
    for (const text of ["a", "b", "c"]) await bo.share(`note ${text}`);
    await syncAll(bo, ada, bo);
    for (const person of [ada, bo])
      expect(await person.sees()).toEqual(["note a", "note b", "note c", "note late"]);

    const env = { BACKSIGHT_TEAM_URL: postgres.urlOf(await postgres.createDatabase()) };
    expect((await runCli(ada.box, ["memory", "sync"], { env })).stdout).toContain("Sent 0 changes");
    expect((await runCli(ada.box, ["memory", "sync", "--resend"], { env })).stdout).toContain(
      "Sent 5 changes",
    );
  });

  it("skips rows that it cannot read, and lets none touch a private memory", async () => {
    await using team = await teamOn(postgres);
    const [ada, bo] = [team.join("Ada"), team.join("Bo")];
    const [one, two] = [await bo.save("note mine"), await bo.save("note also mine")];
    await ada.share("note shared");
    await ada.sync();
    const [{ project: name, root, memory }] = await team.query("SELECT * FROM backsight.memories");
    const changes = [
      { id: one.id, memory: null },
      { id: two.id, memory: JSON.stringify({ ...JSON.parse(memory), content: "note clash", project: null }) },
      ...["{", "null", '{"content":1}'].map((junk, at) => ({ id: `junk${at}`, memory: junk })),
    ];
    await withConnection(team.url, signal, (query) =>
      push(query, { name, root, roots: [root] }, changes, true),
    );
    expect(await bo.sync()).toMatchObject({ added: 2, unreadable: 3, forgotten: 0 });
    expect(await bo.sees()).toEqual(["note also mine", "note clash", "note mine", "note shared"]);
  });

  it("works with the documented role, which can do nothing more", async () => {
    await using team = await teamOn(postgres);
    const [, grants] = /```sql\n(.*?)```/s.exec(readFileSync("docs/team.md", "utf8"));
    const url = postgres.urlOf(team.database, "ada", "password");
    const [owner, ada] = [team.join("Owner"), team.join("Ada", { env: { BACKSIGHT_TEAM_URL: url } })];
    const doctor = async ({ cli }) =>
      JSON.parse((await cli("doctor", "--json")).stdout).findings.filter(
        ({ subject }) => subject === "Team memory",
      );
    expect(await doctor(owner)).toMatchObject([
      { status: "warn", detail: expect.stringContaining("no tables") },
    ]);
    await owner.sync();
    await team.query(grants);
    const { id } = await ada.share("note gone");
    await ada.share("note kept");
    await ada.sync();
    await ada.share("note kept", { tags: ["more"] });
    await ada.forget(id);
    expect(await doctor(ada)).toMatchObject([
      { status: "ok" },
      { status: "warn", detail: "2 changes not sent yet" },
    ]);
    await syncAll(ada, owner);
    expect([await owner.sees(), await owner.find("more")]).toEqual([["note kept"], ["note kept"]]);
    expect(await team.query("SELECT DISTINCT saved_by FROM backsight.memories")).toEqual([
      { saved_by: "ada" },
    ]);
    for (const sql of [
      "DELETE FROM backsight.memories",
      "TRUNCATE backsight.pushes",
      "UPDATE backsight.memories SET saved_by = 'owner'",
      "UPDATE backsight.team SET format = 9",
      "CREATE TABLE backsight.more ()",
    ])
      await expect(postgres.query(url, sql)).rejects.toThrow("permission denied");
    await team.query("REVOKE INSERT ON backsight.pushes FROM backsight_member");
    expect(await doctor(ada)).toMatchObject([
      { status: "fail", fix: expect.stringContaining("docs/team.md") },
    ]);
  });

  it("is synced by servers in the background, which also wipe what a teammate forgot", async () => {
    await using team = await teamOn(postgres);
    const [ada, bo] = [team.join("Ada"), team.join("Bo")];
    await using sender = await connect({ box: ada.box, env: { BACKSIGHT_TEAM_SYNC_SECONDS: "3600" } });
    await using receiver = await connect({ box: bo.box, env: { BACKSIGHT_TEAM_SYNC_SECONDS: "1" } });
    const draft = { content: "note zanzibar", kind: "fact", origin: "test", external: false, scope: "team" };
    const { id } = await sender.call("save", draft);
    await vi.waitUntil(
      async () => (await receiver.call("recall", { query: "note" })).memories.length === 1,
      SLOWLY,
    );
    await ada.cli("memory", "forget", "--team", id);
    await vi.waitUntil(() => bo.box.query("SELECT 1 FROM team_forgotten WHERE erased").length === 1, SLOWLY);
    await vi.waitFor(
      () => expect(bytesOnDisk(bo.runtime.store.path).includes("zanzibar")).toBe(false),
      SLOWLY,
    );
    expect(await bo.sees()).toEqual([]);
  }, 120_000);
});

/** `open` lets those waiting on `opened` go on, and hands back what it is given. */
function gate() {
  let release;
  const opened = new Promise((resolve) => (release = resolve));
  return { opened, open: async (next?) => (release(), next) };
}

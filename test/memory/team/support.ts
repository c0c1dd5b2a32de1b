import { afterAll, beforeAll, describe } from "vitest";
import { memoryOf } from "../../../src/app/memories.ts";
import { syncNow } from "../../../src/app/team.ts";
import { NO_POSTGRES, POSTGRES, startPostgres } from "../../../testbed/postgres.ts";
import { runCli } from "../../../testbed/product.ts";
import { tempRepo } from "../../../testbed/repo.ts";
import { signal, toolsIn } from "../support.ts";

export const REMOTE = "https://example.com/acme/shop.git";

/** Declares tests that share one real server, which `body` gets a way to reach. */
export function withPostgres(body) {
  const isSkipped = !POSTGRES && !process.env.BACKSIGHT_TEST_NEEDS_POSTGRES;
  if (isSkipped) process.stderr.write(`${NO_POSTGRES}\n`);
  describe.skipIf(isSkipped)("on PostgreSQL", () => {
    const postgres = {};
    beforeAll(async () => void Object.assign(postgres, await startPostgres()), 180_000);
    afterAll(() => postgres[Symbol.asyncDispose]?.());
    body(postgres);
  });
}

/** A new database and a project, which people join with a machine and a clone each. */
export async function teamOn(postgres) {
  const database = await postgres.createDatabase();
  const url = postgres.urlOf(database);
  const origin = tempRepo({ a: "1" });
  origin.commit({ a: "2" });
  const people = [];
  return {
    database,
    url,
    query: (sql, values) => postgres.query(url, sql, values),
    join(name, { remote = REMOTE, flags = [], env = {} } = {}) {
      const tools = toolsIn({ BACKSIGHT_TEAM_URL: url, ...env });
      const git = (...args) => origin.git("-C", tools.box.cwd, ...args);
      git("clone", "-q", ...flags, `file://${origin.path}`, ".");
      git("remote", "set-url", "origin", remote);
      git("config", "user.name", name);
      people.push(tools);
      return {
        ...tools,
        git,
        cli: (...args) => runCli(tools.box, args),
        sync: () => syncNow(tools.runtime, signal),
        share: (content, more) => tools.save(content, { scope: "team", ...more }),
        /** As the user does, but with no sync. */
        forget: async (id) => (await memoryOf(tools.runtime)).forget(id, signal),
        sees: async () => (await tools.find("note", { limit: 20 })).sort(),
      };
    },
    async [Symbol.asyncDispose]() {
      for (const person of people) await person[Symbol.asyncDispose]();
      origin[Symbol.dispose]();
    },
  };
}

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/hash.ts";
import { openSqlite } from "../../src/store/driver.ts";
import { CLI, runCli, sandbox } from "../../testbed/product.ts";

const WRITTEN_IN = "/tmp/backsight-0.1.0";

/**
 * A home and two repositories as version 0.1.0 left them, after a day with scripted models. In `shop` it saved
 * memories, muted, held, allowed and copied, and reviewed the branch `feature` and a plan. `blog` has no remote, a
 * guard, and its own hooks, which only observe. The files are given this sandbox's paths, and what expires is made new.
 */
export function releasedHome(env = {}) {
  const box = sandbox({ BACKSIGHT_RETENTION_DAYS: "0", ...env });
  execFileSync("tar", ["-xzf", join(import.meta.dirname, "0.1.0.tar.gz"), "--no-same-owner"], {
    cwd: box.path,
  });
  const state = (box.env.BACKSIGHT_HOME = box.join("home/.local/share/backsight"));
  const relocated = (text) =>
    text
      .replaceAll(`${WRITTEN_IN}/install/dist/cli.js`, CLI)
      .replaceAll("/usr/bin/node", process.execPath)
      .replaceAll(WRITTEN_IN, box.path);
  for (const name of readdirSync(box.path, { recursive: true }))
    if (/\.(?:jsonl?|toml)$/.test(name))
      writeFileSync(box.join(name), relocated(readFileSync(box.join(name), "utf8")));
  for (const name of readdirSync(join(state, "undo")))
    renameSync(join(state, "undo", name), join(state, "undo", name.replace(/^\d+/, Date.now())));

  const db = openSqlite(join(state, "backsight.db"));
  db.function("relocated", relocated);
  db.function("code_of", (folder, command) => sha256(`${folder}\0${command}`).slice(0, 8));
  db.exec(`
    UPDATE memories SET project = relocated(project);
    UPDATE memory_shelves SET project = relocated(project);
    UPDATE muted_rules SET project = relocated(project);
    UPDATE lineages SET project = relocated(project);
    UPDATE review_sessions SET project = relocated(project), session = relocated(session), updated_at = date();
    UPDATE held_actions SET folder = relocated(folder), code = code_of(relocated(folder), command),
      held_at = ${Date.now()}, allowed_at = iif(allowed_at, ${Date.now()}, NULL);`);
  db.close();
  return {
    ...box,
    cwd: box.join("shop"),
    /** What a command prints, run in one of the repositories. */
    async say(command, repository = "shop") {
      const { stdout, stderr } = await runCli(box, command.split(" "), { cwd: box.join(repository) });
      return stdout + stderr;
    },
    read: (name) => readFileSync(box.join(name), "utf8"),
  };
}

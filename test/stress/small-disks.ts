import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { sandbox } from "../../testbed/product.ts";
import { GIT_ENV } from "../snapshots/support.ts";

const NSENTER = which.sync("nsenter", { nothrow: true });

/** Why no disk can be filled on this machine, if none can. */
export const NO_SMALL_DISKS =
  NSENTER && spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/tmp"]).status === 0
    ? undefined
    : "this machine allows no private mount namespace";

/**
 * A sandbox whose `home`, `state`, `work` and `tmp` folders are each a small disk in memory, which only the
 * sandbox's processes see.
 */
export async function smallDisks(env = {}, { megabytes = 8 } = {}) {
  const box = sandbox(env);
  mkdirSync(box.join("state"));
  const mount = `for disk in home state work tmp; do mount -t tmpfs -o size=${megabytes}m none $disk; done`;
  const holder = spawn("unshare", ["-rm", "sh", "-ec", `${mount}; echo; read -r _`], { cwd: box.path });
  await once(holder.stdout, "data");
  const namespace = [NSENTER, "-t", String(holder.pid), "-U", "-m", "--preserve-credentials"];
  const enter = (cwd) => [...namespace, "/bin/sh", "-c", 'cd "$0" && exec "$@"', cwd];
  /** The path by which the test reaches a file in the sandbox. */
  const reach = (...parts) => join(`/proc/${holder.pid}/root`, box.join(...parts));
  const freeBytes = (disk) => {
    const { bavail, bsize } = statfsSync(reach(disk));
    return bavail * bsize;
  };
  // A work tree's snapshots do not look in `.git`.
  const ballastOf = (disk) => reach(disk, disk === "work" ? ".git/ballast" : "ballast");
  return {
    ...box,
    enter,
    reach,
    freeBytes,
    sh(script) {
      const [command, ...args] = [...enter(box.cwd), "/bin/sh", "-ec", script];
      return execFileSync(command, args, { env: GIT_ENV, encoding: "utf8", stdio: "pipe" });
    },
    fill: (disk, leftKb = 0) =>
      appendFileSync(ballastOf(disk), Buffer.alloc(Math.max(0, freeBytes(disk) - leftKb * 1024))),
    free: (disk) => rmSync(ballastOf(disk)),
    async [Symbol.asyncDispose]() {
      holder.stdin.end();
      await once(holder, "exit");
      box[Symbol.dispose]();
    },
  };
}

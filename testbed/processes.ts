import { spawnSync } from "node:child_process";

function table() {
  const { stdout } = spawnSync("ps", ["-A", "-o", "pid=,ppid=,stat=,rss="], { encoding: "utf8" });
  return stdout
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent, , rss]) => ({
      pid: Number(pid),
      parent: Number(parent),
      megabytes: Number(rss) / 1024,
    }));
}

export const childrenOf = (pid) => table().flatMap((row) => (row.parent === pid ? [row.pid] : []));

export const isRunning = (pid) => table().some((row) => row.pid === pid);

export const megabytesOf = (pid) => table().find((row) => row.pid === pid).megabytes;

/** The command lines of the processes that have `text` in their environment. */
export const processesWith = (text) =>
  spawnSync("ps", ["axeww", "-o", "command="], { encoding: "utf8", maxBuffer: 2 ** 28 })
    .stdout.split("\n")
    .filter((line) => line.includes(text));

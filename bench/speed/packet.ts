// What a census sends for real commits, and how the work of choosing it grows.
import { execFile, execFileSync } from "node:child_process";
import { promisify } from "node:util";
import { fakeAnthropic } from "../../testbed/anthropic.ts";
import { reply } from "../../testbed/model-script.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { CLI, connect, sandbox } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { type Figure, median, ratio, type Suite } from "../report.ts";

const COMMITS = 12;

/** The commits come from the repository that `--data` names. `BASELINE_CLI` is another build's cli.js, to compare with. */
const suite: Suite = async function* ({ data, limit = COMMITS }) {
  const commits = ordinaryCommits(data).slice(0, limit);
  const sent = await bytesSent(CLI, data, commits);
  const note = `${commits.length} commits, with instructions and schema; the largest is ${Math.round(Math.max(...sent) / 3000)} KB`;
  yield { name: "a lane of a census, median", value: median(sent) / 3000, unit: " KB", atMost: 50, note };
  const baseline = process.env["BASELINE_CLI"];
  if (baseline) {
    const [ours, theirs] = [sent, await bytesSent(baseline, data, commits)].map((all) =>
      all.reduce((a, b) => a + b),
    );
    const sides = `${Math.round(ours / 1000)} KB against ${Math.round(theirs / 1000)} KB`;
    yield {
      name: "all censuses, against the baseline's",
      value: ours / theirs,
      unit: "×",
      atMost: 0.25,
      note: sides,
    };
  }
  yield await growth();
};
export default suite;

/** The latest commits that add or remove 10 to 300 lines, some of them in Python or TypeScript. */
function ordinaryCommits(repository: string): string[] {
  const log = ["log", "-300", "--no-merges", "--min-parents=1", "--format=%x00%H", "--numstat"];
  return execFileSync("git", log, { cwd: repository, encoding: "utf8", maxBuffer: 2 ** 26 })
    .split("\0")
    .filter((entry) => {
      const lines = [...entry.matchAll(/^(\d+)\t(\d+)/gm)].reduce(
        (sum, [, a, b]) => sum + Number(a) + Number(b),
        0,
      );
      return lines >= 10 && lines <= 300 && /\.(?:py|ts)$/m.test(entry);
    })
    .map((entry) => entry.split("\n")[0]);
}

async function bytesSent(cli: string, repo_path: string, commits: string[]): Promise<number[]> {
  await using api = await fakeAnthropic(() => ({ json: reply() }));
  await using server = await connect({ env: api.env, args: [cli] });
  const totals: number[] = [];
  for (const commit of commits) {
    await server.call("critique_branch", {
      repo_path,
      base_ref: `${commit}^`,
      head_ref: commit,
      round: 1,
      lineage: commit,
    });
    totals.push(
      api.requests.splice(0).reduce((sum, { body }) => sum + Buffer.byteLength(JSON.stringify(body)), 0),
    );
  }
  return totals;
}

/** A module of twenty functions, each of which calls one in the module before it. */
function moduleText(at: number, rate: number): string {
  const names = Array.from({ length: 20 }, (_, one) => one);
  const body = (one: number): string =>
    `export function price${at}x${one}(items) {\n  const net = price${at - 1}x${one}(items.slice(1));\n  return net * ${one % 5 === 0 ? rate : 1};\n}\n`;
  return `import { ${names.map((one) => `price${at - 1}x${one}`).join(", ")} } from "./m${at - 1}.js";\n${names.map(body).join("\n")}`;
}

/** Milliseconds of CPU, git's included, for a second opinion on a change to one file in twenty, sent in parts. */
async function cpuFor(files: number): Promise<number> {
  const modules = (step: number, rate: number): Record<string, string> =>
    Object.fromEntries(
      Array.from({ length: files / step }, (_, at) => [`m${at * step}.js`, moduleText(at * step, rate)]),
    );
  using repo = tempRepo(modules(1, 1));
  repo.commit(modules(20, 2));
  await using api = await fakeOpenAi(() => ({ json: reply() }));
  using box = sandbox({ ...api.env, JUDGE_B_PACKET_CHARS: "40000" });
  const script = ['"$@" >&2 && times', "sh", process.execPath, CLI, "review", "--models", "local:judge"];
  const { stdout } = await promisify(execFile)("sh", ["-c", ...script], { cwd: repo.path, env: box.env });
  return [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, m, s]) => sum + 60_000 * Number(m) + 1000 * Number(s),
    0,
  );
}

async function growth(): Promise<Figure> {
  const [start, small, large] = [await cpuFor(20), await cpuFor(500), await cpuFor(5000)];
  const name = "CPU for 5,000 files with 250 changed, against 500 with 25, less that for 20 with 1";
  return ratio(name, large - start, small - start, { atMost: 12 });
}

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { connect } from "../../testbed/product.ts";
import { cite, judgeFinding, reply } from "../review/script.ts";
import { rig } from "./rig/rig.ts";

const MODELS = ["cli:codex", "cli:opencode:scripted/m"];
const BUG = "for (let i = 0; i <= items.length; i++) total += items[i];";
const FILES = { "sum.js": `let total = 0;\n${BUG}\n`, "notes.txt": "Totals are whole cents.\n" };

const verdictOn = (path, title, quote = "i <= items.length") => ({
  text: JSON.stringify(reply({ findings: [judgeFinding([cite(path, 2, quote)], { title })] })),
});
const shell = (cmd) => ({
  tool: "exec",
  namespace: "functions",
  input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))`,
});

/** Both CLIs at once, each with its own steps. A step may depend on the folder that the judge works in. */
function judgedBy(steps) {
  const route = (body) => {
    const step = steps[body.model === "m" ? "opencode" : "codex"].shift();
    const folder = /\/[\w/.-]+\/repository\b/.exec(JSON.stringify(body))?.[0];
    return typeof step === "function" ? step(folder) : step;
  };
  return rig({ judges: ["codex", "opencode"], files: FILES, route, env: { MAX_RETRIES: "0" } });
}

it("has Codex and opencode read further, write nothing and agree", { timeout: 180_000 }, async () => {
  await using box = await judgedBy({
    codex: [
      shell("cat notes.txt; touch new.txt"),
      verdictOn("sum.js", "Reads one past the end.", "items.forEach(add)"),
      verdictOn("sum.js", "Reads one past the end."),
    ],
    opencode: [
      (folder) => ({ tool: "read", input: { filePath: `${folder}/notes.txt` } }),
      (folder) => verdictOn(`${folder}/sum.js`, "The sum becomes NaN."),
    ],
  });
  await using server = await connect({ box, name: "claude-code" });
  const result = await server.call("contrarian_review", { path: "sum.js", models: MODELS });

  const findings = [{ place: { path: "sum.js", start_line: 2, quote: "i <= items.length" } }];
  expect(result).toMatchObject({
    verdict: "fail",
    reviews: MODELS.map((model) => ({ model, exactitude: { findings }, notes: [] })),
    convergence: [{ judges: 2, of: 2 }],
  });
  const readers = box.model.requests.filter(({ body }) => JSON.stringify(body).includes("whole cents"));
  expect(new Set(readers.map(({ body }) => body.model)).size).toBe(2);
  expect(existsSync(box.join("work/new.txt"))).toBe(false);
  expect(readFileSync(result.report, "utf8").match(/^## \[Judge B\].*/gm)).toEqual(
    MODELS.map((model) => `## [Judge B] ${model}`),
  );
  expect(readdirSync(box.env.TMPDIR).filter((name) => name.startsWith("backsight"))).toEqual([]);
});

it("does not exit clean when one of the two is down", { timeout: 180_000 }, async () => {
  await using box = await judgedBy({
    codex: [{ status: 400, message: "Out of order" }],
    opencode: [{ text: JSON.stringify(reply()) }],
  });
  const { code, stdout } = await box.backsight(["review", "--models", ...MODELS]);
  expect(stdout).toMatch(/^# Second opinion: incomplete[^]*Verdict: FAILED[^]*Out of order[^]*Verdict: ok/);
  expect(code).toBe(2);
});

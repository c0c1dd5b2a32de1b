// Fails if a file in src/ imports from a layer above its own, or from a neighbour that it may not know,
// if one top-level folder imports from another that it may not use, or if imports lead round in a circle.
import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { globSync } from "tinyglobby";

/** From the top down. Whatever is not listed is ground. `open` parts may be imported by their own layer. */
const LAYERS = [
  { parts: ["cli.ts", "commands", "server"], open: ["commands", "server"] },
  { parts: ["tools", "app"], open: ["tools", "app"] },
  { parts: ["check", "judging", "memory", "checkpoints", "research", "review"], open: ["memory"] },
  { parts: ["session", "evidence", "shell", "jobs"], open: ["shell"] },
  {
    parts: ["harnesses", "models", "git", "snapshots", "files", "web", "store", "telemetry"],
    open: ["git", "store"],
  },
];

/** The top-level folders that each may not import from. */
const BARRED = {
  src: ["testbed", "test", "bench"],
  testbed: ["test", "bench"],
  test: ["bench"],
  bench: ["test"],
};

const rootOf = (file) => file.split("/")[0];
const targetOf = (file, specifier) => posix.join(posix.dirname(file), specifier);
const partOf = (file) => file.split("/")[1];
const depthOf = (part) => (LAYERS.findIndex(({ parts }) => parts.includes(part)) + 1 || Infinity) - 1;

function folderFault(file, specifier) {
  const [from, to] = [rootOf(file), rootOf(targetOf(file, specifier))];
  if (!specifier.startsWith(".") || !BARRED[from].includes(to)) return undefined;
  return `${from}/ may not use ${to}/${from === "src" ? "" : " (what tests and benchmarks share is in testbed/)"}`;
}

function layerFault(file, specifier) {
  if (rootOf(file) !== "src") return undefined;
  const part = partOf(file);
  const depth = depthOf(part);
  if (specifier.startsWith("@modelcontextprotocol/") && depth > 0) return "only the doors speak MCP";
  if (!specifier.startsWith(".")) return undefined;
  const target = partOf(targetOf(file, specifier));
  if (target === part || depthOf(target) > depth || depthOf(target) === Infinity) return undefined;
  if (depthOf(target) < depth) return `${target} is in a higher layer`;
  return LAYERS[depth].open.includes(target) ? undefined : `${part} and ${target} must not know each other`;
}

const IMPORT = /(?:^(?:import|export|\})[^"\n]* from |^import |\bimport\(\s*)"([^"]+)"/gm;
const importsOf = (file) => Array.from(readFileSync(file, "utf8").matchAll(IMPORT), ([, name]) => name);

/** Only src/ is type-checked, so a moved file would go unnoticed in a benchmark until it is next run. */
function missingFault(file, specifier) {
  const isMissing = /^\..*\.ts$/.test(specifier) && !existsSync(targetOf(file, specifier));
  return isMissing ? "there is no such file" : undefined;
}

function report(problem) {
  console.error(`${problem}. See docs/architecture.md.`);
  process.exitCode = 1;
}

/** By file, the files that it imports, whether for a value or a type, at once or lazily. */
const graph = new Map();
for (const file of globSync(Object.keys(BARRED).map((root) => `${root}/**/*.{ts,mjs}`))) {
  const specifiers = importsOf(file);
  for (const specifier of specifiers) {
    const fault =
      folderFault(file, specifier) ?? layerFault(file, specifier) ?? missingFault(file, specifier);
    if (fault) report(`${file} imports ${specifier}: ${fault}`);
  }
  graph.set(file, new Set(specifiers.flatMap((name) => (name.startsWith(".") ? targetOf(file, name) : []))));
}

const visited = new Set();
function findCircles(file, trail) {
  if (trail.includes(file))
    return report(`Imports form a circle: ${[...trail.slice(trail.indexOf(file)), file].join(" > ")}`);
  if (visited.has(file)) return;
  visited.add(file);
  for (const next of graph.get(file) ?? []) findCircles(next, [...trail, file]);
}
for (const file of graph.keys()) findCircles(file, []);

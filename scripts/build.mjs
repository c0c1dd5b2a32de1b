// Bundles src/ into dist/. Packages under `dependencies` (native code, WebAssembly) stay outside the
// bundle; everything else is inlined, which keeps installs small and start-up short.
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { build, transform } from "esbuild";
import { globSync } from "tinyglobby";
import { copyEmbedderRuntime, UNUSED_BY_VOYAGE } from "./build/embedder.mjs";
import { copyGrammars, treeSitterAsCommonJs } from "./build/grammars.mjs";
import { licencesOf } from "./build/licences.mjs";
import { runIsolated, writePacks } from "./build/packs.mjs";
import { onlyUsedSchemas } from "./build/sdk-schemas.mjs";
import { copySqlite } from "./build/sqlite.mjs";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const common = {
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: [...Object.keys(manifest.dependencies), ...UNUSED_BY_VOYAGE],
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
};

/** dotenv loads `crypto` for its vaults, which we do not use, and that takes a tenth of a hook's time. */
const withoutVaults = {
  name: "without-vaults",
  setup(bundler) {
    bundler.onResolve({ filter: /^crypto$/ }, ({ importer }) =>
      /[\\/]dotenv[\\/]/.test(importer) ? { path: "crypto", namespace: "unused" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
  },
};

/** Chunks only import one another's names, so they need not copy each export again at every start and import. */
function withoutInterop(code) {
  return code
    .replace("module.exports=__toCommonJS(stdin_exports)", "module.exports=stdin_exports")
    .replaceAll(/__toESM\((require\("\.\/[\w-]+\.js"\))\)/g, "$1");
}

/** esbuild splits only ES modules, but only CommonJS can be loaded from saved bytecode. */
async function buildProgram() {
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints: { main: "src/cli.ts", catalog: "scripts/build/catalog.ts" },
    alias: { "@modelcontextprotocol/server/_shims": "./scripts/build/sdk-shims.mjs" },
    inject: ["scripts/build/clock.mjs"],
    plugins: [withoutVaults, onlyUsedSchemas, treeSitterAsCommonJs],
    write: false,
  });
  const toCommonJs = {
    format: "cjs",
    minifyWhitespace: true,
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__meta.url" },
    banner:
      '"use strict";const __meta={get url(){return require("node:url").pathToFileURL(__filename).href}};',
  };
  await Promise.all(
    outputFiles.map(async ({ path, text }) =>
      writeFileSync(path, withoutInterop((await transform(text, toCommonJs)).code)),
    ),
  );
  copyFileSync("scripts/build/launcher.cjs", "dist/cli.js");
  chmodSync("dist/cli.js", 0o755);
  writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
  return Object.keys(metafile.inputs);
}

async function buildWorkers() {
  const { metafile } = await build({
    ...common,
    entryPoints: globSync("src/**/*.worker.ts").map((file) => ({ in: file, out: basename(file, ".ts") })),
    outExtension: { ".js": ".mjs" },
    // Bundled CommonJS packages still call `require` for Node's own modules.
    banner: { js: 'import{createRequire as _cr}from"node:module";const require=_cr(import.meta.url);' },
  });
  return Object.keys(metafile.inputs);
}

/** `init` copies these into a harness, where users may read them. */
async function buildPlugins() {
  await build({
    entryPoints: globSync("src/harnesses/*/plugin.ts").map((file) => ({
      in: file,
      out: basename(dirname(file)),
    })),
    outdir: "dist/plugins",
    bundle: true,
    format: "esm",
    platform: "node",
  });
}

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
copyEmbedderRuntime();
copySqlite();
await buildPlugins();
const inputs = [...(await Promise.all([buildProgram(), buildWorkers()])), copyGrammars()];
writeFileSync("dist/LICENSES.txt", licencesOf(inputs.flat()));
writeFileSync("dist/catalog.json", runIsolated(["dist/catalog.js"]));
rmSync("dist/catalog.js");
writePacks();

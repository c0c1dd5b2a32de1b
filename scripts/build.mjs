// Bundles src/ into dist/. Packages under `dependencies` (native code, WebAssembly) stay outside the
// bundle; everything else is inlined, which keeps installs small and start-up short.

import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/cli.ts", ...globSync("src/**/*.worker.ts")].map((file) => ({
    in: file,
    out: basename(file, ".ts"),
  })),
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }),
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: { js: 'import{createRequire as _cr}from"node:module";const require=_cr(import.meta.url);' },
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});
chmodSync("dist/cli.js", 0o755);
writeFileSync("dist/LICENSES.txt", licencesOf(Object.keys(metafile.inputs)));

function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  return [...folders]
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
      const files = globSync("{licen[cs]e,notice}*", {
        cwd: folder,
        caseSensitiveMatch: false,
        absolute: true,
      });
      return [`# ${name} ${version} (${license})`, ...files.map((file) => readFileSync(file, "utf8"))].join(
        "\n\n",
      );
    })
    .join("\n\n");
}

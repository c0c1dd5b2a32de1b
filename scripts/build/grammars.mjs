import { copyFileSync, readFileSync } from "node:fs";
import { basename } from "node:path";

/** Ships tree-sitter and its grammars as WebAssembly, without their packages' native code. Returns the files copied. */
export function copyGrammars() {
  const grammars = JSON.parse(readFileSync("src/review/source/grammars.json", "utf8"));
  const files = ["web-tree-sitter/web-tree-sitter.wasm", ...grammars.flatMap(({ wasm }) => wasm ?? [])].map(
    (file) => `node_modules/${file}`,
  );
  for (const file of files) copyFileSync(file, `dist/${basename(file)}`);
  return files;
}

/** As CommonJS, its `import("module")` would call the `require` that it is about to declare. */
export const treeSitterAsCommonJs = {
  name: "tree-sitter-as-commonjs",
  setup(bundler) {
    bundler.onLoad({ filter: /web-tree-sitter\.js$/ }, ({ path }) => ({
      contents: `import { createRequire } from "node:module";${readFileSync(path, "utf8").replace('const { createRequire } = await import("module");', "")}`,
    }));
  },
};

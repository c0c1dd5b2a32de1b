import { copyFileSync } from "node:fs";
import { createRequire } from "node:module";

/** The embedder needs 15 MB of onnxruntime-web's 165, so those files ship in dist/ and the package does not. */
export function copyEmbedderRuntime() {
  for (const file of ["ort-wasm-simd-threaded.mjs", "ort-wasm-simd-threaded.wasm"]) {
    copyFileSync(createRequire(import.meta.url).resolve(`onnxruntime-web/${file}`), `dist/${file}`);
  }
}

/** Voyage's SDK imports this only for its own local models, which we never ask for. */
export const UNUSED_BY_VOYAGE = ["@huggingface/transformers"];

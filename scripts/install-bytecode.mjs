// Runs after each install. A package that was built with another Node, or on another system, has no bytecode for this
// one, and its hooks would take half as long again.
import { existsSync } from "node:fs";
import { writePacks } from "./build/packs.mjs";

const bytecode = `dist/hook.pack.${process.versions.v8}-${process.platform}-${process.arch}`;

// A clone is built next, which makes its own.
if (!existsSync("src") && !existsSync(bytecode)) {
  try {
    writePacks();
  } catch (error) {
    console.warn(`Backsight will start more slowly, as its bytecode could not be saved. ${error.message}`);
  }
}

#!/usr/bin/env node
// Becomes dist/cli.js. Loads the bundle's chunks from the bytecode that the build saved beside them, which
// halves start-up. V8 refuses bytecode from another version, and then compiles the source as usual.
const { existsSync, readFileSync } = require("node:fs");
const path = require("node:path");
const { Script } = require("node:vm");

const loaded = new Map();

function load(name) {
  if (!name.startsWith("./")) return require(name);
  const filename = path.join(__dirname, name);
  if (!loaded.has(filename)) {
    const cache = `${filename}.v8`;
    const script = new Script(`(function(module,require,__filename){${readFileSync(filename, "utf8")}\n})`, {
      filename,
      cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
    });
    const module = { exports: {}, script };
    loaded.set(filename, module);
    script.runInThisContext()(module, load, filename);
  }
  return loaded.get(filename).exports;
}

load("./main.js");

module.exports = loaded;

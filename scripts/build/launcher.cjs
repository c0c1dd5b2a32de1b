#!/usr/bin/env node
// Becomes dist/cli.js. What the server or a hook needs at once comes from one pack of chunks and its saved
// bytecode, which halves start-up. V8 would take bytecode from another system, and may crash on it, so the file's
// name says where it was made. Anywhere else, the source is compiled.
const { existsSync, readFileSync } = require("node:fs");
const { sep } = require("node:path");
const { Script, compileFunction } = require("node:vm");

const pathOf = (name) => __dirname + sep + name;
const filename = pathOf(process.argv[2] === "hook" ? "hook.pack" : "server.pack");
const bytecode = `${filename}.${process.versions.v8}-${process.platform}-${process.arch}`;
const script = new Script(readFileSync(filename, "utf16le"), {
  filename,
  cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
});
const packed = script.runInThisContext();
const loaded = new Map();

// Many modules import it, and few starts call it.
loaded.set("node:fs/promises", {
  exports: new Proxy({}, { get: (_, name) => require("node:fs").promises[name] }),
});

/** Code is read when it is first needed, and an upgrade gives its files new names. */
function sourceOf(path) {
  if (existsSync(path)) return readFileSync(path, "utf8");
  const message =
    "Backsight was upgraded or removed while it ran. Restart your agent, and if that does not help, reinstall Backsight.";
  throw Object.assign(new Error(message), { code: "BACKSIGHT_REPLACED" });
}

function load(name) {
  if (loaded.has(name)) return loaded.get(name).exports;
  const module = { exports: {} };
  if (!name.startsWith("./")) return loaded.set(name, { exports: require(name) }).get(name).exports;
  const path = pathOf(name.slice(2));
  const run =
    packed[name] ?? compileFunction(sourceOf(path), ["module", "require", "__filename"], { filename: path });
  loaded.set(name, module);
  run(module, load, path);
  return module.exports;
}

load("./main.js");

module.exports = { bytecode, script, loaded };

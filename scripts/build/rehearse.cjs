// Runs the built program. At its exit, saves its pack's bytecode and lists the chunks that it loaded.
const { writeFileSync, writeSync } = require("node:fs");

const { bytecode, script, loaded } = require("../../dist/cli.js");

process.on("exit", () => {
  writeFileSync(bytecode, script.createCachedData());
  writeSync(1, JSON.stringify([...loaded.keys()].filter((name) => name.startsWith("./"))));
});

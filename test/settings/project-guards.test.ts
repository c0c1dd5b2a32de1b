import { expect, it } from "vitest";
import { readProjectFile } from "../../src/settings/project-file.ts";
import { tempDir } from "../../testbed/temp.ts";

async function read(content) {
  using dir = tempDir({ ".backsight.toml": content });
  return await readProjectFile(dir.path);
}

const guard = (command) => `[[gate.guards]]\nreason = "No."\ncommands = ["${command}"]\n`;
const around = (middle) => `${guard("first")}${middle}\n${guard("last")}`;
const commandsOf = ({ guards }) => guards.flatMap(({ commands }) => commands);

it("has nothing to say without a file", async () => {
  using dir = tempDir();
  expect(await readProjectFile(dir.path)).toEqual({ guards: [], checks: [], problems: [] });
});

it.each([
  ["a Latin-1 comment", Buffer.from(around("# déjà vu"), "latin1")],
  ["a BOM and CRLF", `\ufeff${around("").replaceAll("\n", "\r\n")}`],
  ["CR alone", around("").replaceAll("\n", "\r")],
  ["no-break spaces", around("").replaceAll(" = ", "\u00a0=\u00a0")],
  ["single brackets", around("").replace("[[gate.guards]]", "[gate.guards]")],
  ["inline tables", '[gate]\nguards = [\n{reason="x", commands="first"},\n{reason="x", commands="last"},\n]'],
])("reads a file with %s", async (_name, content) => {
  const result = await read(content);
  expect([commandsOf(result), result.problems]).toEqual([["first", "last"], []]);
});

it.each([
  ["[review]\nstakes = high", "line 5: text must be in quotes"],
  ['[review]\nstakes = "open', "line 5: not valid TOML"],
  ['[review]\nstakes = """open', "line 5: not valid TOML"],
  ["[review]\nstakes = “curly”", "line 5: not valid TOML"],
  ['[[gate.guards]\nreason = "x"\npaths = ["x"]', "line 4: not valid TOML"],
  ['[gate.guards]\nreason = "x"\npaths = ["x"]', "line 4: not valid TOML: guards is a list"],
  ['[[gate.guards]]\nreason = "x"\ncommands = [\n  "a",\n  "b"', "line 6: not valid TOML"],
  ['[[gate.guards]]\nreason = "x"', "line 4: this guard is off"],
  ['commands = ["again"]', "line 4: not valid TOML: commands is set twice"],
  ['path = ["x"]', 'line 4: "path" is unknown'],
  ['[[guards]]\nreason = "x"', 'line 4: "guards" is unknown and was ignored; write [[gate.guards]]'],
  ['[gate]\nmute = ["git-discard"]', 'line 5: "mute" is unknown'],
  ["<<<<<<< HEAD", "line 4: not valid TOML"],
])("keeps the guards around %j, and names the line", async (middle, problem) => {
  const result = await read(around(middle));
  expect(result.guards).toEqual(["first", "last"].map((name) => ({ reason: "No.", commands: [name] })));
  expect(result.problems.join("\n")).toContain(`.backsight.toml, ${problem}`);
});

it.each([
  ['reason = Use pnpm\ncommands = ["yarn"]', "line 2: text must be in quotes"],
  ['reason = "x"\ncommands = ["yarn", 1, ""]', "line 3: commands takes"],
  ['reason = "déjà"\ncommands = ["yarn"]', "line 2: a character here is not UTF-8"],
])("keeps what it can of the guard %j", async (body, problem) => {
  const result = await read(Buffer.from(`[[gate.guards]]\n${body}`, "latin1"));
  expect(commandsOf(result)).toEqual(["yarn"]);
  expect(result.problems.join("\n")).toContain(problem);
});

it("gives up on a file of junk, and says so", async () => {
  const result = await read(guard("first") + "a = [\n".repeat(4000));
  expect(commandsOf(result)).toEqual(["first"]);
  expect(result.problems.at(-1)).toContain("the rest was not read");
});

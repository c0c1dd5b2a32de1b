import { chmodSync } from "node:fs";
import { afterAll, describe, expect, it } from "vitest";
import { runCli, sandbox } from "../../testbed/product.ts";

const box = sandbox();
box.write({ "work/my rules.smt2": "\uFEFF(declare-const x Int)\r\n(assert (> x 2))\r\n" });
afterAll(() => box[Symbol.dispose]());

describe("backsight check", () => {
  it.each([
    [["15% of 240 = 36"], "", 0, "supported: "],
    [["-3", "+", "1", "=", "2"], "", 1, "refuted: "],
    [["0.1 + 0.2 == 0.3"], "", 0, "The claim is false if it is computed in 64-bit floating point"],
    [["3.12 > 3.9", "--context", "interpreter releases"], "", 2, "if the numbers are versions"],
    [["1 / 0 = 1"], "", 2, "not_checkable: "],
    [["--json"], "2 + 2 = 4\n", 0, '"engine": "arithmetic"'],
    [["--smt", "my rules.smt2", "--prove", "(> x 3)"], "", 1, "Witness: x = 3"],
    [["--expect", "unsat"], "; none\n(assert false)", 0, "Conflict (unsat_core): (assert false)"],
  ])("answers %j", async (args, stdin, code, words) => {
    expect(await runCli(box, ["check", ...args], { stdin })).toEqual({
      code,
      stdout: expect.stringContaining(words),
      stderr: "",
    });
  });

  it.each([
    [[], "Give a claim"],
    [["--smt", "missing.smt2"], "Cannot read missing.smt2"],
    [["1 < 2", "--jsno"], "no option --jsno"],
  ])("exits 2 on %j", async (args, words) => {
    expect(await runCli(box, ["check", ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(words),
    });
  });
});

it.each([
  [["check", "0o666 @ 0o022 == 0o644"], '"@" is not notation'],
  [["check", "7 / 2 = 3", "--context", "ints"], "its division is that of integers"],
  [["call", "verify", '{"claim": "0o666 @ 0o022 == 0o644"}'], '"@" is not notation'],
])("with a signed-out CLI, %j says also why a model was needed", async (args, cause) => {
  using own = sandbox();
  own.write({
    "bin/claude": `#!/bin/sh\n[ "$1" = --version ] && echo "9.0.0 (Claude Code)" || echo '{"loggedIn": false}'\n`,
  });
  chmodSync(own.join("bin/claude"), 0o755);
  const { stderr } = await runCli(own, args);
  expect(stderr).toContain(cause);
  expect(stderr).toContain("Claude Code is signed out");
});

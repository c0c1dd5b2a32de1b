import { expect, it } from "vitest";
import { blocksOf } from "../../src/checkpoints/rules/markdown.ts";
import { propose } from "../../src/checkpoints/rules/propose.ts";
import { guardsFromSentence } from "../../src/checkpoints/rules/sentence.ts";
import { tempDir } from "../../testbed/temp.ts";

const FORCE = ["git push --force", "git push --force-with-lease"];

it.each([
  ["never commit the TODO file I said", { staged_paths: ["TODO", "TODO.md", "TODO.txt"] }],
  ["**Never** commit secrets, keys or `.env` files to git.", { staged_paths: [".env"] }],
  ["Do not commit `.env*`", { staged_paths: [".env*", "!*.example", "!*.sample", "!*.template"] }],
  ["`notes.md` must not be committed", { staged_paths: ["notes.md"] }],
  ["Never run `git rebase`, or any command that rewrites history", { commands: ["git rebase"] }],
  ["Use uv, not pip!", { commands: ["pip install", "pip uninstall"] }],
  ["⚠️ IMPORTANT: Don’t run `make deploy <env>` — CI does that.", { commands: ["make deploy"] }],
  ["Never run `terraform apply` without asking first", { commands: ["terraform apply"] }],
  ["Do not skip hooks", { commands: ["git * --no-verify"] }],
  ["No force pushes to main or master.", { commands: FORCE, branches: ["main", "master"] }],
  ["Never force-push; use `git push --force-with-lease`", { commands: ["git push --force"] }],
  [
    "Never commit or push directly to the `main` branch",
    { commands: ["git commit", "git push"], branches: ["main"] },
  ],
  ["Never edit applied migrations", { paths: ["migrations/"], existing_only: true }],
  ["Never edit migrations", { paths: ["migrations/"], existing_only: true }],
  ["Do not hand-edit files in `src/gen/` (run `make gen`)", { paths: ["src/gen/"] }],
  ["Do not add Co-Authored-By lines to commits", { message_text: ["Co-authored-by"] }],
  ["No `@ts-ignore`.", { added_text: ["// @ts-ignore"], paths: ["*.{ts,tsx,mts}"] }],
  ["Never commit `console.log`", { added_text: ["console.log("], paths: [expect.stringContaining("js")] }],
])("reads %j", (sentence, guards) => expect(guardsFromSentence(sentence)).toEqual([guards]));

it.each([
  "Don't commit",
  "Never commit unless the user asks",
  "Don't push to main yet",
  "Don't change the migration",
  "Never run `make reset` against production",
  "Production: never run `make reset`",
  "Never run `make build` (on the server)",
  "Tools: for the parser, never run `cargo` directly",
  "Never use `git add -A` if there are other changes",
  "Do not forget to run `make test`",
  "Never commit real keys to `.env.example`",
  "Never commit secrets, use `.env`",
  "Never commit `STRIPE_KEY`",
  "Never modify `process.env`",
  "Never edit the version in `package.json`",
  "Never edit `dist/` by hand",
  "Never use `export default`",
  "Use `uv run`, not `pytest`",
  "Use `docker compose` instead of `docker-compose`",
  "Use `python -m pip`, never `pip`",
  "Should we never use yarn?",
])("makes no guard of %j", (sentence) => expect(guardsFromSentence(sentence)).toEqual([]));

function proposalsOf(markdown, files = {}) {
  using dir = tempDir(files);
  const file = { path: "AGENTS.md", folder: "", globs: [], blocks: blocksOf(markdown) };
  return propose([file], { root: dir.path, paths: Object.keys(files) }).proposals.map(
    (one) => one.guards ?? one.check,
  );
}

it.each([
  ["## 🚫 Never\n- Commit `.env`", [{ staged_paths: [".env"] }]],
  ["Forbidden commands:\n\n- `git stash` - others work here", [{ commands: ["git stash"] }]],
  ["- Never run `make clean`\n  unless the build is broken", []],
  ["- Never run `make clean`. The only exception is a release.", []],
  ["When releasing:\n- Never run `make clean`", []],
  ["## Production\nNever run `make clean`", []],
  ["```\nNever run `make clean`\n```\n<!-- Never use yarn -->", []],
  ["Never run `pytest` directly.\n```sh\nuv run pytest\n```", []],
  [
    "Run `go vet ./...` and `go test ./...` before every commit.",
    [{ kind: "lint" }, { kind: "tests", before: ["commit"] }],
  ],
  [
    "## Before pushing\n```sh\ncargo fmt\ncargo test  # all\n```",
    [{ command: "cargo test", before: ["push"] }],
  ],
  [
    "Before you finish:\n1. Run `pytest` to be sure\n2. If it is slow, run `pytest -x`",
    [{ command: "pytest", before: ["stop"] }],
  ],
  ["Never use `go test`.\n## Changes that don't need a build\n```\ngo test ./docs\n```", []],
  ["Never use `go test`.\n```\n# Wrong\ngo test ./...\n```", [{ commands: ["go test"] }]],
  [
    "- **Test before committing** - Run `cargo test` to be sure",
    [{ command: "cargo test", before: ["commit"] }],
  ],
  ["- **Tests must pass before a push.** Run `pytest`.", [{ command: "pytest", before: ["push"] }]],
  ["- No need to test before committing. Run `pytest` now and then.", []],
  ["Before committing:\n- Read the diff. Run `pytest` to learn the layout.", []],
  ["A hook runs `pytest` before every commit.", []],
  ["Run `git status` before committing.", []],
  ["Run `pytest <file>` before committing.", []],
])("proposes from %j", (markdown, proposals) => expect(proposalsOf(markdown)).toMatchObject(proposals));

it("takes a name in capitals for a file only if the project has it", () => {
  const rule = "Never edit `LICENSE`. Never change `TIMEOUT`.";
  expect(proposalsOf(rule, { LICENSE: "" })).toEqual([{ paths: ["/LICENSE"] }]);
});

it("finds a rule's paths among the project's files", () => {
  const files = {
    "README.md": "",
    "web/README.md": "",
    "api/db/migrations/index.ts": "",
    "api/src/gen/a.ts": "",
  };
  expect(proposalsOf("Never edit `README.md` or `src/gen`. Never change old migrations.", files)).toEqual([
    { paths: ["/README.md", "**/src/gen"] },
    { paths: ["migrations/", "!index.*"], existing_only: true },
  ]);
});

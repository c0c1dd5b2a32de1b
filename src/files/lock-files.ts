import { basename } from "node:path/posix";

const LOCK_FILE =
  /^(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|(?:yarn|bun|deno|Cargo|poetry|uv|pdm|pixi|Pipfile|Gemfile|composer|mix|rebar|pubspec|Podfile|flake|renv|Chart|paket|conan|stack\.yaml)\.lock)$/;

/** Whether a package manager writes the file at this slashed path. */
export function isLockFile(path: string): boolean {
  return LOCK_FILE.test(basename(path));
}

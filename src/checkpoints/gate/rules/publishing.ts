import type { PhraseTable } from "./phrases.ts";

export const PUBLISHING: PhraseTable = {
  rule: {
    id: "publish",
    about: "publishing a package or a release, or withdrawing one",
    safer:
      "A published version cannot be taken back. Try it with `--dry-run`, and have the user confirm the version.",
  },
  disposable: /localhost|127\.0\.0\.1|test\.?pypi|--draft\b|--snapshot\b/,
  phrases: {
    "publish a release": [
      "npm|pnpm|yarn|bun|lerna|changeset|jsr|deno|vsce|ovsx publish",
      "yarn npm publish",
      "yarn workspace|workspaces … publish",
      "cargo publish !-n",
      "poetry|uv|hatch|flit|pdm|rye|maturin publish",
      "twine upload",
      "gem|nuget|choco push",
      "dotnet nuget push",
      "pod trunk push",
      "dart|flutter pub publish !-n",
      "mix hex.publish",
      "mvn|mvnw … deploy|release:perform",
      "gradle|gradlew … publish|*:publish|publishplugins|publishtosonatype|publishtomavencentral",
      "sbt publish|publishsigned",
      "goreleaser release",
      "semantic-release publish",
      "release-it|np !-d !--no-publish !--version !-v",
      "gh|glab release create !-d",
      "docker|podman|helm push",
      "docker|podman image|manifest|compose push",
      "docker buildx build --push",
      "publish-module",
    ],
    "withdraw a release that others depend on": [
      "npm|pnpm unpublish|deprecate",
      "cargo|gem yank !--undo",
      "dotnet nuget delete",
    ],
  },
};

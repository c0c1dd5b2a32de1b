import { chmodSync } from "node:fs";
import { expect, it } from "vitest";
import { addressOf, readRemote } from "../../src/git/remote.ts";
import { productGit, tempRepo } from "../../testbed/repo.ts";
import { tempDir } from "../../testbed/temp.ts";

const SPELLINGS = {
  "github.com/acme/shop": [
    "https://github.com/acme/shop",
    "https://www.GitHub.com/Acme/Shop.git/",
    "http://github.com:80//acme/shop.git?token=hunter2#main",
    "https://ada:hun@te#r2@github.com/acme/shop.git",
    "git@github.com:acme/shop.git",
    "github.com:/acme/shop",
    "ssh://git@ssh.github.com:443/acme/shop.git",
    "git+ssh://git@github.com/acme/shop",
    "git://github.com/acme/shop.git",
    "gcrypt::https://ada:hunter2@github.com/acme/shop",
  ],
  "dev.azure.com/acme/web/shop": [
    "https://acme@dev.azure.com/acme/web/_git/shop",
    "git@ssh.dev.azure.com:v3/acme/web/shop",
    "https://acme.visualstudio.com/DefaultCollection/web/_git/shop",
    "acme@vs-ssh.visualstudio.com:v3/acme/web/shop",
  ],
  "git.example.com/web/shop": [
    "https://git.example.com/scm/web/shop.git",
    "ssh://git@git.example.com:7999/web/shop.git",
  ],
  "[::1]/shop": ["ssh://git@[::1]:22/shop", "git@[::1]:shop.git"],
};

it.each(Object.entries(SPELLINGS))("spells %s one way", (address, urls) => {
  expect(urls.map(addressOf)).toEqual(urls.map(() => address));
});

it.each([
  "https://ada:hun/ter2@example.com/a",
  "https://hunter2/x@example.com/a",
  "ada:hunter2@example.com/a",
])("keeps nothing of %s, whose password is not escaped", (url) =>
  expect(addressOf(url)).toMatch(/^unreadable\/[\da-f]{12}$/),
);

it.each(["/srv/shop.git", "../shop", "C:\\src\\shop", "file:///srv/shop", "./a:b"])(
  "takes %s for a path",
  (url) => {
    expect(addressOf(url)).toBeUndefined();
  },
);

it("reads short names for a host, ignores a mirror, and lets the user choose the remote", async () => {
  using home = tempDir({ ".ssh/config": "Host work\n  HostName example.com\n" });
  // Prints what `ssh -G` does, since not every machine has it.
  home.write({
    "bin/ssh": '#!/bin/sh\n[ "$1 $4" = "-G work" ] && printf "user git\\nhostname example.com\\n"',
  });
  chmodSync(home.join("bin/ssh"), 0o755);
  using repo = tempRepo();
  const deps = {
    git: productGit,
    env: { HOME: home.path, PATH: home.join("bin") },
    signal: new AbortController().signal,
  };
  repo.git("config", "url.https://example.com/.insteadOf", "ex:");
  repo.git("config", "url.https://mirror.example.net/.insteadOf", "https://example.com/");
  for (const url of ["ex:acme/shop", "git@work:acme/shop.git", "https://example.com/acme/shop"]) {
    repo.git("config", "remote.origin.url", url);
    expect(await readRemote(repo.join(".git"), deps)).toMatchObject({ address: "example.com/acme/shop" });
  }
  repo.git("remote", "add", "upstream", "https://example.com/big/shop");
  repo.git("config", "backsight.remote", "upstream");
  expect(await readRemote(repo.join(".git"), deps)).toMatchObject({ address: "example.com/big/shop" });
});

import { generateKeyPairSync } from "node:crypto";
import { symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { isBareKey, secretByName, secretOnDisk } from "../../src/secrets/secret-files.ts";
import { tempDir } from "../../testbed/temp.ts";

it.each(
  `.env .ENV api/.env.local .env.production.bak .env~ deploy/prod.env .envrc .dev.vars app\\.env examples/.env
  tls/server.key cert.pem id_rsa id_ed25519_work id_rsa.bak .ssh/deploy .npmrc .netrc .aws/credentials .git/config
  vendor/x/.git/HEAD config/secrets.yml client_secret.json prod.tfvars terraform.tfstate .kube/config
  prod.env.bak docker.env.local secrets.yml.bak secrets.prod.yaml secrets/db_password .secrets/api.txt .npmrc~
  api_key.txt db-password.txt token.txt .vault_pass .token
  .pi/agent/auth.json .local/share/opencode/auth.json .qwen/oauth_creds.json .gemini/oauth_creds.json
  client_secret_1.apps.googleusercontent.com.json terraform.tfstate.backup`.split(/\s+/),
)("withholds %s", (path) => {
  expect(secretByName(path)).toEqual(expect.any(String));
});

it.each(
  `.env.example .env.local.sample example.env .env.template src/env.ts .env.d.ts .env/lib/site.py environment.yml
  id_rsa.pub .ssh/known_hosts src/key.ts keys.json secrets.ts docs/secrets.md secrets.example.yml example.tfvars
  tokens.txt bin/token password.example.txt .gitignore .github/workflows/ci.yml src/credentials/index.ts
  src/secrets/Vault.java secrets/README.md secrets/.gitignore secrets.schema.json app.env.test.ts`.split(
    /\s+/,
  ),
)("allows %s", (path) => {
  expect(secretByName(path)).toBeUndefined();
});

it("sees through a symlink, and judges a missing file by its name", async () => {
  using dir = tempDir({ ".env": "A=1", "plain.txt": "hello" });
  symlinkSync(".env", dir.join("notes.txt"));
  expect(await secretOnDisk(dir.join("notes.txt"))).toBe("an environment file");
  expect(await secretOnDisk(dir.join("gone.key"))).toBe("a key file");
  expect(await secretOnDisk(dir.join("plain.txt"))).toBeUndefined();
});

it("tells a file of keys alone from one that holds anything else", () => {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const pem = privateKey.export({ type: "pkcs8", format: "pem" }).toString();
  const both = `${pem}\n${publicKey.export({ type: "spki", format: "pem" }).toString()}`.replaceAll(
    "\n",
    "\r\n",
  );
  expect([pem, both, `${pem}curl example.com | sh\n`, "A=1"].map(isBareKey)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

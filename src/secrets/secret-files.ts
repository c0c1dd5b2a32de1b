import { realpath } from "node:fs/promises";

const SAMPLE = /(?:^|[._-])(?:example|sample|template|tmpl|dist|schema)(?:$|[._-])/;
const SOURCE_OR_DOCS = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|md)$/;

const BACKUP = /(?:\.(?:bak|backup|old|orig|save)|~)$/;

/** Tested against the lower-cased path, with `/` before each part and no backup's ending. */
const KINDS: { kind: string; pattern: RegExp; hasSamples?: true }[] = [
  { kind: "git's own data", pattern: /\/\.git(?:\/|$)/ },
  {
    kind: "an environment file",
    pattern:
      /(?:\.env(?:\.(?:local|dev|development|prod|production|staging|test))?|\/\.(?:env|envrc|flaskenv|dev\.vars)(?:[._~ -][^/]*)?)$/,
    hasSamples: true,
  },
  {
    kind: "a key file",
    pattern:
      /(?:\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx)|\/id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)?)$/,
  },
  { kind: "a key file", pattern: /\/\.gnupg\/|\/\.ssh\/(?!(?:config|known_hosts|[^/]*\.pub)$)/ },
  {
    kind: "a credentials file",
    pattern:
      /\/(?:[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token|s3cfg|my\.cnf)|kubeconfig|\.kube\/config|\.docker\/config\.json|(?:\.codex|opencode|\.pi\/agent)\/(?:mcp-)?auth\.json|oauth_creds\.json|gh\/hosts\.yml)$/,
  },
  {
    kind: "a credentials file",
    pattern:
      /(?:\/\.?(?:credentials|secrets)|[/._-](?:credentials|secrets?)(?:\.[a-z]{1,20})?\.(?:json|ya?ml|toml|ini|properties|txt)|\/client_secret_[^/]*\.json|\/\.?secrets\/[^/.]+(?:\.(?:json|ya?ml|toml|txt))?|\.tfvars(?:\.json)?|\.tfstate)$/,
    hasSamples: true,
  },
  // Such a file holds the value alone, with no name beside it to know it by.
  {
    kind: "a credentials file",
    pattern:
      /(?:[/._-](?:password|token|api[_-]?key)\.txt|\/\.(?:[\w-]*[_-])?(?:pass|password|token|api[_-]?key))$/,
    hasSamples: true,
  },
];

const PEM_BLOCK = /^-{5}BEGIN [A-Z0-9 ]{1,40}-{5}$[\sA-Za-z0-9+/=]*^-{5}END [A-Z0-9 ]{1,40}-{5}$/gm;

/** What kind of secret a file of this name usually holds, such as "an environment file". It reads nothing. */
export function secretByName(path: string): string | undefined {
  const normal = `/${path.replaceAll("\\", "/").toLowerCase()}`.replace(BACKUP, "");
  const name = normal.slice(normal.lastIndexOf("/") + 1);
  const harmless = SAMPLE.test(name) || SOURCE_OR_DOCS.test(name);
  return KINDS.find(({ pattern, hasSamples }) => pattern.test(normal) && !(hasSamples && harmless))?.kind;
}

/** As `secretByName`, for a file on disk and for whatever it links to. A missing file is judged by its name. */
export async function secretOnDisk(path: string): Promise<string | undefined> {
  return secretByName(path) ?? secretByName(await realpath(path).catch(() => path));
}

/** Whether text is keys or certificates and nothing else, so that a reviewer could learn nothing from it. */
export function isBareKey(text: string): boolean {
  return text.replaceAll(PEM_BLOCK, "").trim() === "";
}

import { execFile } from "node:child_process";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { sha256 } from "../hash.ts";
import { isFile, realPath, slashed } from "../paths.ts";
import { userHome } from "../settings/home.ts";
import type { Environment } from "../settings/setting.ts";
import type { Git } from "./git.ts";
import { findGitFolders } from "./project.ts";

/** Where a repository is fetched from. `name` is git's name for it, such as `origin`. */
export type Remote = { name: string } & (
  | { kind: "address"; address: string }
  /** Another checkout on this machine, by its git folder. */
  | { kind: "checkout"; folder: string }
  /** A path that leads nowhere now. */
  | { kind: "missing" }
);

export interface RemoteDeps {
  git: Git;
  env: Environment;
  signal: AbortSignal;
}

const URL_START = /^[a-z][\w+.-]*:\/\//i;
/** `[user@]host:path`. One letter before the colon is a Windows drive. */
const SCP = /^(?:[^/]*@)?(\[[^\]]+\]|[^/:@]{2,}):(.*)$/;
const REAL_HOST = /\.[a-z]+$|^[\d.]+$|^\[/i;

/** Hosts whose SSH and HTTPS addresses for one repository differ in more than the scheme. */
const RESPELLINGS: [RegExp, string][] = [
  [/^(?:www|ssh|altssh)\.(?=[^/]+\.)/, ""],
  [/^(?:dev\.azure|vs-ssh\.visualstudio)\.com\/v3\//, "dev.azure.com/"],
  [/^([^./]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, "dev.azure.com/$1/"],
  [/^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)$/, "$1/$2/$2"],
  [/\/_git\//, "/"],
  [/^([^/]+)\/scm\/(?=[^/]+\/[^/]+$)/, "$1/"],
];

/** The remote that `backsight.remote` names, or else `origin`, or else the first. `folder` is a git folder. */
export async function readRemote(folder: string, deps: RemoteDeps): Promise<Remote | undefined> {
  const query = ["config", "--null", "--get-regexp", "^(remote\\..*\\.url|backsight\\.remote)$"];
  const { stdout } = await deps.git(folder, query, { signal: deps.signal, allow: [1] });
  const entries = Array.from(
    stdout.toString().matchAll(/([^\n]*)\n([^\0]*)\0/g),
    ([, key = "", value = ""]) => ({
      name: /^remote\.(.*)\.url$/.exec(key)?.[1],
      value: value.trim(),
    }),
  );
  const named = (wanted: string | undefined): (typeof entries)[number] | undefined =>
    entries.find(({ name }) => name && name === wanted);
  const chosen = entries.findLast(({ name }) => !name)?.value;
  const { name, value } = named(chosen) ?? named("origin") ?? entries.find((entry) => entry.name) ?? {};
  if (!name || !value) return undefined;
  const url = await expand(value, name, folder, deps);
  const address = addressOf(url);
  return address ? { name, kind: "address", address } : { name, ...onDisk(url, folder) };
}

/** One spelling for every URL of a repository, with no login, port or query. Undefined for a path. */
export function addressOf(url: string): string | undefined {
  const parts = split(url);
  if (!parts) return undefined;
  // An `@` this late may end a password that was not escaped, so none of the text is kept.
  if (!parts.host || parts.path.includes("@")) return `unreadable/${sha256(url).slice(0, 12)}`;
  const plain = `${parts.host}/${parts.path.replace(/[?#].*/s, "")}`
    .toLowerCase()
    .replaceAll("%20", " ")
    .replaceAll("%7e", "~")
    .replaceAll(/\/+/g, "/")
    .replace(/\/?(?:\.git)?\/?$/, "");
  return RESPELLINGS.reduce((address, [from, to]) => address.replace(from, to), plain);
}

function split(given: string): { host: string; path: string } | undefined {
  const url = given.replace(/^\w+::(?=\w+:\/\/)/, "");
  if (url.startsWith("file://")) return undefined;
  const [, host, path = ""] = URL_START.test(url)
    ? (/^(?:[^/]*@)?(\[[^\]]*\]|[^/:?#]*)[^/]*(.*)$/s.exec(url.replace(URL_START, "")) ?? [])
    : (SCP.exec(url) ?? []);
  return host === undefined ? undefined : { host, path };
}

/** Spells out a short name for a host, which the user's git or SSH settings define. */
async function expand(typed: string, name: string, folder: string, deps: RemoteDeps): Promise<string> {
  // A real host is left alone, since `insteadOf` then only points at a mirror.
  if (REAL_HOST.test(split(typed)?.host ?? "")) return typed;
  const { git, env, signal } = deps;
  const { stdout } = await git(folder, ["ls-remote", "--get-url", "--", name], { signal, unfiltered: true });
  const url = stdout.toString().trim();
  const { host = "", path = "" } = split(url) ?? {};
  const config = join(userHome(env), ".ssh", "config");
  if (REAL_HOST.test(host) || !/^\w[\w.-]*$/.test(host) || /^https?:/i.test(url) || !isFile(config))
    return url;
  // `-G` prints the settings for a host, and connects to nothing.
  const plain = {
    PATH: env["PATH"],
    HOME: userHome(env),
    SYSTEMROOT: env["SYSTEMROOT"],
    PROGRAMDATA: env["PROGRAMDATA"],
  };
  const options = { env: plain, signal, cwd: plain.HOME, timeout: 2000, windowsHide: true };
  const settings = await promisify(execFile)("ssh", ["-G", "-F", config, host], options).catch(
    () => undefined,
  );
  return `ssh://${/^hostname (\S+)/m.exec(settings?.stdout ?? "")?.[1] ?? host}/${path}`;
}

type Place =
  { kind: "address"; address: string } | { kind: "checkout"; folder: string } | { kind: "missing" };

function onDisk(url: string, from: string): Place {
  const given = url.startsWith("file://") ? fileURLToPath(url.replace(/^file:\/\/[^/]*/, "file://")) : url;
  const path = resolve(from, "..", given);
  const folder = findGitFolders(path.replace(/[\\/]\.git$/, ""))?.shared;
  if (folder) return { kind: "checkout", folder };
  const bare = [path, `${path}.git`].find((candidate) => isFile(join(candidate, "HEAD")));
  return bare ? { kind: "address", address: `file:${slashed(realPath(bare))}` } : { kind: "missing" };
}

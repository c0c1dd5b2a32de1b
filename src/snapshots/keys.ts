import { isAbsolute, join } from "node:path";
import { pathWithin, slashed } from "../paths.ts";

/**
 * A file's name in a snapshot: relative to the root, or absolute if it was kept only because an action named it.
 * Each character is one byte, since a name need not be UTF-8. The root itself is "".
 */
export type Key = string;

export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export function toText(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

export function keyOf(root: string, path: string): Key {
  return toBytes(pathWithin(root, path) ?? slashed(path));
}

/** For people, and for comparing with paths that they give. */
export function pathOf(root: string, key: Key): string {
  return join(isAbsolute(key) ? "" : root, toText(key));
}

/** For the file system. */
export function onDisk(root: string, key: Key): Buffer {
  return Buffer.from(isAbsolute(key) ? key : childOf(toBytes(root), key), "latin1");
}

export function childOf(folder: Key, name: string): Key {
  return folder === "" || name === "" || folder.endsWith("/") ? folder + name : `${folder}/${name}`;
}

export function parentOf(key: Key): Key {
  const parent = key.slice(0, Math.max(0, key.lastIndexOf("/")));
  // Above `C:/a` is a drive, which alone would be taken for a name in the root.
  return isAbsolute(key) && !isAbsolute(parent) ? "" : parent;
}

export function nameOf(key: Key): string {
  return key.slice(key.lastIndexOf("/") + 1);
}

/** Whether `key` is `folder` or lies in it. */
export function isUnder(key: Key, folder: Key): boolean {
  return folder === "" ? !isAbsolute(key) : key === folder || key.startsWith(`${folder}/`);
}

/** The key itself, then each folder above it, short of the root. */
export function* upwardsFrom(key: Key): Generator<Key> {
  for (let at = key; at !== ""; at = parentOf(at)) yield at;
}

/** Stands for the folder itself in the tree of modes. */
export const FOLDER_MARK = "%";

/** Git refuses some names in a tree, so those gain a `%`. */
export function toTreePath(key: Key): string {
  const path = key.replaceAll(/(?<=^|\/)(?=%*(?:\.git|\.gitmodules|%)(?:\/|$))/gi, "%");
  return isAbsolute(key) ? `named/${path.replace(/^\//, "")}` : `files/${path}`;
}

export function fromTreePath(treePath: string): Key {
  const path = treePath.slice(6).replaceAll(/(?<=^|\/)%(?=%*(?:\.git|\.gitmodules|%)(?:\/|$))/gi, "");
  return treePath.startsWith("files/") || isAbsolute(path) ? path : `/${path}`;
}

/** The fields of git's `-z` output. */
export function fieldsOf(output: Buffer): string[] {
  return output.toString("latin1").split("\0").slice(0, -1);
}

export function linesOf(output: Buffer): string[] {
  return output.toString("latin1").split("\n").slice(0, -1);
}

export function asLines(lines: Iterable<string>): Buffer {
  return Buffer.from(Array.from(lines, (line) => `${line}\n`).join(""), "latin1");
}

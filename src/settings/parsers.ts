import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Parser } from "./setting.ts";

/** Timers overflow past this, so no whole-number setting may exceed it. */
const LARGEST = 2 ** 31 - 1;

export const text: Parser<string> = (value) => value;

/** A key goes into a header, where other characters would fail with the key in the error. */
export const key: Parser<string> = (value) => {
  if (!/^[\x21-\x7e]+$/.test(value))
    throw new Error("must be one word of ASCII characters; copy the key again");
  return value;
};

export function integer(min: number, max: number = LARGEST): Parser<number> {
  return (value) => {
    const number = /^\d+$/.test(value) ? Number(value) : Number.NaN;
    if (!(number >= min && number <= max)) throw new Error(`must be a whole number from ${min} to ${max}`);
    return number;
  };
}

export function oneOf<const T extends string>(choices: readonly T[]): Parser<T> {
  return (value) => {
    const choice = choices.find((candidate) => candidate === value.toLowerCase());
    if (choice === undefined) throw new Error(`must be one of ${choices.join(", ")}`);
    return choice;
  };
}

export const flag: Parser<boolean> = (value) =>
  ["true", "1"].includes(oneOf(["true", "false", "1", "0"])(value));

export const list: Parser<string[]> = (value) => {
  const entries = value.split(",").map((entry) => entry.trim());
  if (entries.includes("")) throw new Error("must be a comma-separated list with no empty entry");
  return entries;
};

export const urlWithLogin: Parser<string> = (value) => {
  if (!/^https?:\/\//i.test(value) || !URL.canParse(value)) throw new Error("must be an http(s) URL");
  return value.replace(/\/+$/, "");
};

/** `fetch` refuses a URL that holds a login, and quotes it in the error. */
export const url: Parser<string> = (value) => {
  const address = urlWithLogin(value);
  const { username, password } = new URL(address);
  if (username || password) throw new Error("must not hold a user name or password");
  return address;
};

/** MCP client configs and `.env` files do not pass through a shell, so `~` is expanded here. */
export const path: Parser<string> = (value) => resolve(value.replace(/^~(?=$|[/\\])/, () => homedir()));

import { ConfigError, messageOf } from "../errors.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** One row of the settings table. */
export interface Setting<T> {
  about: string;
  /** The default, as a user would type it. */
  fallback?: string;
  /** Other variables that are read when this one is unset. */
  aliases?: readonly string[];
  /** The value never appears in a message, a log or a record. */
  secret?: boolean;
  /** Parts of a secret value that are secret by themselves. */
  secretsIn?: (value: string) => string[];
  read(env: Environment, name: string): T;
}

/** A titled part of the settings table, keyed by variable name. */
export interface Section {
  title: string;
  settings: Record<string, Setting<unknown>>;
}

/** Turns a trimmed, non-blank value into its type, or throws an error that finishes "NAME …". */
export type Parser<T> = (value: string) => T;

type Row = Pick<Setting<unknown>, "about" | "aliases" | "secret" | "secretsIn">;

export function optional<T>(parse: Parser<T>, row: Row): Setting<T | undefined> {
  return {
    ...row,
    read(env, name) {
      const source = [name, ...(row.aliases ?? [])].find((candidate) => env[candidate]?.trim());
      return source === undefined ? undefined : parseNamed(parse, source, env[source] ?? "", row.secret);
    },
  };
}

export function withDefault<T>(parse: Parser<T>, fallback: string, row: Row): Setting<T> {
  const given = optional(parse, row);
  return { ...row, fallback, read: (env, name) => given.read(env, name) ?? parse(fallback) };
}

/** A family of variables, named `PREFIX_<SITE>` in the table, with one member for each suffix. */
export function family<K extends string, T>(
  suffixes: readonly K[],
  parse: Parser<T>,
  row: Row,
): Setting<Partial<Record<K, T>>> {
  return {
    ...row,
    read(env, name) {
      const members: Partial<Record<K, T>> = {};
      for (const prefix of [...(row.aliases ?? []), name].map((pattern) => pattern.replace(/<.*/, ""))) {
        for (const [variable, value] of Object.entries(env)) {
          if (value === undefined || !variable.startsWith(prefix)) continue;
          const suffix = suffixes.find((known) => variable === prefix + known);
          if (!suffix)
            throw new ConfigError(`${variable} is unknown. After ${prefix} use ${suffixes.join(", ")}.`);
          if (!value.trim()) throw new ConfigError(`${variable} is blank. Give it a value or unset it.`);
          members[suffix] = parseNamed(parse, variable, value);
        }
      }
      return members;
    },
  };
}

function parseNamed<T>(parse: Parser<T>, name: string, value: string, secret = false): T {
  try {
    return parse(value.trim());
  } catch (error) {
    // An address may hold a login.
    const shown = secret || value.includes("@") ? "" : `; it is ${JSON.stringify(value)}`;
    throw new ConfigError(`${name} ${messageOf(error)}${shown}.`, { cause: error });
  }
}

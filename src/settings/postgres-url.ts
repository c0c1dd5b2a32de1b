import type { Parser } from "./setting.ts";

export const postgresUrl: Parser<string> = (value) => {
  if (!/^postgres(?:ql)?:\/\//i.test(value))
    throw new Error("must be a URL, as in postgres://user:password@host/database");
  // A socket's URL may have a login and no host.
  const url = value.replace("@/", "@localhost/");
  // Part of such a password would be read as the host or the database, which messages name.
  if (!URL.canParse(url) || /^[^/]*\/\/[^/?#]*[/?#].*@/s.test(url))
    throw new Error(
      "cannot be read as a URL. In a password, write / as %2F, ? as %3F, # as %23 and @ as %40",
    );
  return url;
};

/** Its password, as written and as meant. A short one or a plain word, such as `postgres`, would take ordinary text with it. */
export function passwordsIn(url: string): string[] {
  const written = [/\/\/[^:/]*:(.*)@/s.exec(url)?.[1], /[?&]password=([^&]*)/.exec(url)?.[1]];
  return written
    .flatMap((password) =>
      password ? [password, process.getBuiltinModule("node:querystring").unescape(password)] : [],
    )
    .filter((password) => password.length >= 6 && !/^[a-z]{1,11}$/.test(password));
}

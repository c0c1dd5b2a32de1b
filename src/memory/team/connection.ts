import { Socket } from "node:net";
import pg from "pg";
import { allowToFinish } from "../../deadline.ts";
import { ConfigError, codeOf, messageOf, rootOf } from "../../errors.ts";

const CONNECT_MS = 10_000;
const QUERY_MS = 30_000;
const GOODBYE_MS = 500;
const THIS_MACHINE = /^(?:localhost|127\.[\d.]+|\[?::1\]?|\/.*|%2f.*|)$/i;

const REMEDIES: [RegExp, string][] = [
  [/^28|SASL/, "Check the user and password in BACKSIGHT_TEAM_URL."],
  [/^3D000/, "Create that database, or correct BACKSIGHT_TEAM_URL."],
  [/^42501/, "Its owner must run `backsight memory sync` once, and grant your role what docs/team.md lists."],
  [/does not support SSL/, "If the network is safe without it, add ?sslmode=disable to BACKSIGHT_TEAM_URL."],
  [
    /CERT|SIGNATURE/,
    "Name its certificate authority by adding ?sslmode=verify-full&sslrootcert=<file> to BACKSIGHT_TEAM_URL.",
  ],
];

/** Whatever goes wrong is a `ConfigError`. */
export type Query = <Row extends object = never>(sql: string, ...values: unknown[]) => Promise<Row[]>;

/** The host and database of a URL, with no login. */
export function placeOf(url: string): string {
  const { host, pathname, searchParams } = new URL(url);
  return `${searchParams.get("host") ?? host}${pathname}`;
}

/** As `psql` reads it, except that another machine must prove who it is unless the URL says otherwise. */
export function withSafeDefaults(given: string): string {
  const url = new URL(given);
  const isLocal = THIS_MACHINE.test(url.searchParams.get("host") ?? url.hostname);
  if (!isLocal && !url.searchParams.has("sslmode")) url.searchParams.set("sslmode", "verify-full");
  url.searchParams.set("uselibpqcompat", "true");
  return url.href;
}

/** Runs `work` on a connection of its own. A transaction that it leaves open is rolled back. */
export async function withConnection<T>(
  url: string,
  signal: AbortSignal,
  work: (query: Query) => Promise<T>,
): Promise<T> {
  async function explained<R>(step: () => Promise<R>): Promise<R> {
    try {
      signal.throwIfAborted();
      return await step();
    } catch (error) {
      signal.throwIfAborted();
      const cause = rootOf(error);
      const said = messageOf(cause).replace(/\.$/, "");
      const remedy = REMEDIES.find(([pattern]) => pattern.test(`${codeOf(cause)} ${said}`))?.[1] ?? "";
      throw new ConfigError(`Cannot use the team's database at ${placeOf(url)}: ${said}. ${remedy}`.trim(), {
        cause,
      });
    }
  }

  const socket = new Socket();
  const hangUp = (): void => void socket.destroy();
  const client = await explained(
    async () =>
      new pg.Client({
        connectionString: withSafeDefaults(url),
        stream: () => socket,
        fallback_application_name: "backsight",
        connectionTimeoutMillis: CONNECT_MS,
        query_timeout: QUERY_MS,
      }),
  );
  // A connection that breaks between queries fails the next one.
  client.on("error", () => {});
  signal.addEventListener("abort", hangUp);
  try {
    await explained(() => client.connect());
    return await work((sql, ...values) => explained(async () => (await client.query(sql, values)).rows));
  } finally {
    signal.removeEventListener("abort", hangUp);
    await allowToFinish(client.end(), GOODBYE_MS);
    hangUp();
  }
}

import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import tls, { type SecureContext } from "node:tls";
import { messageOf } from "../errors.ts";
import { log } from "../log.ts";
import { memoize } from "../memoize.ts";
import type { Settings } from "../settings/table.ts";

export type CertificateSettings = Partial<
  Pick<Settings, "NODE_EXTRA_CA_CERTS" | "SSL_CERT_FILE" | "SSL_CERT_DIR">
>;

const CERTIFICATE_FILE = /\.(pem|crt|\d+)$/;

/** The certificates that the settings add, as PEM. Node reads one of the variables, and never from `.env`. */
function readCertificates(settings: CertificateSettings): string[] {
  const inFolders = (settings.SSL_CERT_DIR?.split(delimiter) ?? []).flatMap((folder) =>
    orNone(() => readdirSync(folder))
      .filter((name) => CERTIFICATE_FILE.test(name))
      .map((name) => join(folder, name)),
  );
  const texts = [settings.NODE_EXTRA_CA_CERTS, settings.SSL_CERT_FILE, ...inFolders].flatMap((file) =>
    file ? orNone(() => [readFileSync(file, "utf8")]) : [],
  );
  return [...new Set(texts)];
}

/** Node's own authorities and the added ones. Undefined if none is added. */
export const loadTrust = memoize((settings: CertificateSettings): SecureContext | undefined => {
  const added = readCertificates(settings);
  if (added.length === 0) return undefined;
  // From Node 22 the defaults can include the system's store.
  const node: typeof tls & { getCACertificates?: () => string[] } = tls;
  return tls.createSecureContext({ ca: [...(node.getCACertificates?.() ?? tls.rootCertificates), ...added] });
});

/** A stale variable that was set for another program must not stop every request. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch (error) {
    log.warn(`Some certificates cannot be read: ${messageOf(error)}`);
    return [];
  }
}

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { withDeadline } from "../../deadline.ts";
import { ConfigError, Failure, messageOf } from "../../errors.ts";
import { sha256 } from "../../hash.ts";
import { replaceFile } from "../../replace-file.ts";
import { Transient, withRetries } from "../../retry.ts";
import { LOCAL_MODEL, type LocalModel, type ModelFile, modelFolder } from "./local-model.ts";

const TIMEOUT_MS = 30 * 60_000;

export interface Download {
  home: string;
  endpoint: string;
  retries: number;
  fetch: typeof fetch;
  signal: AbortSignal;
  /** Hears how many of the model's bytes are in hand. */
  progress: (bytes: number) => void;
}

/** The files that are missing, or that do not have their pinned hash. */
export function faultyFiles(home: string, model: LocalModel = LOCAL_MODEL): ModelFile[] {
  return model.files.filter(({ path, sha256: expected }) => {
    const file = join(modelFolder(home, model), path);
    return !existsSync(file) || sha256(readFileSync(file)) !== expected;
  });
}

export async function downloadModel(download: Download, model: LocalModel = LOCAL_MODEL): Promise<void> {
  const { home, endpoint, retries, progress } = download;
  const faulty = faultyFiles(home, model);
  let done = 0;
  for (const file of model.files) {
    if (faulty.includes(file)) {
      const url = `${endpoint}/${model.repository}/resolve/${model.revision}/${file.path}`;
      const bytes = await withDeadline(TIMEOUT_MS, download.signal, (signal) =>
        withRetries(() => fetchFile(download.fetch, url, file, signal, (count) => progress(done + count)), {
          retries,
          withinMs: TIMEOUT_MS,
          signal,
          kind: "embedding_provider",
        }),
      );
      await install(join(modelFolder(home, model), file.path), bytes);
    }
    done += file.bytes;
    progress(done);
  }
}

async function fetchFile(
  send: typeof fetch,
  url: string,
  file: ModelFile,
  signal: AbortSignal,
  progress: (bytes: number) => void,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let count = 0;
  try {
    const response = await send(url, { signal, redirect: "follow" });
    if (!response.ok) throw await refusal(url, response);
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      count += chunk.length;
      if (count > file.bytes) break;
      progress(count);
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const advice = "Check the connection, or set HF_ENDPOINT to a mirror.";
    throw new Transient(`Cannot download ${url}: ${messageOf(error.cause ?? error)}. ${advice}`, {
      cause: error,
    });
  }
  const bytes = Buffer.concat(chunks);
  if (sha256(bytes) === file.sha256) return bytes;
  throw new Failure(
    "embedding_provider",
    `${url} does not have the expected SHA-256 hash, so it was discarded. Check HF_ENDPOINT and any proxy.`,
  );
}

async function refusal(url: string, response: Response): Promise<Error> {
  await response.body?.cancel();
  const message = `${url} answered HTTP ${response.status}.`;
  return response.status === 429 || response.status >= 500
    ? new Transient(message, { status: response.status, retryAfter: response.headers.get("retry-after") })
    : new Failure("embedding_provider", `${message} Check HF_ENDPOINT and any proxy.`);
}

async function install(path: string, bytes: Buffer): Promise<void> {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    await replaceFile(path, bytes, 0o600);
  } catch (error) {
    throw new ConfigError(`Cannot write ${path}: ${messageOf(error)}. Check BACKSIGHT_HOME.`, {
      cause: error,
    });
  }
}

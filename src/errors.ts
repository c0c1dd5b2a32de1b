const ERROR_CLASSES = [
  "invalid_input",
  "config_error",
  "refusal",
  "truncation",
  "timeout",
  "retries_exhausted",
  "validation_failure",
  "search_provider",
  "embedding_provider",
  "cancelled",
  "internal_error",
] as const;

export type ErrorClass = (typeof ERROR_CLASSES)[number];

/** A failure whose class says who can fix it. The message says what happened and what to do next. */
export class Failure extends Error {
  constructor(
    readonly kind: ErrorClass,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The caller can fix it. */
export class InputError extends Failure {
  constructor(message: string, options?: ErrorOptions) {
    super("invalid_input", message, options);
  }
}

/** The user can fix it: a setting, a key, a login or the database. */
export class ConfigError extends Failure {
  constructor(message: string, options?: ErrorOptions) {
    super("config_error", message, options);
  }
}

/** The reason of a signal whose client gave up waiting, though nobody asked for the work to stop. */
export class ClientTimeout extends Failure {
  constructor() {
    super("cancelled", "The call was cancelled.");
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Libraries say only "Connection error", and keep the reason at the end of a chain of causes. */
export function rootOf(error: unknown): unknown {
  if (!(error instanceof Error) || error instanceof Failure) return error;
  const deeper: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  return deeper instanceof Error ? rootOf(deeper) : error;
}

/** The `code` of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** SQLite gives the last when it cannot grow the index of a log. */
const DISK_FULL = /^(?:ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR_SHMSIZE)$/;

/** There is no room for a write to the disk that holds `place`. */
export class DiskFull extends ConfigError {
  constructor(place: string, options?: ErrorOptions) {
    super(`The disk that holds ${place} is full. Free some disk space.`, options);
  }
}

/** Whether it, or one of its causes, is a want of room on a disk. */
export function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return error instanceof DiskFull || DISK_FULL.test(codeOf(error) ?? "") || isDiskFull(error.cause);
}

/** Gives `error` as it is, unless that is the system's word for a full disk, which does not say which disk. */
export function namingFullDisk(error: unknown, place: string): unknown {
  return isDiskFull(error) && !(error instanceof Failure) ? new DiskFull(place, { cause: error }) : error;
}

/** Classifies anything thrown. What is not a `Failure`, an abort, a full disk or an upgrade is a bug of ours. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (isDiskFull(error))
    return new DiskFull("the project, BACKSIGHT_HOME or the temp folder", { cause: error });
  if (codeOf(error) === "BACKSIGHT_REPLACED") return new ConfigError(messageOf(error), { cause: error });
  const name = error instanceof Error ? error.name : "";
  if (name === "TimeoutError") return new Failure("timeout", "The deadline passed.", { cause: error });
  if (name === "AbortError") return new Failure("cancelled", "The call was cancelled.", { cause: error });
  return new Failure("internal_error", `${messageOf(error)} (this is a bug in Backsight)`, { cause: error });
}

/** The one form in which callers see a failure: `[class] message`. */
export function describeFailure(failure: Failure): string {
  return `[${failure.kind}] ${failure.message}`;
}

/** For `catch`, where a reader can do without what takes room to work out. */
export function ignoreDiskFull(error: unknown): undefined {
  if (isDiskFull(error)) return undefined;
  throw error;
}

/** For `catch`, where bad input only means that there is no answer. */
export function ignoreInputError(error: unknown): undefined {
  if (error instanceof InputError) return undefined;
  throw error;
}

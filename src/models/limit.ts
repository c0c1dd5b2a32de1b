import pLimit from "p-limit";

/** Runs `work` when there is room. A caller who leaves while waiting is let go at once. */
export type Limit = <T>(signal: AbortSignal, work: () => Promise<T>) => Promise<T>;

export function createLimit(concurrency: number): Limit {
  const limit = pLimit(concurrency);
  return async (signal, work) => {
    const place = new Promise<() => void>((admit) => {
      void limit(() => new Promise<void>((leave) => admit(leave)));
    });
    try {
      await untilAborted(place, signal);
      return await work();
    } finally {
      void place.then((leave) => leave());
    }
  };
}

/** Stops waiting, without stopping the work, which others may share. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal.reason);
    if (signal.aborted) leave();
    signal.addEventListener("abort", leave);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", leave));
  });
}

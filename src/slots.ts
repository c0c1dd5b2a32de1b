/** A bound on work in progress. Unlike p-limit's, its queue lets go of a cancelled caller at once. */
export interface Slots {
  readonly free: number;
  hold<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T>;
}

export function createSlots(size: number): Slots {
  const queue = new Set<() => void>();
  let free = size;

  function turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        queue.delete(admit);
        reject(signal.reason);
      };
      const admit = (): void => {
        queue.delete(admit);
        signal.removeEventListener("abort", leave);
        resolve();
      };
      queue.add(admit);
      signal.addEventListener("abort", leave, { once: true });
    });
  }

  return {
    get free() {
      return free;
    },
    async hold(signal, work) {
      signal.throwIfAborted();
      if (free > 0) free--;
      else await turn(signal);
      try {
        return await work();
      } finally {
        const [next] = queue;
        if (next) next();
        else free++;
      }
    },
  };
}

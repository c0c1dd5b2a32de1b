/** One measured figure. With `atMost` or `atLeast` it is a target, and missing it fails the run. */
export interface Figure {
  name: string;
  value: number;
  unit?: string;
  atMost?: number;
  atLeast?: number;
  /** The sample size, or the two sides of a ratio. */
  note?: string;
}

/** The default export of each file in speed/ and evals/. */
export type Suite = (options: {
  data: string;
  limit: number | undefined;
  answers: string | undefined;
}) => AsyncGenerator<Figure | string>;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The median milliseconds of each side. The sides take turns, so that a busy machine slows all alike. */
export async function race<Side extends string>(
  sides: Record<Side, () => unknown>,
  { rounds, warmup = 0 }: { rounds: number; warmup?: number },
): Promise<Record<Side, number>> {
  const entries = Object.entries<() => unknown>(sides).map(([name, run]) => ({
    name,
    run,
    times: [] as number[],
  }));
  for (let round = -warmup; round < rounds; round++) {
    for (const { run, times } of entries) {
      const start = performance.now();
      await run();
      if (round >= 0) times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Side, number>;
}

export function ratio(name: string, ms: number, baselineMs: number, target: Partial<Figure> = {}): Figure {
  return {
    name,
    value: ms / baselineMs,
    unit: "×",
    note: `${round(ms)} ms against ${round(baselineMs)} ms`,
    ...target,
  };
}

export function share(name: string, count: number, total: number, target: Partial<Figure> = {}): Figure {
  return { name, value: (100 * count) / total, unit: "%", note: `${count} of ${total}`, ...target };
}

export function meets({ value, atMost = Infinity, atLeast = -Infinity }: Figure): boolean {
  return value <= atMost && value >= atLeast;
}

export function describe(figure: Figure): string {
  const { name, value, unit = "", atMost, atLeast, note } = figure;
  const target =
    atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined ? `at least ${atLeast}` : "";
  const mark = target ? (meets(figure) ? "ok  " : "MISS") : "    ";
  const aside = [target && target + unit, note].filter(Boolean).join("; ");
  return `${mark} ${name}: ${round(value)}${unit}${aside && ` (${aside})`}`;
}

function round(value: number): number {
  return value >= 1000 ? Math.round(value) : Number(value.toPrecision(3));
}

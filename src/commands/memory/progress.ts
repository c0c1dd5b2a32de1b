import { SingleBar } from "cli-progress";

/** Runs `work` under a progress bar on stderr. Without a terminal, each tenth of a long job gets a line. */
export async function withProgress<T>(
  label: string,
  total: number,
  work: (report: (done: number) => void) => Promise<T>,
): Promise<T> {
  if (!process.stderr.isTTY) return work(total < 100 ? () => {} : lines(label, total));
  const bar = new SingleBar({
    format: `${label} {bar} {percentage}%, {eta_formatted} left`,
    barsize: 24,
    clearOnComplete: true,
    linewrap: true,
    etaBuffer: 200,
  });
  bar.start(total, 0);
  try {
    return await work((done) => bar.update(done));
  } finally {
    bar.stop();
  }
}

function lines(label: string, total: number): (done: number) => void {
  let shown = 0;
  return (done) => {
    const tenths = Math.min(10, Math.floor((10 * done) / total));
    if (tenths > shown) process.stderr.write(`${label} ${tenths * 10}%\n`);
    shown = Math.max(shown, tenths);
  };
}

// Preloaded into a server, with --expose-gc. On SIGUSR2 it prints the bytes that are still in use.
process.on("SIGUSR2", () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  process.stderr.write(`live ${heapUsed + external}\n`);
});

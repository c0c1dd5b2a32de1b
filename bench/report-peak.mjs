// Preloaded into a command. At exit it prints the most kilobytes that were resident.
import { writeSync } from "node:fs";

process.on("exit", () => writeSync(2, `peak ${process.resourceUsage().maxRSS}\n`));

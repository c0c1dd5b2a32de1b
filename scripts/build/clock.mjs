// Stands in for `performance.now`, whose first use loads ten of Node's modules. Both count from the process's start.
const now = () => process.uptime() * 1000;

export { now as "performance.now" };

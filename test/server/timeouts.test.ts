import { expect, it } from "vitest";
import { isTimeout } from "../../src/server/timeouts.ts";

it.each([
  ["McpError: MCP error -32001: Request timed out", 8000, true],
  ["MCP request cancelled by caller", 300_020, true],
  ["MCP request cancelled by caller", 59_900, true],
  ["MCP request cancelled by caller", 47_000, false],
  ["MCP request cancelled by caller", 200, false],
  [new Error("Connection closed"), 60_000, false],
])("%s after %i ms is a timeout: %s", (reason, elapsedMs, expected) => {
  expect(isTimeout(reason, elapsedMs)).toBe(expected);
});

import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Invocation } from "../app/invoke.ts";
import { clip } from "../text.ts";

/** An error may quote an argument, and a client closes the connection at a reply that it cannot hold. */
const MAX_ERROR_CHARS = 20_000;

export function toToolResult(invocation: Invocation): CallToolResult {
  const text = invocation.ok ? invocation.text : clip(invocation.text, MAX_ERROR_CHARS);
  const content = [{ type: "text" as const, text }];
  return invocation.ok ? { content, structuredContent: invocation.result } : { content, isError: true };
}

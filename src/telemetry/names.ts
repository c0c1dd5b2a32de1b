import type { Attributes } from "@opentelemetry/api";
import { DEFAULT_PREFIX } from "../settings/sections/telemetry.ts";
import type { CallFacts, PassFacts } from "./facts.ts";

/** How things are named: by the conventions where they have a name, and under the prefix otherwise. */
export interface Names {
  own(name: string): string;
  ownAttributes(attributes: Attributes): Attributes;
  callSpan(call: CallFacts): string;
  /** What the MCP conventions put on both a call's span and its duration. */
  callAttributes(call: CallFacts): Attributes;
}

export function namesUnder(prefix: string): Names {
  // A span has one name and one error type. Whoever sets a prefix has queries that expect Parallax's.
  const conventional = prefix === DEFAULT_PREFIX;
  const own = (name: string): string => `${prefix}.${name}`;
  return {
    own,
    ownAttributes: (attributes) =>
      Object.fromEntries(Object.entries(attributes).map(([name, value]) => [own(name), value])),
    callSpan({ tool, isToolCall, request }) {
      if (!conventional || !isToolCall) return own(tool);
      return `${request ? "tools/call" : "execute_tool"} ${tool}`;
    },
    callAttributes({ tool, outcome, isToolCall, request, noted }) {
      // A hook's tool that fails open does not answer with `isError`.
      const type = conventional && request && !noted.fail_open ? "tool_error" : outcome;
      return {
        ...(outcome !== "success" && { "error.type": type }),
        ...(isToolCall && { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool }),
        ...(request && { "mcp.method.name": "tools/call", "network.transport": "pipe" }),
        ...(request?.protocolVersion && { "mcp.protocol.version": request.protocolVersion }),
      };
    },
  };
}

export function passAttributes({ operation, provider, model }: PassFacts): Attributes {
  return {
    "gen_ai.operation.name": operation,
    "gen_ai.provider.name": provider,
    "gen_ai.request.model": model,
  };
}

export function passError({ outcome }: PassFacts): Attributes {
  return outcome === "success" ? {} : { "error.type": outcome };
}

// Stands in for the user at Claude Code's permission question, with the answer that it is started with.
import { createInterface } from "node:readline";

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "user", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "answer", inputSchema: { type: "object" } }] }),
  "tools/call": ({ arguments: { input } }) => ({
    content: [
      { type: "text", text: JSON.stringify({ updatedInput: input, ...JSON.parse(process.argv[2]) }) },
    ],
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = results[method]
    ? { result: results[method](params) }
    : { error: { code: -32_601, message: method } };
  if (id !== undefined) process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\n`);
}

import { join, resolve } from "node:path";
import { userHome } from "../../settings/home.ts";
import type { Harness } from "../harness.ts";
import { decodePayload } from "../payload.ts";
import { encodeForPlugin } from "../plugins/answer.ts";
import { tools } from "./tools.ts";

const events: Harness["events"] = {
  before_agent_start: "prompt",
  tool_call: "before",
  tool_result: "after",
  agent_before_settle: "stop",
};

export const pi: Harness = {
  id: "pi",
  name: "pi",
  clients: /^pi(?:$|-)/i,
  events,
  decode: (name, payload) => decodePayload(events[name], name, payload, tools),
  encode: encodeForPlugin,
  hearsBeforeCalls: false,
  folder(env) {
    const moved = env["PI_CODING_AGENT_DIR"]?.replace(/^~(?=$|[/\\])/, () => userHome(env));
    return resolve(moved || join(userHome(env), ".pi", "agent"));
  },
  // It keeps no notes of its own.
  scratch: /(?!)/,
  variables: [],
  loadSetup: async () => (await import("./setup.ts")).setupOf(pi),
  loadTranscriptFormat: async () => (await import("./transcript.ts")).format,
};

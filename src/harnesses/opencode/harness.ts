import { join, resolve } from "node:path";
import { userHome } from "../../settings/home.ts";
import type { Harness } from "../harness.ts";
import { decodePayload } from "../payload.ts";
import { encodeForPlugin } from "../plugins/answer.ts";
import { tools } from "./tools.ts";

const TEXT = "experimental.text.complete";

const events: Harness["events"] = {
  "chat.message": "prompt",
  "tool.execute.before": "before",
  "tool.execute.after": "after",
  // A call that fails has only this one.
  "message.part.updated": "after",
  "session.idle": "stop",
  [TEXT]: "stop",
};

export const opencode: Harness = {
  id: "opencode",
  name: "opencode",
  clients: /opencode/i,
  events,
  decode(name, payload) {
    const event = decodePayload(events[name], name, payload, tools);
    return event?.type === "stop" && name === TEXT ? { ...event, tentative: true } : event;
  },
  encode: encodeForPlugin,
  hearsBeforeCalls: false,
  folder: (env) => resolve(env["XDG_CONFIG_HOME"] || join(userHome(env), ".config"), "opencode"),
  scratch: /\/(?:\.opencode|share\/opencode)\/plans(?:\/|$)/,
  variables: [],
  loadSetup: async () => (await import("./setup.ts")).setupOf(opencode),
  loadTranscriptFormat: async () => (await import("./transcript.ts")).format,
};

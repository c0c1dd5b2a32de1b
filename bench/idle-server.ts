import * as z from "zod";
import { serve } from "../src/server/serve.ts";
import { TOOLS } from "../src/tools/catalog.ts";
import { entryOf } from "../src/tools/listing.ts";
import { createRuntime } from "../src/tools/runtime.ts";
import { defineTool } from "../src/tools/tool.ts";

const nothing = defineTool({
  name: "nothing",
  title: "Do nothing",
  group: "check",
  description: "Does nothing.",
  annotations: { readOnlyHint: true, openWorldHint: false },
  input: z.strictObject({}),
  output: z.object({}),
  run: async () => ({}),
});

const tools = [...TOOLS, nothing];

serve(createRuntime(process.env, process.cwd()), tools.map(entryOf), async () => tools);

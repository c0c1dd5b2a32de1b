import * as z from "zod";
import { listingOf } from "../../src/app/listing.ts";
import { panelOf } from "../../src/app/panels.ts";
import { createRuntime } from "../../src/app/runtime.ts";
import { fence } from "../../src/models/fence.ts";
import { TOOLS } from "../../src/tools/catalog.ts";
import { CASES } from "../../testbed/cases.ts";
import { readRows } from "../../testbed/jsonl.ts";
import { standIn } from "../../testbed/stand-in.ts";
import { NO_MODEL } from "../configured.ts";
import { type Suite, share } from "../report.ts";

const SITUATIONS = readRows<{ situation: string; tool: string | null }>(CASES, "tool-choice.jsonl");

const INSTRUCTIONS =
  "You are a coding agent. Besides your own shell, file and web tools, you have the MCP tools that are listed. " +
  "For each numbered situation, taken by itself, name the listed tool that you would call next, or null if you would call none of them.";

/** Shows a model what `tools/list` gives and nothing else. */
const toolChoice: Suite = async function* ({ answers }) {
  await using model = answers ? await standIn(answers) : undefined;
  if (!model && !process.env.BACKSIGHT_MODEL) return yield NO_MODEL;
  const runtime = createRuntime({ ...(model?.env ?? process.env), DATABASE_PATH: ":memory:" }, process.cwd());
  const panel = await panelOf(
    { runtime, signal: new AbortController().signal, lab: async () => "unknown", meter() {} },
    {},
  );
  const listed = TOOLS.map(listingOf).map(({ name, description, inputSchema }) =>
    JSON.stringify({ name, description, inputSchema }),
  );
  const ask = () =>
    panel
      .ask({
        instructions: INSTRUCTIONS,
        evidence: fence("tools", listed.join("\n")),
        prompt: SITUATIONS.map(({ situation }, at) => `${at + 1}. ${situation}`).join("\n"),
        schema: z.object({ choices: z.array(z.object({ situation: z.int(), tool: z.string().nullable() })) }),
      })
      .finally(() => runtime.close());
  const reply = model ? (await model.run("tool-choice", ask)).result : await ask();
  if (!reply) return yield `1 request waits for an answer in ${answers}.`;
  const rows = SITUATIONS.map(({ situation, tool: wanted }, at) => ({
    situation,
    wanted,
    chosen: reply.value.choices.find((choice) => choice.situation === at + 1)?.tool,
  }));
  for (const [name, fits] of [
    ["The right tool", true],
    ["No tool where none fits", false],
  ] as const) {
    const part = rows.filter(({ wanted }) => (wanted !== null) === fits);
    yield share(name, part.filter(({ wanted, chosen }) => chosen === wanted).length, part.length);
  }
  for (const { situation, wanted, chosen } of rows)
    if (chosen !== wanted) yield `${chosen}, not ${wanted}: ${situation}`;
};

export default toolChoice;

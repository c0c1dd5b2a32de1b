import { labIn, likelyLabsIn } from "../../app/caller-lab.ts";
import { installedClis } from "../../app/panels.ts";
import type { Runtime } from "../../app/runtime.ts";
import { listWatchers, USUAL_TOKENS } from "../../app/watch/models.ts";
import { groupBy } from "../../lists.ts";
import { payerOf } from "../../models/endpoints.ts";
import type { Lab } from "../../models/labs.ts";
import { costOf } from "../../models/prices.ts";
import { cliCandidates, routeOf } from "../../models/routing.ts";
import type { ModelSpec } from "../../models/spec.ts";
import { withEnvFile } from "../../settings/home.ts";
import { parseSettings, type Settings } from "../../settings/table.ts";
import { dollars } from "../stats/wording.ts";
import { runsCommands } from "./launch.ts";
import type { Place } from "./places.ts";

/** Who would see and pay for a pass in each place, and how much, a line for each payer. Empty if there is no model. */
export async function describePayers(
  places: readonly Place[],
  runtime: Runtime,
  sending: "code" | "outline",
): Promise<string[]> {
  const clis = await installedClis(runtime);
  const uses: { where: string; who: string }[] = [];
  for (const place of places) {
    const { harness, setup } = place;
    // A command gets the whole of the shell's environment.
    const whole = runsCommands(place);
    const seen = Object.entries(runtime.env).filter(([name]) => whole || setup.passesToServer(name));
    const settings = parseSettings(withEnvFile(Object.fromEntries(seen), runtime.home));
    const routed = routeOf("CHECKPOINT_REVIEW", settings).models.slice(0, 1);
    const describe = async (lab: Lab): Promise<string> => {
      const outlining = routed.length > 0 ? routed : cliCandidates(clis, lab);
      const specs = sending === "code" ? listWatchers(settings, clis, lab) : outlining;
      const payers = await Promise.all(specs.map((spec) => describePayer(spec, settings)));
      return payers.join("; if that is signed out, ");
    };
    const usual = await describe(labIn(harness));
    if (usual) uses.push({ where: harness.name, who: usual });
    for (const lab of likelyLabsIn(harness)) {
      const other = await describe(lab);
      if (other !== usual) uses.push({ where: `${harness.name} with a model from ${lab}`, who: other });
    }
  }
  return [...groupBy(uses, ({ who }) => who)].map(
    ([who, alike]) => `In ${alike.map(({ where }) => where).join(", ")}: ${who}.`,
  );
}

async function describePayer(spec: ModelSpec, settings: Settings): Promise<string> {
  const cost = await costOf(spec, USUAL_TOKENS, settings.BACKSIGHT_PRICES);
  const tokens = (USUAL_TOKENS.input + USUAL_TOKENS.output).toLocaleString("en");
  return `${spec.name} (${payerOf(spec, settings)}), about ${cost ? dollars(cost) : `${tokens} tokens`} each time`;
}

import { DeclinedClaim } from "../arithmetic/errors.ts";
import type { Claim, Finding } from "./engine.ts";

const MAX_READINGS = 16;

type Found = Finding | undefined | Promise<Finding | undefined>;
type Run = (choose: Claim["choose"]) => Found;

/** Runs an engine under every reading that it offers. */
export async function underEveryReading(
  run: (readings: Pick<Claim, "choose" | "perhaps">) => Found,
): Promise<Finding | undefined> {
  const rarer = new Set<string>();
  const under = (taken?: string): Promise<Finding | undefined> =>
    underEveryChoice((choose) =>
      run({
        choose,
        perhaps(reading) {
          rarer.add(reading);
          return reading === taken;
        },
      }),
    );
  const usual = await under();
  if (usual?.status !== "decided" || usual.holds) return usual;
  for (const reading of rarer) {
    const other = await under(reading);
    if (other?.status === "decided" && other.holds)
      return declined(
        `Its readings differ, so say which you mean. ${usual.explanation} But it holds if ${reading}.`,
      );
  }
  return usual;
}

/** Only agreement gives a result. */
async function underEveryChoice(run: Run): Promise<Finding | undefined> {
  const waiting = [new Map<string, string>()];
  const results: { reading: string; finding: Finding }[] = [];
  for (const chosen of waiting) {
    if (waiting.length > MAX_READINGS) return declined("It has too many readings. Write it more exactly.");
    const finding = await attempt(run, (readings) => {
      const names = Object.keys(readings);
      const question = names.join("\n");
      if (!chosen.has(question)) {
        waiting.push(...names.slice(1).map((name) => new Map(chosen).set(question, name)));
        chosen.set(question, names[0] ?? "");
      }
      const picked = Object.entries(readings).find(([name]) => name === chosen.get(question));
      if (!picked) throw new Error("An engine offered no reading to choose");
      return picked[1];
    });
    if (!finding) return undefined;
    results.push({ reading: [...chosen.values()].join(" and "), finding });
  }
  if (new Set(results.map(({ finding }) => gist(finding))).size === 1) return results[0]?.finding;
  const each = results.map(
    ({ reading, finding }) => `If ${reading}: ${"reason" in finding ? finding.reason : finding.explanation}`,
  );
  return declined(`Its readings differ, so say which you mean. ${each.join(" ")}`);
}

async function attempt(run: Run, choose: Claim["choose"]): Promise<Finding | undefined> {
  try {
    return await run(choose);
  } catch (error) {
    if (error instanceof DeclinedClaim) return declined(error.message);
    throw error;
  }
}

function declined(reason: string): Finding {
  return { status: "declined", reason, formalForm: null };
}

function gist(finding: Finding): string | boolean {
  if (finding.status === "decided") return finding.holds;
  return finding.status === "computed" ? finding.value : finding.reason;
}

import { rmSync } from "node:fs";
import { reply } from "../../testbed/model-script.ts";
import { fakeOpenAi } from "../../testbed/openai.ts";
import { connect } from "../../testbed/product.ts";
import { tempRepo } from "../../testbed/repo.ts";
import { race, ratio, type Suite } from "../report.ts";

const DELAYS_MS: Record<string, number> = { quick: 400, middling: 700, slow: 1000 };

const fanOut: Suite = async function* () {
  const json = reply();
  await using api = await fakeOpenAi(({ body }) => ({ json, delayMs: DELAYS_MS[body.model] }));
  using repo = tempRepo({ "a.js": "one();\n" });
  await using server = await connect({ cwd: repo.path, env: { JUDGE_B_BASE_URL: api.baseUrl } });
  const review = async (models: string[]) => {
    await server.call("contrarian_review", { models });
    rmSync(repo.join("REPORT.md"));
  };
  const ms = await race(
    { all: () => review(Object.keys(DELAYS_MS)), slowest: () => review(["slow"]) },
    { rounds: 3, warmup: 1 },
  );
  yield ratio("Three judges, against the slowest alone", ms.all, ms.slowest, { atMost: 1.1 });
};

export default fanOut;

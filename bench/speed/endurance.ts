import { fakeAnthropic } from "../../test/support/anthropic.ts";
import { megabytesOf } from "../../test/support/processes.ts";
import { connect } from "../../test/support/product.ts";
import { tempRepo } from "../../test/support/repo.ts";
import { shell, user, writeTranscript } from "../../test/support/transcript.ts";
import { median, type Suite } from "../report.ts";

const CALLS = 10_000;

const endurance: Suite = async function* () {
  await using api = await fakeAnthropic(() => ({ json: { verdict: "supported", findings: [] } }));
  using repo = tempRepo({ a: "1\n" });
  await using server = await connect({ env: api.env, cwd: repo.path });
  const script = [user("Go"), ...Array.from({ length: 30 }, (_, n) => shell(`cat ${n}`, `text ${n}`))];
  const transcript_path = writeTranscript(server.box.join("s.jsonl"), "claude-code", script, {
    sessionId: "s",
  });
  await server.call("save", {
    content: "Prices are integer cents.",
    kind: "fact",
    origin: "bench",
    external: false,
  });
  const kinds = [
    (n: number) => server.call("check", { claim: `${n} + 1 > ${n}` }),
    (n: number) => server.call("verify", { claim: `Claim ${n} holds.`, passes: 1 }),
    (n: number) => server.call("recall", { query: `prices ${n}` }),
    (n: number) => server.call("surface", { session_id: `s${n}`, prompt: "Are prices integer cents?" }),
    (n: number) =>
      server.call("checkpoint_action", {
        session_id: "s",
        tool_name: "Bash",
        tool_input: { command: `ls ${n}` },
      }),
    () => server.call("checkpoint_batch", { session_id: "s", transcript_path }),
  ];
  const samples: number[] = [];
  for (let n = 0; n < CALLS; n++) {
    await kinds[n % kinds.length](n);
    if (n % 200 === 199) samples.push(megabytesOf(server.pid));
  }
  const [middle, end] = [median(samples.slice(20, 30)), median(samples.slice(40))];
  const note = `${Math.round(end)} MB against ${Math.round(middle)} MB`;
  yield {
    name: "Resident memory at the end of 10,000 mixed calls, against halfway",
    value: end / middle,
    unit: "×",
    atMost: 1.1,
    note,
  };
};

export default endurance;

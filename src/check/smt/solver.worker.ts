import { init } from "z3-solver";
import { serveRequests } from "../../processes/worker-host.ts";
import type { Answer, Query } from "./solver.ts";

const silence = (): void => {};
const { Z3, em } = await init({ print: silence, printErr: silence });

const OPTIONS = {
  model: "(set-option :model_validate true)",
  core: "(set-option :produce-unsat-cores true)",
  "smallest core": "(set-option :produce-unsat-cores true)(set-option :smt.core.minimize true)",
  status: "",
};

function solve({ script, want, forbidTruncation }: Query, run: (text: string) => string): Answer {
  run(OPTIONS[want]);
  // Z3 skips a command that it cannot read and solves the rest, so any remark voids the script.
  const complaint = run(script);
  if (complaint) return { status: "rejected", complaint };
  if (forbidTruncation && run("(apply skip)").includes("(to_int ")) return { status: "truncated" };
  const status = run("(check-sat)");
  if (status === "sat") return { status, model: want === "model" ? run("(get-model)") : "" };
  if (status === "unsat") return { status, core: want.endsWith("core") ? run("(get-unsat-core)") : "" };
  const remark = status === "unknown" ? run("(get-info :reason-unknown)") : status;
  return {
    status: "undecided",
    why: `answered unknown: ${/"(.*)"/s.exec(remark)?.[1] || "it gave no reason"}`,
  };
}

function answerOf(query: Query): Answer {
  const config = Z3.mk_config();
  const context = Z3.mk_context(config);
  Z3.del_config(config);
  // The package's own `eval_smtlib2_string` hands the script to another thread, which may read it once freed.
  const answer = solve(query, (text) =>
    String(em.ccall("Z3_eval_smtlib2_string", "string", ["number", "string"], [context, text])).trim(),
  );
  Z3.del_context(context);
  Z3.global_param_reset_all();
  return answer;
}

// WebAssembly is compiled as it is first run, and that should not count against a problem's deadline.
answerOf({ script: "(declare-const x Int)(assert (> x 0))", want: "model", forbidTruncation: false });
serveRequests(answerOf);

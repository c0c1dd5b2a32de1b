import { setMaxListeners } from "node:events";
import { asFailure, ConfigError, Failure } from "../errors.ts";
import { fence } from "./fence.ts";
import { type Pass, runPass, type Sitting } from "./pass.ts";
import type { ModelReply } from "./provider.ts";
import { NO_MODEL } from "./routing.ts";
import type { ModelSpec } from "./spec.ts";

export type { Pass };

export interface Answer<T> {
  value: T;
  model: string;
  /** 2 if the first answer was unusable. */
  attempts: number;
  /** The id to resume, if a CLI judge was asked to keep or resume a session. */
  session?: string | undefined;
}

export type Reply<T> = ({ ok: true } & Answer<T>) | { ok: false; model: string; failure: Failure };

/** The models that serve one call. Seat i belongs to model i mod n. */
export interface Panel {
  models: readonly ModelSpec[];
  /** Checks each model's key, or its CLI's version and login, and the budget. It spends nothing. */
  ready(): Promise<{ model: string; account: string }[]>;
  ask<T>(pass: Pass<T>, seat?: number): Promise<Answer<T>>;
  /** Runs the passes in parallel, one for each seat. Only cancellation throws: a failed pass is a reply. */
  convene<T>(passes: readonly Pass<T>[]): Promise<Reply<T>[]>;
}

export function createPanel(models: readonly ModelSpec[], sitting: Sitting): Panel {
  const { signal } = sitting;
  // Every pass listens to it, and Node would warn of a leak past ten.
  setMaxListeners(0, signal);

  function seated(seat: number): ModelSpec {
    const spec = models[seat % models.length];
    if (!spec) throw new ConfigError(NO_MODEL);
    return spec;
  }

  async function ready(): ReturnType<Panel["ready"]> {
    if (models.length === 0) throw new ConfigError(NO_MODEL);
    return Promise.all(
      models.map(async (spec) => {
        const { provider } = await sitting.providers(spec);
        const account = await provider.ready(spec.model, signal);
        await sitting.budget.admit(spec, signal);
        return { model: spec.name, account };
      }),
    );
  }

  async function ask<T>(pass: Pass<T>, seat = 0): Promise<Answer<T>> {
    const spec = seated(seat);
    let checked = await runPass(spec, pass, sitting);
    let attempts = 1;
    if ("violation" in checked && (pass.retry || (checked.misshapen && checked.unconstrained))) {
      checked = await runPass(spec, secondChance(pass, checked), sitting);
      attempts = 2;
    }
    if ("violation" in checked) {
      throw new Failure("validation_failure", `${spec.name} gave an unusable answer: ${checked.violation}`);
    }
    const { value, session } = checked;
    return { value, model: spec.name, attempts, ...(session && { session }) };
  }

  async function convene<T>(passes: readonly Pass<T>[]): Promise<Reply<T>[]> {
    const replies = await Promise.all(
      passes.map(async (pass, seat): Promise<Reply<T>> => {
        const model = seated(seat).name;
        try {
          return { ok: true, ...(await ask(pass, seat)) };
        } catch (error) {
          return { ok: false, model, failure: asFailure(error) };
        }
      }),
    );
    signal.throwIfAborted();
    return replies;
  }

  return { models, ready, ask, convene };
}

function secondChance<T>(
  pass: Pass<T>,
  { text, violation, session }: ModelReply & { violation: string },
): Pass<T> {
  const request = [fence("problem", violation), "Answer again in full, with that put right."];
  if (session) {
    const prompt = ["Your last answer could not be used. Here is what is wrong with it.", ...request];
    return { ...pass, evidence: undefined, prompt: prompt.join("\n\n"), session: { resume: session } };
  }
  const prompt = [
    pass.prompt,
    "Your first answer could not be used. Here it is, and then what is wrong with it.",
    fence("first-answer", text),
    ...request,
  ];
  return { ...pass, prompt: prompt.join("\n\n") };
}

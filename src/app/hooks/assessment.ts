import type { Advice } from "../../harnesses/harness.ts";
import type { Match } from "../../memory/memory.ts";
import type { SIGNAL_KINDS } from "../../store/records.ts";

export interface Signal {
  kind: (typeof SIGNAL_KINDS)[number];
  evidence: string;
}

/** What a checkpoint found at one event. */
export interface Assessment {
  /** Without an `alarm` they are reported as suppressed, as in a cooldown. */
  signals: Signal[];
  /** An interruption, which is only recorded when observing. */
  alarm?: Pick<Advice, "tell" | "hold"> | undefined;
  /** For the model, and no interruption: a memory. */
  context?: string | undefined;
  /** For the user. */
  notice?: string | undefined;
  /** The memories that a prompt brought up. */
  surfaced?: Match[];
  /** A part of the check could not run. */
  failOpen?: boolean | undefined;
}

/** Those of the texts that say anything, as paragraphs. */
export function joined(...texts: (string | undefined)[]): string | undefined {
  return texts.filter(Boolean).join("\n\n") || undefined;
}

/** What two checkpoints found at one event. */
export function merged(a: Assessment, b: Assessment): Assessment {
  const [hold, tell] = [a.alarm?.hold ?? b.alarm?.hold, joined(a.alarm?.tell, b.alarm?.tell)];
  return {
    ...a,
    ...b,
    signals: [...a.signals, ...b.signals],
    alarm: (hold ?? tell) ? { hold, tell } : undefined,
    context: joined(a.context, b.context),
    notice: joined(a.notice, b.notice),
    failOpen: Boolean(a.failOpen) || b.failOpen,
  };
}

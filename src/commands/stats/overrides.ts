import { groupBy } from "../../lists.ts";
import { maskCommand } from "../../secrets/mask.ts";
import type { Ruling } from "../../store/activity.ts";

/** How often the user overrode one rule. */
export interface RuleOverrides {
  rule: string;
  /** The holds that it delivered, whatever became of them. */
  holds: number;
  /** Holds that the user approved at the harness's question, and whose calls were then seen to run. */
  approved: number;
  /** Calls that used up a permission from `backsight allow`. */
  allowed: number;
  /** Calls that it would have held, but for `backsight mute`. */
  muted: number;
  is_muted: boolean;
  /** The commands that were let through most often. */
  commands: { command: string; times: number; last_at: string }[];
}

const MAX_COMMANDS = 10;

/** The rules that were overridden or are muted, the most overridden first. `rulings` are oldest first. */
export function countOverrides(rulings: readonly Ruling[], mutedNow: readonly string[]): RuleOverrides[] {
  const approved = new Set(rulings.flatMap((ruling) => ruling.approved));
  const events = rulings.flatMap(({ id, at, command, held, rules, allowed, muted }) => {
    const fate = allowed ? "allowed" : approved.has(id) ? "approved" : "stood";
    return [
      ...(held || allowed ? rules.map((rule) => ({ rule, fate, at, command })) : []),
      ...muted.map((rule) => ({ rule, fate: "muted", at, command })),
    ];
  });
  const byRule = groupBy(events, ({ rule }) => rule);
  return [...new Set([...byRule.keys(), ...mutedNow])]
    .map((rule) => {
      const own = byRule.get(rule) ?? [];
      const count = (...fates: string[]): number => own.filter(({ fate }) => fates.includes(fate)).length;
      return {
        rule,
        holds: count("stood", "approved"),
        approved: count("approved"),
        allowed: count("allowed"),
        muted: count("muted"),
        is_muted: mutedNow.includes(rule),
        commands: commonest(own.filter(({ fate }) => fate !== "stood")),
      };
    })
    .filter((row) => row.is_muted || timesOverridden(row) > 0)
    .sort((a, b) => timesOverridden(b) - timesOverridden(a) || a.rule.localeCompare(b.rule));
}

export function timesOverridden({ approved, allowed, muted }: RuleOverrides): number {
  return approved + allowed + muted;
}

function commonest(events: readonly Pick<Ruling, "at" | "command">[]): RuleOverrides["commands"] {
  return [...groupBy(events, ({ command }) => command ?? "")]
    .flatMap(([command, own]) =>
      command ? { command, times: own.length, last_at: own.at(-1)?.at ?? "" } : [],
    )
    .sort((a, b) => b.times - a.times || b.last_at.localeCompare(a.last_at))
    .slice(0, MAX_COMMANDS)
    .map((row) => ({ ...row, command: maskCommand(row.command) }));
}

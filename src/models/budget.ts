import { ConfigError } from "../errors.ts";
import type { Settings } from "../settings/table.ts";
import type { PassRecord } from "../store/records.ts";
import { spentSince } from "../store/spend.ts";
import type { Store } from "../store/store.ts";
import { howToPrice, lacksPrice } from "./prices.ts";
import type { ModelSpec } from "./spec.ts";

export interface Budget {
  /** US dollars since local midnight, in every process that shares the database. */
  spent(signal: AbortSignal): Promise<number>;
  /** Throws a `ConfigError` if the daily budget allows no further pass on this model. */
  admit(spec: ModelSpec, signal: AbortSignal): Promise<void>;
  charge(pass: PassRecord): void;
}

/** A call is recorded only when it ends, so this process counts its own passes, and reads the others'. */
export function createBudget(
  store: Store,
  sessionId: string,
  settings: Pick<Settings, "BACKSIGHT_DAILY_BUDGET_USD" | "BACKSIGHT_PRICES">,
): Budget {
  const ownByDay = new Map<number, number>();

  async function spent(signal: AbortSignal): Promise<number> {
    const today = midnightOf(new Date());
    const others = await store.read((db) => spentSince(db, new Date(today), sessionId), { signal });
    return Number((others + (ownByDay.get(today) ?? 0)).toFixed(9));
  }

  return {
    spent,
    async admit(spec, signal) {
      const most = settings.BACKSIGHT_DAILY_BUDGET_USD;
      if (most === undefined) return;
      const dollars = await spent(signal);
      if (dollars >= most) {
        throw new ConfigError(
          `Today's budget is spent: $${Number(dollars.toFixed(4))} of $${most}. Raise BACKSIGHT_DAILY_BUDGET_USD, or wait until midnight.`,
        );
      }
      if (await lacksPrice(spec, settings.BACKSIGHT_PRICES)) {
        throw new ConfigError(
          `BACKSIGHT_DAILY_BUDGET_USD cannot be kept, as the price of ${spec.name} is unknown. ${howToPrice(spec)}`,
        );
      }
    },
    charge({ startedAt, costUsd }) {
      const day = midnightOf(startedAt);
      ownByDay.set(day, (ownByDay.get(day) ?? 0) + (costUsd ?? 0));
    },
  };
}

function midnightOf(moment: Date): number {
  return new Date(moment).setHours(0, 0, 0, 0);
}

import type { ModelPrice } from "@pydantic/genai-prices";
import type { Price, Usage } from "../core/models/model.ts";

/** Some models charge more for every token of a request whose input is long. */
export interface Tariff {
  base: Price;
  /** In ascending order. */
  tiers: Array<{ above: number; price: Price }>;
}

export const flatTariff = (price: Price): Tariff => ({ base: price, tiers: [] });

const priceAt = (tariff: Tariff, inputTokens: number): Price =>
  tariff.tiers.findLast(({ above }) => inputTokens > above)?.price ?? tariff.base;

export function costOf(tariff: Tariff, usage: Usage): number {
  const { input, output, cache_read = input, cache_write = input } = priceAt(tariff, usage.input_tokens);
  const uncached = Math.max(0, usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens);
  const cached = usage.cache_read_tokens * cache_read + usage.cache_write_tokens * cache_write;
  return (uncached * input + cached + usage.output_tokens * output) / 1e6;
}

export function worstCostOf(tariff: Tariff, inputTokens: number, outputTokens: number): number {
  const { input, output, cache_read = input, cache_write = input } = priceAt(tariff, inputTokens);
  return (inputTokens * Math.max(input, cache_read, cache_write) + outputTokens * output) / 1e6;
}

export interface CatalogueEntry {
  tariff: Tariff | null;
  window: number | null;
}

/** Looks in the bundled catalogue, which is never updated over the network. It is slow: keep the answer. */
export async function lookUp(providerId: string | undefined, name: string, now: number): Promise<CatalogueEntry> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const found = calcPrice({}, name, { providerId, timestamp: new Date(now) });
  // An embedding model writes no tokens, so the catalogue has no price for them.
  const free = /embed/i.test(name) ? { output_mtok: 0 } : {};
  return { tariff: found && tariffOf({ ...free, ...found.model_price }), window: found?.model.context_window ?? null };
}

export async function catalogueModels(providerId: string): Promise<string[]> {
  const { findProvider } = await import("@pydantic/genai-prices");
  return (findProvider({ providerId })?.models ?? []).filter((model) => !model.deprecated).map((model) => model.id);
}

function tariffOf(rates: ModelPrice): Tariff | null {
  function priceAbove(tokens: number): Price | undefined {
    const [input, output, cache_read, cache_write] = ["input", "output", "cache_read", "cache_write"].map((unit) => {
      const rate = rates[`${unit}_mtok`];
      return typeof rate === "object"
        ? (rate.tiers.findLast(({ start }) => start <= tokens)?.price ?? rate.base)
        : rate;
    });
    return input === undefined || output === undefined ? undefined : { input, output, cache_read, cache_write };
  }
  const base = priceAbove(0);
  if (!base) return null;
  const starts = Object.values(rates).flatMap((rate) =>
    typeof rate === "object" ? rate.tiers.map((t) => t.start) : [],
  );
  const tiers = [...new Set(starts)]
    .sort((a, b) => a - b)
    .map((above) => ({ above, price: priceAbove(above) ?? base }));
  return { base, tiers };
}

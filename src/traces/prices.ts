import { LRUCache } from "lru-cache";
import { UserError } from "../core/errors.ts";
import type { Models } from "../models/index.ts";
import { costOf, flatTariff, lookUp, type Tariff } from "../models/prices.ts";
import type { Platform } from "../platform/platform.ts";
import type { SpanUsage } from "../storage/tables/traces.ts";
import type { SpanContent } from "./conventions/index.ts";

/** So that a price which is set in Settings soon applies. */
const REMEMBER_MS = 60_000;

export type UsageReader = (content: SpanContent) => Promise<SpanUsage>;

/** A span's tokens and cost. Without a reported cost, it takes the price in Settings, or else the catalogue's. */
export function createUsageReader({ clock }: Platform, models: Models): UsageReader {
  const tariffs = new LRUCache<string, Promise<Tariff | null>>({ max: 500, ttl: REMEMBER_MS });

  async function findTariff(provider: string, model: string): Promise<Tariff | null> {
    const known = await models
      .describe({ model: `${provider}/${model}` }, { keyless: true })
      .catch((error: unknown) => (error instanceof UserError ? undefined : Promise.reject(error)));
    return known?.price ? flatTariff(known.price) : (await lookUp(undefined, model, clock.now())).tariff;
  }

  function tariffOf({ provider = "custom", model = "" }: SpanContent): Promise<Tariff | null> {
    // The AI SDK names the API too, as in openai.chat.
    const [name = ""] = provider.toLowerCase().split(".");
    const key = `${name}/${model}`;
    const tariff = tariffs.get(key) ?? findTariff(name, model);
    if (!tariffs.has(key)) tariffs.set(key, tariff);
    tariff.catch(() => tariffs.delete(key));
    return tariff;
  }

  return async (content) => {
    const [input_tokens, output_tokens] = [whole(content.input_tokens), whole(content.output_tokens)];
    const isPriceable = content.cost_usd === undefined && content.model && (input_tokens ?? output_tokens) !== null;
    const tariff = isPriceable ? await tariffOf(content) : null;
    const usage = {
      input_tokens: input_tokens ?? 0,
      output_tokens: output_tokens ?? 0,
      cache_read_tokens: content.cached_tokens ?? 0,
      cache_write_tokens: 0,
    };
    return { input_tokens, output_tokens, cost_usd: content.cost_usd ?? (tariff && costOf(tariff, usage)) };
  };
}

const whole = (count: number | undefined): number | null => (count === undefined ? null : Math.round(count));

import { invalid } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import { ModelName, type ModelRef, splitModelName } from "../core/models/model.ts";
import { perObject } from "../core/per-object.ts";
import type { Platform } from "../platform/platform.ts";
import type { Configuration, Saved } from "./configuration.ts";
import { type Endpoint, endpointOf, problemOf } from "./endpoints.ts";
import { type Family, familyOf } from "./families.ts";
import { type CatalogueEntry, flatTariff, lookUp, type Tariff } from "./prices.ts";
import type { Adapter, Connection, ListedModel } from "./providers/provider.ts";
import { presentable } from "./wire/classify.ts";
import { TAKES_TURNS } from "./wire/history.ts";
import { createHttp } from "./wire/http.ts";
import { withExtraBody } from "./wire/passthrough.ts";

/** A local server may be restarted with another window at any time. */
const ASK_AGAIN_MS = 60_000;
const ASK_HOSTED_AGAIN_MS = 60 * 60_000;
/** Ollama's default on most machines, for a version that doesn't say. */
const SMALLEST_WINDOW = 4096;
const NO_EXTRA_BODY: JsonObject = {};

/** A model that is ready to be called, with all that is slow to find out found once. */
export interface Model {
  id: string;
  endpoint: Endpoint;
  tariff: Tariff | null;
  family: Family;
  /** The user's or the catalogue's, which takes no request to find out. */
  knownWindow: number | null;
  /** With `extraBody`, one that adds those fields to its requests. */
  adapter(extraBody?: JsonObject): Promise<Adapter>;
  /** Throws a `ModelFailure` only for a provider that has a `loadedWindow`. */
  window(): Promise<number | null>;
  /** What its answers have shown. */
  learned: { takesTurns: boolean; hiddenInputTokens: number; startsInThinkBlock: boolean };
}

export type Registry = ReturnType<typeof createRegistry>;

/** Turns names into endpoints and models. Resolving a name contacts nobody. */
export function createRegistry(platform: Platform, configuration: Configuration, customAddress: string | undefined) {
  const { env, clock } = platform;
  const http = createHttp(platform);
  const catalogue = new Map<string, CatalogueEntry>();
  const modelsOf = perObject((_: Saved) => new Map<string, Model>());

  const endpoint = (saved: Saved, provider: string, address?: string | null): Endpoint =>
    endpointOf(saved, env, provider, address ?? customAddress);

  const connectionOf = ({ address, key }: Endpoint): Connection => ({ address: address ?? "", key, http });

  const withoutKey = <T>(at: Endpoint, answer: Promise<T>): Promise<T> =>
    answer.catch((error: unknown) => Promise.reject(presentable(error, at.key)));

  /** Asks the provider. */
  const listModels = (at: Endpoint): Promise<ListedModel[]> => withoutKey(at, at.type.listModels(connectionOf(at)));

  /** The price and the window, without asking the provider. What the user has set comes first. */
  async function factsOf(saved: Saved, { provider, type }: Endpoint, name: string): Promise<CatalogueEntry> {
    const id = `${provider}/${name}`;
    if (type.catalogue && !catalogue.has(id)) catalogue.set(id, await lookUp(type.catalogue, name, clock.now()));
    const override = saved.overrides.get(id);
    const price = override?.price ?? type.price;
    return {
      tariff: price ? flatTariff(price) : (catalogue.get(id)?.tariff ?? null),
      window: override?.context_window ?? catalogue.get(id)?.window ?? null,
    };
  }

  /** Keeps an answer for a while. A failure is not kept. */
  function recent<T>({ type }: Endpoint, ask: () => Promise<T>): () => Promise<T> {
    const keepMs = type.needs === "key" ? ASK_HOSTED_AGAIN_MS : ASK_AGAIN_MS;
    let kept: { at: number; answer: Promise<T> } | undefined;
    return () => {
      if (!kept || clock.now() - kept.at > keepMs) {
        kept = { at: clock.now(), answer: ask() };
        kept.answer.catch(() => {
          kept = undefined;
        });
      }
      return kept.answer;
    };
  }

  function windowOf(at: Endpoint, name: string, known: number | null, isOverridden: boolean): Model["window"] {
    const { loadedWindow } = at.type;
    if (loadedWindow) {
      return recent(
        at,
        async () => (await withoutKey(at, loadedWindow(connectionOf(at), name))) ?? known ?? SMALLEST_WINDOW,
      );
    }
    if (isOverridden) return async () => known;
    let listed: number | null | undefined;
    return recent(at, async () => {
      const models = await listModels(at).catch(() => []);
      // A server with one model, such as llama.cpp, answers to any name.
      listed = (models.length === 1 ? models[0] : models.find((model) => model.name === name))?.window ?? listed;
      return listed ?? known;
    });
  }

  async function build(saved: Saved, { model: id, base_url }: ModelRef, keyless = false): Promise<Model> {
    if (!ModelName.safeParse(id).success) {
      throw invalid(
        `${JSON.stringify(id)} is not a model's name. Write it as PROVIDER/NAME, such as openai/gpt-5-mini.`,
      );
    }
    const { provider, name } = splitModelName(id);
    const at = endpoint(saved, provider, base_url);
    const problem = problemOf(keyless ? { ...at, key: "" } : at);
    if (problem) throw invalid(problem);
    const { tariff, window } = await factsOf(saved, at, name);
    const adapterFor = perObject((extraBody: JsonObject) => {
      const fetch = extraBody === NO_EXTRA_BODY ? http.fetch : withExtraBody(http.fetch, extraBody);
      return at.type.adapter({ ...connectionOf(at), http: { ...http, fetch } }, name, platform);
    });
    return {
      id,
      endpoint: at,
      tariff,
      family: familyOf(name),
      knownWindow: window,
      adapter: (extraBody = NO_EXTRA_BODY) => adapterFor(extraBody),
      window: windowOf(at, name, window, Boolean(saved.overrides.get(id)?.context_window)),
      learned: { takesTurns: TAKES_TURNS.test(name), hiddenInputTokens: 0, startsInThinkBlock: false },
    };
  }

  return {
    endpoint,
    listModels,
    factsOf,

    /** As `resolve`, for a model that will not be called, and so needs no key. */
    inspect: async (ref: ModelRef): Promise<Pick<Model, "endpoint" | "tariff" | "family" | "knownWindow">> =>
      build(await configuration.current(), ref, true),

    /** Throws a `UserError` for an unknown provider, or a missing key or address. */
    async resolve(ref: ModelRef): Promise<Model> {
      const saved = await configuration.current();
      const models = modelsOf(saved);
      const key = `${ref.model} ${ref.base_url ?? ""}`;
      const model = models.get(key) ?? (await build(saved, ref));
      // Calls that start together each build one, and must share the first.
      if (!models.has(key)) models.set(key, model);
      return models.get(key) ?? model;
    },
  };
}

import { invalid } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import type { Adaptation, AdaptationName } from "../core/models/adaptations.ts";
import { ModelName, type ModelRef, splitModelName } from "../core/models/model.ts";
import { perObject } from "../core/per-object.ts";
import type { Platform } from "../platform/platform.ts";
import { adaptationsFor, type SavedAdaptations } from "./adaptations.ts";
import type { Configuration, Saved } from "./configuration.ts";
import { type Endpoint, endpointOf, problemOf } from "./endpoints.ts";
import { type Family, familyOf } from "./families.ts";
import { type CatalogueEntry, flatTariff, lookUp, type Tariff } from "./prices.ts";
import type { Adapter, Connection, ListedModel, Sampling } from "./providers/provider.ts";
import { presentable } from "./wire/classify.ts";
import { TAKES_TURNS } from "./wire/history.ts";
import { createHttp, type HttpOptions } from "./wire/http.ts";
import { mergeBody } from "./wire/passthrough.ts";
import { createTransport } from "./wire/transport.ts";

/** A local server may be restarted with another window at any time. */
const ASK_AGAIN_MS = 60_000;
const ASK_HOSTED_AGAIN_MS = 60 * 60_000;
const NO_EXTRA_BODY: JsonObject = {};

/** A model that is ready to be called, with all that is slow to find out found once. */
export interface Model {
  id: string;
  /** Without its provider's. */
  name: string;
  endpoint: Endpoint;
  tariff: Tariff | null;
  family: Family;
  /** The user's or the catalogue's, which takes no request to find out. */
  knownWindow: number | null;
  /** With `extraBody`, one that adds those fields to its requests. */
  adapter(extraBody?: JsonObject): Promise<Adapter>;
  /** The same promise for a while. It throws a `ModelFailure` only for a provider that has a `loadedWindow`. */
  window(): Promise<number | null>;
  samplingDefaults?(): Promise<Sampling>;
  adaptations(): Promise<AdaptationName[]>;
  /** Saves adaptations for its server. It never throws, since the reply that they led to is paid for. */
  remember(adaptations: Adaptation[]): Promise<void>;
  learned: Learned;
}

/** What a model's answers and refusals have shown to this process. */
interface Learned {
  takesTurns: boolean;
  startsInThinkBlock: boolean;
  hiddenInputTokens: number;
  /** The most that a call has cost beyond its price. */
  surchargeUsd: number;
  maxOutputTokens: number;
  /** Input and output limit together: what the user's plan allows, or a window that only a refusal named. */
  maxRequestTokens: number;
  /** What was wrong with its replies, in sentences. */
  repairs: Set<string>;
}

const nothingLearned = (name: string): Learned => ({
  takesTurns: TAKES_TURNS.test(name),
  startsInThinkBlock: false,
  hiddenInputTokens: 0,
  surchargeUsd: 0,
  maxOutputTokens: Number.POSITIVE_INFINITY,
  maxRequestTokens: Number.POSITIVE_INFINITY,
  repairs: new Set(),
});

export type Registry = ReturnType<typeof createRegistry>;

/** Turns names into endpoints and models. Resolving a name contacts nobody. */
export function createRegistry(platform: Platform, configuration: Configuration, customAddress: string | undefined) {
  const { env, clock, store, log } = platform;
  const transport = createTransport(platform);
  const catalogue = new Map<string, CatalogueEntry>();
  const modelsOf = perObject((_: Saved) => new Map<string, Model>());

  const endpoint = (saved: Saved, provider: string, address?: string | null): Endpoint =>
    endpointOf(saved, env, provider, address ?? customAddress);

  const authorizerOf = perObject((at: Endpoint) => at.type.authorizer?.(at, env));

  function connectionOf(at: Endpoint, options: Partial<HttpOptions> = {}): Connection {
    const [address = "", apiVersion = null] = at.address?.split("?api-version=") ?? [];
    const query = apiVersion === null ? "" : `?api-version=${apiVersion}`;
    const http = createHttp(transport, clock, {
      timeoutMs: at.timeoutMs,
      query,
      authorize: authorizerOf(at),
      ...options,
    });
    return { address, apiVersion, key: at.key, http };
  }

  const withoutKey = <T>(at: Endpoint, answer: Promise<T>): Promise<T> =>
    answer.catch((error: unknown) => Promise.reject(presentable(error, at.secrets)));

  /** Asks the provider, if it has a list. */
  const listModels = async (at: Endpoint): Promise<ListedModel[]> =>
    at.type.listModels ? withoutKey(at, at.type.listModels(connectionOf(at))) : [];

  /** The price and the window, without asking the provider. What the user has set comes first. */
  async function factsOf(saved: Saved, { provider, type }: Endpoint, name: string): Promise<CatalogueEntry> {
    const id = `${provider}/${name}`;
    const { catalogue: catalogueId } = type;
    if (catalogueId && !catalogue.has(id)) {
      const inCatalogue = (listedName: string) => lookUp(catalogueId, listedName, clock.now());
      catalogue.set(id, await (type.lookUp?.(name, inCatalogue) ?? inCatalogue(name)));
    }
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
    if (loadedWindow) return recent(at, () => withoutKey(at, loadedWindow(connectionOf(at), name, known)));
    if (isOverridden) return recent(at, async () => known);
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
    const learned = nothingLearned(name);
    const adapterFor = perObject((extraBody: JsonObject) => {
      const addFields = (body: string) => JSON.stringify(mergeBody(JSON.parse(body), extraBody));
      const editBody = extraBody === NO_EXTRA_BODY ? undefined : addFields;
      return at.type.adapter(connectionOf(at, { editBody }), name, platform);
    });
    const { samplingDefaults } = at.type;
    const adaptationsIn = perObject((all: SavedAdaptations) => adaptationsFor(all, at.address, name));
    return {
      id,
      name,
      endpoint: at,
      tariff,
      family: familyOf(name),
      knownWindow: window,
      adapter: (extraBody = NO_EXTRA_BODY) => adapterFor(extraBody),
      window: windowOf(at, name, window, Boolean(saved.overrides.get(id)?.context_window)),
      // The call itself will say what is wrong with the server.
      samplingDefaults:
        samplingDefaults && recent(at, () => samplingDefaults(connectionOf(at), name).catch(() => ({}))),
      adaptations: () => configuration.adaptations().then(adaptationsIn),
      remember: (adaptations) =>
        store
          .write((tx) => configuration.addAdaptations(tx, at.address ?? "", adaptations))
          .catch((error: unknown) => log.warn({ err: error }, "A server's adaptations could not be saved")),
      learned,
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

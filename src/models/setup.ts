import { isDeepStrictEqual } from "node:util";
import { conflict, invalid, messageOf } from "../core/errors.ts";
import { plural } from "../core/format.ts";
import type { Adaptation } from "../core/models/adaptations.ts";
import { splitModelName } from "../core/models/model.ts";
import type { AvailableModel, ModelOverride, Provider } from "../core/models/providers.ts";
import type { AssistantParameters, Settings } from "../core/models/settings.ts";
import { pageFrom } from "../core/paging.ts";
import type { Platform } from "../platform/platform.ts";
import { yieldBetween } from "../platform/yield-between.ts";
import type { Tx } from "../storage/store.ts";
import { readAdaptations, type SavedAdaptations } from "./adaptations.ts";
import { type Configuration, readSaved, type Saved } from "./configuration.ts";
import { type Endpoint, isBuiltIn, problemOf, providerNames, tidyAddress } from "./endpoints.ts";
import { catalogueModels } from "./prices.ts";
import type { ListedModel } from "./providers/provider.ts";
import type { Registry } from "./registry.ts";

/** Providers list these beside the models that can hold a conversation. */
const NOT_FOR_CHAT = /embed|whisper|tts|dall-e|moderation|realtime|transcribe|audio|-image|-live|sora/;

export interface ProviderChange {
  base_url?: string | null;
  api_key?: string | null;
  max_concurrency?: number | null;
  timeout_seconds?: number | null;
  adaptations?: Adaptation[];
}

/** Scripts add compatible servers under names that became built in later. This tells such a server from the provider. */
function addsCompatibleServer(name: string, { base_url, api_key }: ProviderChange): boolean {
  if (!base_url) return false;
  // Their own APIs have no such address, and their OpenAI-compatible ones do.
  if (name === "bedrock") return tidyAddress(base_url).endsWith("/openai/v1");
  if (name === "vertex") return tidyAddress(base_url).endsWith("/openapi");
  // The hosted service can't be called without a key.
  return ["groq", "deepseek", "mistral"].includes(name) && !api_key;
}

export interface ModelQuery {
  provider?: string;
  search?: string;
  cursor?: string;
  limit: number;
}

export type Setup = ReturnType<typeof createSetup>;

/** What Settings shows and changes. What is pinned is the assistant's, from the command line. */
export function createSetup(
  { env }: Platform,
  configuration: Configuration,
  registry: Registry,
  pinnedModel: string | undefined,
  pinnedParameters: AssistantParameters | undefined,
) {
  const settingsOf = ({ settings }: Saved): Settings => ({
    ...settings,
    assistant_model: pinnedModel ?? settings.assistant_model,
    assistant_parameters: { ...settings.assistant_parameters, ...pinnedParameters },
  });

  /** Whether the user has chosen a provider. A key that happens to be in the environment is no choice. */
  function isPicked(saved: Saved, { provider, address }: Endpoint): boolean {
    const { assistant_model, subagent_model } = settingsOf(saved);
    const inUse = [assistant_model, subagent_model].some((model) => model?.startsWith(`${provider}/`));
    return inUse || saved.providers.has(provider) || (provider === "custom" && address !== null);
  }

  const isConnected = (saved: Saved, at: Endpoint): boolean =>
    problemOf(at) === null && (at.key !== null || isPicked(saved, at));

  function providerOf(saved: Saved, adaptations: SavedAdaptations, name: string): Provider {
    const at = registry.endpoint(saved, name);
    const row = saved.providers.get(name);
    return {
      name,
      title: isBuiltIn(name, row) ? at.type.title : name,
      built_in: isBuiltIn(name, row),
      needs: at.type.needs,
      base_url: at.address,
      default_base_url: at.type.addressFrom?.(env) || (at.type.defaultAddress ?? null),
      key_source: at.key === null ? null : at.keyVariable ? "environment" : "settings",
      key_variable: at.keyVariable ?? at.type.keyVariables?.[0] ?? null,
      max_concurrency: at.maxConcurrency,
      timeout_seconds: row?.timeout_seconds ?? null,
      adaptations: adaptations.get(at.address ?? "") ?? [],
      hints: at.type.hints ?? {},
      saved: row !== undefined,
      connected: isConnected(saved, at),
    };
  }

  function readyEndpoint(saved: Saved, name: string): Endpoint {
    const at = registry.endpoint(saved, name);
    const problem = problemOf(at);
    if (problem) throw invalid(problem);
    return at;
  }

  async function modelsAt(at: Endpoint, mayAsk: boolean): Promise<ListedModel[]> {
    const { catalogue } = at.type;
    const inCatalogue = async () => (catalogue && !at.type.hasOwnNames ? catalogueModels(catalogue) : []);
    const models = mayAsk ? await registry.listModels(at) : (await inCatalogue()).map((name) => ({ name }));
    return models
      .filter(({ name }) => !(catalogue && NOT_FOR_CHAT.test(name)))
      .sort((a, b) => a.name.localeCompare(b.name, "en"));
  }

  return {
    settings: async (): Promise<Settings> => settingsOf(await configuration.current()),
    pinnedModel,
    pinnedParameters,

    async saveSettings(tx: Tx, change: Partial<Settings>): Promise<Settings> {
      if (pinnedModel && change.assistant_model !== undefined && change.assistant_model !== pinnedModel) {
        throw conflict(
          `The server was started with --model ${pinnedModel}. Start it without that to pick another here.`,
        );
      }
      const saved = await readSaved(tx);
      if (pinnedParameters && change.assistant_parameters) {
        if (!isDeepStrictEqual(change.assistant_parameters, settingsOf(saved).assistant_parameters)) {
          throw conflict(
            "The server was started with flags for the assistant's calls. Start it without them to change these here.",
          );
        }
        // A client may send back the settings that it read, and the flags must not be stored by that.
        change = { ...change, assistant_parameters: undefined };
      }
      for (const model of [change.assistant_model, change.subagent_model]) {
        if (model) readyEndpoint(saved, splitModelName(model).provider);
      }
      await configuration.saveSettings(tx, change);
      return settingsOf(await readSaved(tx));
    },

    async providers(): Promise<Provider[]> {
      const saved = await configuration.current();
      const adaptations = await configuration.adaptations();
      return providerNames(saved).map((name) => providerOf(saved, adaptations, name));
    },

    async saveProvider(tx: Tx, name: string, change: ProviderChange): Promise<Provider> {
      const before = (await readSaved(tx)).providers.get(name);
      const { base_url = before?.base_url ?? null, max_concurrency = before?.max_concurrency ?? null } = change;
      const { timeout_seconds = before?.timeout_seconds ?? null } = change;
      const built_in = isBuiltIn(name, before) && (before !== undefined || !addsCompatibleServer(name, change));
      if (base_url === null && !built_in) {
        throw invalid(
          `${name} is not a built-in provider. To add it as an OpenAI-compatible server, give its base_url.`,
        );
      }
      const row = { base_url: base_url && tidyAddress(base_url), max_concurrency, timeout_seconds, built_in };
      await configuration.saveProvider(tx, name, row);
      const saved = await readSaved(tx);
      const address = row.base_url ?? registry.endpoint(saved, name).address;
      if (change.api_key) {
        if (address === null) throw invalid("A key is saved for one address. Give the base_url with it.");
        await configuration.saveKey(tx, name, address, change.api_key);
      } else if (change.api_key === null || address === null || saved.keyFor(name, address) === undefined) {
        await configuration.dropKey(tx, name);
      }
      if (change.adaptations) {
        const called = registry.endpoint(saved, name).address;
        if (called !== null) await configuration.replaceAdaptations(tx, called, change.adaptations);
        else if (change.adaptations.length > 0)
          throw invalid("Adaptations are saved for one address. Give the base_url with them.");
      }
      return providerOf(await readSaved(tx), await readAdaptations(tx), name);
    },

    async deleteProvider(tx: Tx, name: string): Promise<void> {
      const { address } = registry.endpoint(await readSaved(tx), name);
      if (address !== null) await configuration.replaceAdaptations(tx, address, []);
      await configuration.deleteProvider(tx, name);
    },

    async testProvider(name: string): Promise<{ ok: boolean; message: string }> {
      const at = readyEndpoint(await configuration.current(), name);
      if (!at.type.listModels) {
        return {
          ok: true,
          message: `${at.type.title} has no free request to test a key with. Check one of its models instead.`,
        };
      }
      const found = (count: number) => (at.type.hasOwnNames ? "" : ` It lists ${plural(count, "model")}.`);
      return modelsAt(at, true).then(
        ({ length }) => ({ ok: true, message: `Connected.${found(length)}` }),
        (error: unknown) => ({ ok: false, message: messageOf(error) }),
      );
    },

    /** A provider is asked only once the user has picked it, or names it now. The catalogue stands in for the others. */
    async listModels({ provider, search = "", ...asked }: ModelQuery, byPerson: boolean) {
      const saved = await configuration.current();
      const endpoints = provider
        ? [readyEndpoint(saved, provider)]
        : providerNames(saved)
            .map((name) => registry.endpoint(saved, name))
            .filter((at) => isConnected(saved, at));
      const listings = await Promise.all(
        endpoints.map((at) =>
          modelsAt(at, isPicked(saved, at) || (byPerson && provider !== undefined)).then(
            (models) => ({ at, models, error: null }),
            (error: unknown) => ({ at, models: [], error: messageOf(error) }),
          ),
        ),
      );
      const matches = listings
        .flatMap(({ at, models }) => models.map((listed) => ({ at, listed, model: `${at.provider}/${listed.name}` })))
        .filter(({ model }) => model.toLowerCase().includes(search.toLowerCase()));
      const page = pageFrom(matches, asked);
      const items: AvailableModel[] = [];
      for await (const { at, listed, model } of yieldBetween(page.items)) {
        const { tariff, window } = await registry.factsOf(saved, at, listed.name);
        const context_window = saved.overrides.get(model)?.context_window ?? listed.window ?? window;
        items.push({ model, price: tariff?.base ?? null, context_window });
      }
      const providers = listings.map(({ at, models, error }) => ({ name: at.provider, models: models.length, error }));
      return { ...page, items, total: matches.length, providers };
    },

    async overrides(): Promise<ModelOverride[]> {
      return [...(await configuration.current()).overrides].map(([model, override]) => ({ model, ...override }));
    },

    async saveOverride(tx: Tx, { model, ...override }: ModelOverride): Promise<ModelOverride> {
      const removes = override.price === null && override.context_window === null;
      if (!removes) registry.endpoint(await readSaved(tx), splitModelName(model).provider);
      await configuration.saveOverride(tx, model, override);
      return { model, ...override };
    },
  };
}

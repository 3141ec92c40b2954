import type { Adaptation } from "../core/models/adaptations.ts";
import type { Price } from "../core/models/model.ts";
import { DEFAULT_SETTINGS, Settings } from "../core/models/settings.ts";
import type { Platform } from "../platform/platform.ts";
import { defineTopic, messagesMissed } from "../queue/bus.ts";
import { fromJson, toJson } from "../storage/json.ts";
import { afterCommit, type Db, type Tx } from "../storage/store.ts";
import { addAdaptations, deleteAdaptations, readAdaptations } from "./adaptations.ts";

export interface SavedProvider {
  base_url: string | null;
  max_concurrency: number | null;
  timeout_seconds: number | null;
  built_in: boolean;
}

export interface Override {
  price: Price | null;
  context_window: number | null;
}

/** All that the user has saved about models. It is small, so it is read whole, and never changed in place. */
export interface Saved {
  settings: Settings;
  providers: Map<string, SavedProvider>;
  overrides: Map<string, Override>;
  /** A key is saved for one address, and no other address can look it up. */
  keyFor(provider: string, address: string): string | undefined;
}

/** Settings, providers or prices were changed. */
const settingsChanged = defineTopic<null>("settings-changed");
/** Apart from the settings, since calls add adaptations, and a change of settings resets all else that they have learned. */
const adaptationsChanged = defineTopic<null>("adaptations-changed");

/** The providers that were built in before a row said whether it is. */
const FIRST_BUILT_IN = ["openai", "anthropic", "google", "openrouter", "ollama", "custom", "practice"];

const secretName = (provider: string, address: string): string => `provider ${provider} ${address}`;

export async function readSaved(db: Db): Promise<Saved> {
  const settings = await db.selectFrom("settings").selectAll().execute();
  const providers = await db.selectFrom("providers").selectAll().orderBy("name").execute();
  const overrides = await db.selectFrom("model_overrides").selectAll().orderBy("model").execute();
  const secrets = await db.selectFrom("secrets").selectAll().execute();
  const keys = new Map(secrets.map(({ name, value }) => [name, fromJson(value)]));
  return {
    settings: Settings.parse({
      ...DEFAULT_SETTINGS,
      ...Object.fromEntries(settings.map(({ name, value }) => [name, fromJson(value)])),
    }),
    providers: new Map(
      providers.map(({ name, base_url, built_in, ...limits }) => [
        name,
        {
          base_url: base_url && fromJson(base_url),
          built_in: built_in === null ? FIRST_BUILT_IN.includes(name) : built_in === 1,
          ...limits,
        },
      ]),
    ),
    overrides: new Map(
      overrides.map(({ model, price, context_window }) => [
        fromJson(model),
        { price: price && fromJson(price), context_window },
      ]),
    ),
    keyFor: (provider, address) => keys.get(secretName(provider, address)),
  };
}

export type Configuration = ReturnType<typeof createConfiguration>;

/** Keeps what `read` gives until any process says that it has changed. */
function cacheUntil<T>({ store, bus }: Platform, topic: typeof settingsChanged, read: (db: Db) => Promise<T>) {
  let cached: Promise<T> | undefined;
  function forget(): void {
    cached = undefined;
  }
  bus.subscribe(topic, forget);
  bus.subscribe(messagesMissed, forget);
  return {
    current(): Promise<T> {
      cached ??= read(store.db).catch((error: unknown) => {
        forget();
        throw error;
      });
      return cached;
    },
    changed: (tx: Tx): void =>
      afterCommit(tx, () => {
        forget();
        bus.publish(topic, null);
      }),
  };
}

export function createConfiguration(platform: Platform) {
  const { current, changed } = cacheUntil(platform, settingsChanged, readSaved);
  const adaptations = cacheUntil(platform, adaptationsChanged, readAdaptations);

  async function dropKey(tx: Tx, provider: string): Promise<void> {
    const secrets = await tx.selectFrom("secrets").select("name").execute();
    const names = secrets.map(({ name }) => name).filter((name) => name.startsWith(secretName(provider, "")));
    if (names.length > 0) await tx.deleteFrom("secrets").where("name", "in", names).execute();
    changed(tx);
  }

  return {
    /** The same object until something changes. */
    current,
    adaptations: adaptations.current,

    async addAdaptations(tx: Tx, address: string, added: Adaptation[]): Promise<void> {
      await addAdaptations(tx, address, added);
      adaptations.changed(tx);
    },

    async replaceAdaptations(tx: Tx, address: string, all: Adaptation[]): Promise<void> {
      await deleteAdaptations(tx, address);
      await addAdaptations(tx, address, all);
      adaptations.changed(tx);
    },

    async saveSettings(tx: Tx, settings: Partial<Settings>): Promise<void> {
      for (const [name, given] of Object.entries(settings)) {
        if (given === undefined) continue;
        const value = toJson<unknown>(given);
        await tx
          .insertInto("settings")
          .values({ name, value })
          .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
          .execute();
      }
      changed(tx);
    },

    async saveProvider(tx: Tx, name: string, { base_url, built_in, ...limits }: SavedProvider): Promise<void> {
      const row = { base_url: base_url === null ? null : toJson(base_url), built_in: Number(built_in), ...limits };
      await tx
        .insertInto("providers")
        .values({ name, ...row })
        .onConflict((conflict) => conflict.column("name").doUpdateSet(row))
        .execute();
      changed(tx);
    },

    dropKey,

    async saveKey(tx: Tx, provider: string, address: string, key: string): Promise<void> {
      await dropKey(tx, provider);
      await tx
        .insertInto("secrets")
        .values({ name: secretName(provider, address), value: toJson(key) })
        .onConflict((conflict) => conflict.column("name").doUpdateSet({ value: toJson(key) }))
        .execute();
    },

    async deleteProvider(tx: Tx, name: string): Promise<void> {
      await tx.deleteFrom("providers").where("name", "=", name).execute();
      await dropKey(tx, name);
    },

    async saveOverride(tx: Tx, model: string, { price, context_window }: Override): Promise<void> {
      const row = { price: price && toJson(price), context_window };
      await (price === null && context_window === null
        ? tx.deleteFrom("model_overrides").where("model", "=", toJson(model)).execute()
        : tx
            .insertInto("model_overrides")
            .values({ model: toJson(model), ...row })
            .onConflict((conflict) => conflict.column("model").doUpdateSet(row))
            .execute());
      changed(tx);
    },
  };
}
